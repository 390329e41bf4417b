//===- Signature.h - How an entry on shares is called ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_PROGRAM_SIGNATURE_H
#define MASKPASS_PROGRAM_SIGNATURE_H

#include <cstdint>
#include <string>
#include <vector>

namespace maskpass {

/// Bytes [Begin, End).
struct ByteRange {
  uint32_t Begin = 0, End = 0;
};

/// A parameter of the entry on shares, or a secret global that it uses.
struct Parameter {
  enum Kind : uint8_t {
    /// Passed as in the source. Bytes is its size.
    PublicValue,
    /// Points to public memory.
    PublicPointer,
    /// A pointer to share 0, then a stride.
    Secret,
    /// Not passed: Name is its symbol, and its stride is Bytes rounded up to 4.
    SecretGlobal,
  };

  Kind What = PublicValue;
  std::string Name;
  /// Size of the value, or of one share of the buffer; 0 if that is unknown.
  uint32_t Bytes = 0;
  /// The size that every caller supplies, if no access goes beyond it; else 0.
  uint32_t SureBytes = 0;
  bool Read = false, Written = false;
  /// In a record only, and for a value: it starts at an even argument word, and
  /// it is passed in floating-point registers.
  bool Even = false, InFpu = false;
  /// The fields of a secret that are public.
  std::vector<ByteRange> PublicFields;
  /// Its first word among the parameters of the program's entry function, or
  /// for a global its index in Program::Symbols.
  unsigned Position = 0;
};

struct Signature {
  /// The name in the source, and the symbol of the entry on shares.
  std::string Name, Symbol;
  /// In call order. A secret result comes first and is named "result".
  std::vector<Parameter> Parameters;
  /// Whether it uses mask_declassify. share() sets this.
  bool Declassifies = false;
};

} // namespace maskpass

#endif

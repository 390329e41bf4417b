//===- Call.h - The memory that one call of an entry uses -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_CALL_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_CALL_H

#include "maskpass/Manifest/Manifest.h"

#include "llvm/ADT/BitVector.h"

namespace maskpass::sim::compare {

/// A scalar of a buffer, or an array of them.
struct Field {
  enum Kind : uint8_t { Integer, Bool, Float, Pointer, Callback };
  Kind What = Integer;
  /// The path from the buffer, such as ".inner.position".
  std::string Name;
  uint32_t Offset = 0, Bytes = 1, Count = 1;
  bool Public = false;
  /// The constants of an enumeration.
  std::vector<uint64_t> Choices;
  /// The buffer that a pointer leads to. Without one it is null.
  std::optional<unsigned> Target;

  /// Such a value is likely to be a length, a position or a mode.
  bool steers() const { return Public && What == Integer && Count == 1; }
};

struct Buffer {
  enum Role : uint8_t { Result, ByValue, Pointed, Target, Global };
  Role What = Pointed;
  std::string Name;
  bool Secret = false, Read = true, Written = true;
  bool MayBeNull = false, MayOverlap = false;
  /// Its size if Sized. Otherwise what the signature says is used, or 0.
  uint32_t Bytes = 0;
  bool Sized = false;
  /// Fields describes this many bytes. A longer buffer repeats them.
  uint32_t Period = 1;
  uint32_t Alignment = 1;
  std::vector<Field> Fields;
  /// Identifies its type, if that is a struct.
  const void *Record = nullptr;

  /// Of a secret: the signature's account, and the bytes that the source makes
  /// public besides.
  Parameter Described;
  llvm::BitVector Marked;

  /// Of a global: its symbols, and whether inputs may replace its contents.
  std::string PlainSymbol, MaskedSymbol;
  bool Varies = true;
  /// Its first bytes in every input, from --arg or --fixed.
  std::string Fixed;

  bool isPublicAt(uint32_t Offset) const {
    return !Secret || Described.isPublicAt(Offset) ||
           (!Marked.empty() && Marked[Offset % Marked.size()]);
  }
};

struct Call {
  Manifest Entry;
  /// The result if any, the parameters in order, then all other memory.
  std::vector<Buffer> Buffers;
  unsigned Passed = 0;
  /// The function's symbol in the plain program, which is the drop-in's too.
  std::string Symbol;
  /// Each is void(function, slots), where slots holds an address and a stride
  /// for each passed buffer.
  std::string PlainAdapter, SharesAdapter;
  /// The decisions in the code that the entry can reach.
  std::vector<unsigned> Sites;
};

} // namespace maskpass::sim::compare

#endif

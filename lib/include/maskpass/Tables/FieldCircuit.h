//===- FieldCircuit.h - A table as a polynomial over GF(2^n) --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The methods that Goudarzi and Rivain compare (Eurocrypt 2017).
#ifndef MASKPASS_TABLES_FIELDCIRCUIT_H
#define MASKPASS_TABLES_FIELDCIRCUIT_H

#include "maskpass/Support/Settings.h"
#include "maskpass/Tables/TruthTable.h"

#include "llvm/ADT/SmallVector.h"

namespace maskpass {

/// Like a BitCircuit, it computes f(x) ^ f(Offset) from x ^ Offset.
struct FieldCircuit {
  /// For each bit of each element so far, what it adds to a linear sum.
  using Sum = std::vector<uint8_t>;

  struct Gate {
    /// Two for a product in the field; one for a function of degree two.
    llvm::SmallVector<Sum, 2> Operands;
    /// That function. It is zero at zero.
    std::vector<uint32_t> Quadratic;
  };

  /// The index is cut into Inputs elements of Bits bits, lowest first. Each
  /// gate gives one more.
  unsigned Bits = 0, Inputs = 1, Offset = 0;
  std::vector<Gate> Gates;
  /// Each gives the next outputBits() of the functions.
  std::vector<Sum> Outputs;

  unsigned outputBits() const { return Bits <= 4 ? 4 : 8; }
  unsigned products() const;
  /// Tries every index.
  bool computes(llvm::ArrayRef<TruthTable> Functions) const;
};

/// For functions of 4 to 8 bits. Nothing if the method is for inversion only
/// and they are something else.
std::optional<FieldCircuit>
findFieldCircuit(TableMethod Method, unsigned Inputs,
                 llvm::ArrayRef<TruthTable> Functions);

} // namespace maskpass

#endif

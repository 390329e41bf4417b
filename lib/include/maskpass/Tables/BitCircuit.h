//===- BitCircuit.h - A table as XOR and AND on bits ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TABLES_BITCIRCUIT_H
#define MASKPASS_TABLES_BITCIRCUIT_H

#include "maskpass/Tables/TruthTable.h"

#include "llvm/ADT/StringRef.h"

namespace maskpass {

/// It has no constants: given x ^ Offset it computes f(x) ^ f(Offset).
struct BitCircuit {
  static constexpr unsigned Zero = ~0u;

  struct Gate {
    bool IsAnd;
    unsigned A, B;
  };
  /// Wires below Inputs are the index's bits; then comes one for each gate.
  unsigned Inputs = 0, Offset = 0;
  std::vector<Gate> Gates;
  /// Wires, or Zero.
  std::vector<unsigned> Outputs;
  /// How it was found, for remarks.
  llvm::StringRef Method;

  unsigned ands() const;
  unsigned xors() const { return Gates.size() - ands(); }
  /// Tries every index.
  bool computes(llvm::ArrayRef<TruthTable> Functions) const;
};

using CircuitCost = llvm::function_ref<double(const BitCircuit &)>;

/// The cheapest circuit that the methods find for these functions of Inputs
/// bits. The same arguments always give the same circuit.
BitCircuit findCircuit(unsigned Inputs, llvm::ArrayRef<TruthTable> Functions,
                       CircuitCost Cost);

} // namespace maskpass

#endif

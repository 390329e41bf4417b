//===- CostModel.h - Estimated cycles of legal code -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Where there are several circuits for one operation, the best depends
/// on the order and the generator. This adds up the figures of MaskingCosts
/// over a circuit.
#ifndef MASKPASS_LIB_LEGALIZE_COSTMODEL_H
#define MASKPASS_LIB_LEGALIZE_COSTMODEL_H

#include "maskpass/Program/Builder.h"
#include "maskpass/Target/TargetInfo.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace maskpass {

class CostModel {
public:
  explicit CostModel(const Program &P);

  /// One operation on every share, one secret And, and one refresh.
  double Linear, Product, Refresh;
  /// Whether a product of related operands needs a refresh.
  bool RefreshesOperands;

  double of(const Function &F, ValueId V) const;
  /// Of what Roots need among the values numbered First and up.
  double ofCone(const Function &F, llvm::ArrayRef<ValueId> Roots,
                ValueId First) const;

  struct Option {
    llvm::function_ref<ValueId()> Build;
    /// Cost that the code does not show yet, such as refreshes.
    double Extra = 0;
  };
  /// What Build would add to the function, which is left as it was.
  double trial(Builder &B, llvm::function_ref<ValueId()> Build) const;
  /// Builds the first of the cheapest options.
  ValueId cheapest(Builder &B, llvm::ArrayRef<Option> Options) const;

private:
  Expansion Code;
};

} // namespace maskpass

#endif

//===- Insertion.h - Puts refreshes into a rolled program -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_COMPOSE_INSERTION_H
#define MASKPASS_LIB_COMPOSE_INSERTION_H

#include "maskpass/Program/Program.h"

#include "llvm/ADT/DenseMap.h"

namespace maskpass::composition {

/// Collects refreshes for one function. No value changes its number.
class Insertion {
public:
  explicit Insertion(Function &F) : F(F) {}

  /// The one copy of V that is made whenever V is.
  ValueId sharedCopy(ValueId V, LocId Loc);
  /// Refreshes an argument of User each time that it runs.
  void refreshArgument(ValueId User, unsigned Argument);

  /// Lists the new instructions in their blocks.
  void finish();

private:
  ValueId create(Op Code, ValueId Of, LocId Loc);

  Function &F;
  llvm::DenseMap<ValueId, ValueId> After;
  llvm::DenseMap<ValueId, llvm::SmallVector<ValueId, 2>> Before;
};

} // namespace maskpass::composition

#endif

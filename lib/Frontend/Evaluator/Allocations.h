//===- Allocations.h - malloc, calloc and free ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_ALLOCATIONS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_ALLOCATIONS_H

#include "Evaluator/PlainCalls.h"

namespace maskpass {

class Allocations : EvaluatorPart {
public:
  Allocations(const EvaluatorPart &Base, Forks &Branches, PlainCalls &Plain)
      : EvaluatorPart(Base), Branches(Branches), Plain(Plain) {}

  /// Nothing if Callee is none of the three.
  std::optional<Datum> call(const llvm::CallInst &I, llvm::Function &Callee);

private:
  Datum allocate(const llvm::CallInst &I, llvm::Function &Callee);
  Datum allocateInFrame(CallSite &Site, uint32_t Bytes, bool Zeroed);
  Datum allocateOnHeap(CallSite &Site, ValueId Bytes, ValueId TooLarge,
                       llvm::Function &Callee);
  void release(const llvm::CallInst &I, llvm::Function &Callee,
               const Pointer &P);
  void releaseInFrame(const Pointer &P);
  void releaseOnHeap(const Pointer &P, llvm::Function &Callee);
  ValueId isNotNull(const Pointer &P);

  Forks &Branches;
  PlainCalls &Plain;
};

} // namespace maskpass

#endif

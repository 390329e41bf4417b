//===- Allocations.h - malloc, calloc and free ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_ALLOCATIONS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_ALLOCATIONS_H

#include "Evaluator/PlainCalls.h"

namespace maskpass {

class ControlFlow;

class Allocations : EvaluatorPart {
public:
  Allocations(const EvaluatorPart &Base, Forks &Branches, PlainCalls &Plain,
              ControlFlow &Flow)
      : EvaluatorPart(Base), Branches(Branches), Plain(Plain), Flow(Flow) {}

  /// Nothing if Callee is none of the three.
  std::optional<Datum> call(const llvm::CallInst &I, llvm::Function &Callee);

private:
  Datum allocate(const llvm::CallInst &I, llvm::Function &Callee);
  Datum allocateInFrame(CallSite &Site, uint32_t Bytes, bool Zeroed);
  Datum allocateOnHeap(CallSite &Site, ValueId Bytes, ValueId TooLarge,
                       llvm::Function &Callee);
  void maskZeros(const llvm::CallInst &I, const Datum &Block, ValueId Bytes);
  void release(const llvm::CallInst &I, llvm::Function &Callee,
               const Pointer &P);
  void releaseInFrame(const Pointer &P);
  void releaseOnHeap(const Pointer &P, llvm::Function &Callee);
  ValueId isNotNull(const Pointer &P);

  Forks &Branches;
  PlainCalls &Plain;
  ControlFlow &Flow;
};

} // namespace maskpass

#endif

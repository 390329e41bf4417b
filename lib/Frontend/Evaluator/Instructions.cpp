//===- Instructions.cpp - Hands each instruction to its part --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Instructions.h"

using namespace llvm;

namespace maskpass {

std::optional<Datum> Instructions::execute(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return Callees.call(*Call);
  if (const auto *Load = dyn_cast<LoadInst>(&I); Load && !Load->isAtomic())
    return Addresses.load(*Load);
  if (const auto *Store = dyn_cast<StoreInst>(&I);
      Store && !Store->isAtomic()) {
    const Value *Stored = Store->getValueOperand();
    const PointerId To = Stack.pointerOf(Store->getPointerOperand());
    if (Stored->getType()->isPointerTy())
      Mem.Typed.expectPointer(Pointers[To]);
    Addresses.store(To, Stack.valueOf(Stored), bytesOf(Stored->getType()),
                    {unsigned(Store->getAlign().value()), Store->isVolatile()});
    return Datum();
  }
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    return Addresses.allocate(*Slot);
  if (isa<FreezeInst, BitCastInst>(I))
    return Stack.valueOf(I.getOperand(0));
  if (const auto *Part = dyn_cast<ExtractValueInst>(&I))
    return Ops.extract(*Part);

  auto Any = [&](bool (Type::*Is)() const) {
    return (I.getType()->*Is)() ||
           any_of(I.operand_values(),
                  [&](const Value *V) { return (V->getType()->*Is)(); });
  };
  if (Any(&Type::isVectorTy))
    return Plain.runPlain(I,
                          "vector operations on secrets cannot be masked; use "
                          "arrays of integers");
  if (isa<SelectInst>(I))
    return Pointers.choose(Stack.limbsOf(I.getOperand(0))[0],
                           Stack.valueOf(I.getOperand(1)),
                           Stack.valueOf(I.getOperand(2)));
  if (Any(&Type::isFloatingPointTy))
    return Plain.runPlain(I, "floating point on a secret cannot be masked; use "
                             "integers, or mask_declassify");
  if (const auto *Operation = dyn_cast<BinaryOperator>(&I))
    return Ops.arithmetic(*Operation);
  if (const auto *Test = dyn_cast<ICmpInst>(&I))
    return Ops.compare(*Test);
  if (const auto *Cast = dyn_cast<CastInst>(&I))
    return Ops.convert(*Cast);
  if (const auto *Element = dyn_cast<GetElementPtrInst>(&I))
    return Addresses.elementAddress(*Element);
  return Plain.runPlain(
      I, Twine(I.isAtomic() ? "atomic '" : "'") + I.getOpcodeName() +
             "' on a secret cannot be masked; use plain loads, "
             "stores and integer operations");
}

} // namespace maskpass

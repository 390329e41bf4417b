//===- Instructions.cpp - Hands each instruction to its part --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Instructions.h"
#include "Evaluator/Wipes.h"

using namespace llvm;

namespace maskpass {

std::optional<Datum> Instructions::execute(const Instruction &I) {
  std::optional<Datum> Result = run(I);
  // A plan with helpers is only tried once one without has worked.
  if (Try.Failure && !std::exchange(HasSeenFailure, true) &&
      Try.Strategy.Outlined.empty())
    promoteCallsBehind(I);
  return Result;
}

/// I was refused. If it uses memory that a plain call gave or was given, that
/// call is masked in the next attempt.
void Instructions::promoteCallsBehind(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    if (const llvm::Function *Callee = Call->getCalledFunction();
        Callee && !Callee->isDeclaration())
      return;
  auto Promote = [&](CallSite &Site) {
    if (Site.How != CallSite::Plain || Site.Next == CallSite::Plain)
      return;
    Site.How = Site.Next;
    Try.restart();
  };
  bool IsUnnamed = false, HasEscaped = false;
  for (const Value *Operand : I.operand_values()) {
    const Datum Words = Stack.Top->Values.lookup(Operand);
    if (Words.empty() || !Words[0].Ptr || Words[0].Ptr >= Pointers.size())
      continue;
    const Pointer &P = Pointers[Words[0].Ptr];
    if (P.MadeBy)
      Promote(*P.MadeBy);
    for (ObjectId Id : P.Targets) {
      IsUnnamed |= Id == Elsewhere;
      HasEscaped |= Objects[Id].isTracked() && Cache.contents(Id).Escaped;
    }
  }
  if (Try.Restart || !I.mayWriteToMemory())
    return;
  // The pointer went through memory, so it may be from any of them.
  for (CallSite &Site : Promotions::of(Try).Sites)
    if (Site.Next == CallSite::Dispatched ? HasEscaped || IsUnnamed : IsUnnamed)
      Promote(Site);
}

Datum Instructions::allocate(const AllocaInst &I) {
  const Datum Address = Addresses.allocate(I);
  const ObjectId Id = Pointers[Address[0].Ptr].Targets[0];
  Mem.Accesses.addMirror(Id);
  if (const ObjectId Mirror = Objects[Id].Mirror)
    append_range(Stack.Top->Locals, std::array{Mirror, Mirror + 1});
  return Address;
}

Datum Instructions::load(const LoadInst &I) {
  Datum Value = Addresses.load(I);
  if (Try.stopped() ||
      none_of(Value, [&](Word Part) { return B.isSecret(Part.V); }))
    return Value;
  const Pointer &From = Pointers[Stack.pointerOf(I.getPointerOperand())];
  Mem.Advice.noteRead(I.getPointerOperand(), From, Value);
  if (const auto Field = fieldNamedBy(I.getPointerOperand(), Try.Facts);
      Field && Field->IsMarked)
    if (auto Seen = Mem.Accesses.loadMirrored(
            From, bytesOf(I.getType()), {unsigned(I.getAlign().value())})) {
      if (!W.F.constant(Seen->IsValid))
        Branches.enter(Branches.split(Seen->IsValid).first);
      return Seen->Value;
    }
  return Value;
}

void Instructions::store(const StoreInst &I) {
  const Value *Stored = I.getValueOperand();
  const PointerId To = Stack.pointerOf(I.getPointerOperand());
  const Datum Words = Stack.valueOf(Stored);
  if (Stored->getType()->isPointerTy())
    Mem.Typed.expectPointer(Pointers[To]);
  if (any_of(Pointers[To].Targets,
             [&](ObjectId Id) { return Objects[Id].Mirror; }))
    if (const auto Field = fieldNamedBy(I.getPointerOperand(), Try.Facts);
        Field && Field->IsMarked)
      for (Word Part : Words)
        if (const ValueId V =
                Branches.Predicate != NoValue ? Branches.Predicate : Part.V;
            B.isSecret(V))
          W.failOn(V,
                   "a secret is stored in the public field '" + Field->Path +
                       "'; remove its mark, or use mask_declassify",
                   false);
  if (Wipes(*this, Branches)
          .store(Pointers[To], Words, bytesOf(Stored->getType())))
    return;
  Addresses.store(To, Words, bytesOf(Stored->getType()),
                  {unsigned(I.getAlign().value()), I.isVolatile()});
}

std::optional<Datum> Instructions::run(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return Callees.call(*Call);
  if (const auto *Load = dyn_cast<LoadInst>(&I); Load && !Load->isAtomic())
    return load(*Load);
  if (const auto *Store = dyn_cast<StoreInst>(&I);
      Store && !Store->isAtomic()) {
    store(*Store);
    return Datum();
  }
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    return allocate(*Slot);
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

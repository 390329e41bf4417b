//===- PlainCalls.cpp - Public work that is left to LLVM ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The instruction moves into a thunk, whose operands and result lie in a
/// block of the frame:
///
///   y = x * 0.5f   -->   store x, block; call thunk(block); y = load block

#include "PlainCalls.h"
#include "Evaluator/Assembly.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace maskpass {

Datum PlainCalls::runPlain(const Instruction &I, const Twine &Refusal) {
  Datum Operands;
  for (const Value *Operand : I.operand_values()) {
    if (isa<MetadataAsValue, InlineAsm>(Operand) ||
        Operand->getType()->isLabelTy())
      continue;
    const Datum Value = Stack.valueOf(Operand);
    for (Word Part : Value) {
      if (B.isSecret(Part.V))
        W.failOn(Part.V, Refusal, false);
      Try.warnOfOrigin(B.Loc, Pointers.originOf(Part));
      if (Part.Ptr || isa<CallInst>(I))
        Cache.escape(Part, "reaches unmasked code: " + Refusal);
    }
    if (!ModuleFacts::isPassedToThunk(*Operand))
      continue;
    append_range(Operands, Value);
    Operands.resize(alignTo(Operands.size(), ModuleFacts::ThunkAlign / 4),
                    {W.Zero});
  }
  if (const auto *Call = dyn_cast<CallInst>(&I); Call && Call->canReturnTwice())
    W.fail("masked code cannot call setjmp or its like; call it outside the "
           "entry");
  if (Branches.Predicate != NoValue && I.mayHaveSideEffects())
    W.failOn(Branches.Predicate,
             "a call of unmasked code depends on a branch on a "
             "secret; move it out, or test mask_declassify(...)");
  const unsigned ResultBytes =
      I.getType()->isVoidTy() ? 0 : bytesOf(I.getType());
  if (Try.stopped())
    return Datum(divideCeil(ResultBytes, 4), {W.Zero});

  // Plain code may call another entry, which may use the secret globals.
  if (isa<CallInst>(I) && !isa<IntrinsicInst>(I))
    for (const auto &[Global, Mark] : Try.Facts.Found.Globals)
      Cache.giveUp(Objects.objectOf(*Global));
  Datum Result = callThunk(Try.Facts.thunkOf(I, *Try.Source.Source), Operands,
                           ResultBytes);
  if (I.getType()->isIntegerTy())
    Result.back().V = B.mask(Result.back().V, widthsOf(I.getType()).back());
  if (!I.getType()->isPointerTy())
    return Result;
  return Pointers.intern(Pointers.plain(addressIn(Result)));
}

Datum PlainCalls::callThunk(llvm::Function &Thunk, const Datum &Operands,
                            unsigned ResultBytes) {
  const ObjectId Block =
      Cache.addLocal(std::max<size_t>({4 * Operands.size(), ResultBytes, 4}));
  const Pointer Start = Pointers.to(Block);
  const PointerId Address = Pointers.intern(Start)[0].Ptr;
  Cache.escape(Start, "");
  Mem.Accesses.store(Address, Operands, 4 * Operands.size(), {4});
  Inst Call;
  Call.Code = Op::CallPlain;
  Call.Imm = Try.symbolOf(Thunk);
  Call.Args = {Start.Base};
  B.append(std::move(Call));
  Datum Result = Mem.Accesses.load(Address, ResultBytes, {4});
  Cache.release(Block);
  return Result;
}

Datum PlainCalls::resultOf(CallSite &Site, Datum Result) {
  if (Result.empty() || !Result[0].Ptr)
    return Result;
  Pointer P = Pointers[Result[0].Ptr];
  P.MadeBy = &Site;
  return Pointers.intern(std::move(P));
}

ValueId PlainCalls::addressIn(const Datum &Words) {
  return Words.size() == 1 ? Words[0].V
                           : B.make(Op::JoinAddress, {Words[0].V, Words[1].V});
}

/// Empty assembly is how C hides a value or a wipe from the optimiser.
Datum PlainCalls::callAssembly(const CallInst &I) {
  const auto &Code = cast<InlineAsm>(*I.getCalledOperand());
  const bool Empty = StringRef(Code.getAsmString()).trim().empty();
  if (Empty && I.getType()->isVoidTy())
    return {};
  if (Empty && I.arg_size() == 1 &&
      I.getArgOperand(0)->getType() == I.getType())
    return Stack.valueOf(I.getArgOperand(0));
  Limbs Inputs;
  for (const Value *Arg : I.args())
    if (Arg->getType()->isIntegerTy(32))
      Inputs.push_back(Stack.limbsOf(Arg)[0]);
  if (any_of(Inputs, [&](ValueId V) { return B.isSecret(V); }))
    if (std::optional<Datum> Outputs = evaluateAssembly(B, I, Inputs))
      return *Outputs;
  return runPlain(I, "inline assembly cannot be masked; write it in C");
}

} // namespace maskpass

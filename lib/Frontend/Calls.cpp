//===- Calls.cpp - Calls: inlined, or left to plain code ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace maskpass {

Datum Evaluator::runPlain(const Instruction &I, const Twine &Refusal) {
  Datum Operands;
  for (const Value *Operand : I.operand_values()) {
    if (isa<MetadataAsValue, InlineAsm>(Operand) ||
        Operand->getType()->isLabelTy())
      continue;
    const Datum Value = valueOf(Operand);
    for (Word Part : Value) {
      if (B.isSecret(Part.V))
        W.failOn(Part.V, Refusal);
      if (Part.Ptr)
        Typed.noteRead(Mem[Part.Ptr]);
      if (Part.Ptr || isa<CallInst>(I))
        Mem.escape(Part, "reaches unmasked code: " + Refusal);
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
  if (Predicate != NoValue && I.mayHaveSideEffects())
    W.failOn(Predicate, "a call of unmasked code depends on a branch on a "
                        "secret; move it out, or test mask_declassify(...)");
  const unsigned ResultBytes =
      I.getType()->isVoidTy() ? 0 : bytesOf(I.getType());
  if (Try.stopped())
    return Datum(divideCeil(ResultBytes, 4), {W.Zero});

  // Plain code may call another entry, which may use the secret globals.
  if (isa<CallInst>(I) && !isa<IntrinsicInst>(I))
    for (const auto &[Global, Mark] : Try.Facts.Found.Globals)
      Mem.giveUp(Mem.objectOf(*Global));
  const ObjectId Block =
      Mem.addLocal(std::max<size_t>({4 * Operands.size(), ResultBytes, 4}));
  const Pointer Start = Mem.to(Block);
  const PointerId Address = Mem.intern(Start)[0].Ptr;
  Mem.escape(Start, "");
  Mem.store(Address, Operands, 4 * Operands.size(), {4});
  Inst Call;
  Call.Code = Op::CallPlain;
  Call.Imm = Try.symbolOf(Try.Facts.thunkOf(I, *Try.Source.Source));
  Call.Args = {Start.Base};
  B.append(std::move(Call));
  Datum Result = Mem.load(Address, ResultBytes, {4});
  Mem.release(Block);
  if (I.getType()->isIntegerTy())
    Result.back().V = B.mask(Result.back().V, widthsOf(I.getType()).back());
  if (!I.getType()->isPointerTy())
    return Result;
  return Mem.intern(
      Mem.plain(W.P.Machine.WideAddresses
                    ? B.make(Op::JoinAddress, {Result[0].V, Result[1].V})
                    : Result[0].V));
}

/// Empty assembly is how C hides a value or a wipe from the optimiser.
Datum Evaluator::callAssembly(const CallInst &I) {
  const auto &Code = cast<InlineAsm>(*I.getCalledOperand());
  const bool Empty = StringRef(Code.getAsmString()).trim().empty();
  if (Empty && I.getType()->isVoidTy())
    return {};
  if (Empty && I.arg_size() == 1 &&
      I.getArgOperand(0)->getType() == I.getType())
    return valueOf(I.getArgOperand(0));
  return runPlain(I, "inline assembly cannot be masked; write it in C");
}

std::optional<Datum> Evaluator::call(const CallInst &I) {
  if (const auto *Builtin = dyn_cast<IntrinsicInst>(&I))
    return intrinsic(*Builtin);
  if (I.isInlineAsm())
    return callAssembly(I);
  return callThrough(I, Mem[pointerOf(I.getCalledOperand())]);
}

std::optional<Datum> Evaluator::callThrough(const CallInst &I,
                                            const Pointer &P) {
  auto FunctionAt = [&](ObjectId Id) {
    return dyn_cast_or_null<llvm::Function>(Mem.Objects[Id].Global);
  };
  if (P.Targets.empty() || !all_of(P.Targets, FunctionAt))
    return runPlain(I, "a secret is passed through a function pointer that is "
                       "not constant; call the function by its name");
  llvm::Function &Callee = *FunctionAt(P.Targets[0]);
  if (P.Targets.size() == 1)
    return callFunction(I, Callee);
  Pointer Others = P;
  Others.Targets.erase(Others.Targets.begin());
  return fork(
      Mem.isAt(P, P.Targets[0]), [&] { return callFunction(I, Callee); },
      [&] { return callThrough(I, Others); });
}

std::optional<Datum> Evaluator::callFunction(const CallInst &I,
                                             llvm::Function &Callee) {
  if (std::optional<Datum> Result = callLibrary(I, Callee))
    return Result;
  const std::string Name = quoted(Callee.getName());
  if (Callee.isVarArg())
    return runPlain(I,
                    "a secret is passed to the variadic function " + Name +
                        "; pass mask_declassify(...) or use fixed parameters");
  if (Callee.isDeclaration())
    return runPlain(I,
                    "a secret is passed to " + Name +
                        ", which is not defined in this file; define it here, "
                        "or give both files to mask-cc or maskpass_protect, "
                        "which link their IR and then mask it");
  if (Callee.isInterposable() && &Callee != Try.Source.Source)
    return runPlain(I, "a secret is passed to the weak function " + Name +
                           ", which the linker may replace; make it static");
  if (I.getFunctionType() != Callee.getFunctionType())
    return runPlain(I, "this call does not match the definition of " + Name +
                           "; give it a prototype");
  constexpr size_t DeepestCall = 200;
  if (is_contained(Try.CallStack, &Callee) ||
      Try.CallStack.size() > DeepestCall)
    return runPlain(I, "recursion on secrets in " + Name +
                           " cannot be masked; write it as a loop");
  if (Try.Facts.bodyOf(Callee).Irreducible)
    return runPlain(I, Name + " jumps into the middle of a loop, which cannot "
                              "be masked; enter each loop at its start");

  SmallVector<Datum> Args;
  for (const Value *Arg : I.args())
    Args.push_back(valueOf(Arg));
  if (Try.Strategy.Outlined.count(&Callee))
    if (std::optional<Datum> Result = callOutlined(I, Callee, Args))
      return Result;
  return callInline(I, Callee, Args);
}

std::optional<Datum> Evaluator::callInline(const CallInst &I,
                                           llvm::Function &Callee,
                                           ArrayRef<Datum> Given) {
  SmallVector<Datum> Args(Given);
  SmallVector<ObjectId> Copies;
  InlinedCall Record = {&Callee, W.F.Values.size(), 0, -Repeated, {}};
  for (auto [Index, Arg] : enumerate(Args)) {
    if (Type *T = I.getParamByValType(Index)) {
      const uint32_t Size = DL.getTypeAllocSize(T);
      const Datum Copy =
          Mem.intern(Mem.to(Copies.emplace_back(Mem.addLocal(Size))));
      store(Copy[0].Ptr, load(Mem.pointerIn(Arg), Size, {}), Size, {});
      Arg = Copy;
    }
    std::optional<uint64_t> Digest = 0;
    for (Word Part : Arg) {
      const auto C = W.F.constant(Part.Ptr ? Mem[Part.Ptr].Offset : Part.V);
      Digest = Digest && C ? std::optional(*Digest << 32 | *C) : std::nullopt;
    }
    Record.Constants.push_back(Digest);
  }
  std::optional<Datum> Result = runFunction(Callee, Args, &I);
  for (ObjectId Copy : Copies)
    Mem.release(Copy);
  Record.CodeBytes = W.costSince(Record.FirstValue).CodeBytes;
  Record.Work += Repeated + Record.CodeBytes;
  if (Record.CodeBytes > 0)
    Inlined.push_back(std::move(Record));
  return Result;
}

} // namespace maskpass

//===- DryRun.cpp - A slice as a plain function ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each value gets a stack slot, which LLVM promotes at the end, because
/// running both arms of a branch breaks the form of the program.

#include "DryRun.h"

#include "maskpass/CodeGen/Portable.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace maskpass::dropin {
namespace {

class DryRunWriter {
public:
  DryRunWriter(Slice &S, llvm::Function &DropIn, llvm::Function &Out)
      : S(S), F(S.F), DropIn(DropIn), Out(Out), IR(Out), Word(IR.getInt32Ty()),
        Windows(Out.getArg(0)), Waiting(S.Flow.exit() + 1) {}

  void run() {
    prologue();
    for (BlockId Id = 0; Id <= S.Flow.exit(); ++Id) {
      Arrivals.push_back(IR.addBlock());
      if (Id < S.Flow.exit() && S.Turns[Id] > Turn::Test)
        Waiting[S.Flow.join(Id)].emplace_back(Id, variable(IR.getFalse()));
    }
    IR.CreateBr(Arrivals[0]);
    for (BlockId Id = 0; Id < S.Flow.exit(); ++Id) {
      arrive(Id);
      for (const Step &Next : S.Steps[Id])
        Next.Inst == NoValue ? visit(Next.Where) : execute(Next.Inst);
      digest(Id, S.DataOut.lookup(Id));
      leave(Id);
    }
    arrive(S.Flow.exit());
    IR.CreateRet(read(Digest));
    EliminateUnreachableBlocks(Out);
    DominatorTree Dominators(Out);
    PromoteMemToReg(Variables, Dominators);
  }

private:
  AllocaInst *variable(Type *T) { return Variables.emplace_back(IR.local(T)); }
  AllocaInst *variable(Value *First) {
    AllocaInst *Slot = variable(First->getType());
    IR.CreateStore(First, Slot);
    return Slot;
  }
  Value *read(AllocaInst *Slot) {
    return IR.CreateLoad(Slot->getAllocatedType(), Slot);
  }

  void prologue() {
    for (auto [Index, Param] : enumerate(F.Blocks[0].Params))
      set(Param, Out.getArg(Index + 1));
    Digest = variable(IR.getInt32(0));
    Passes = variable(IR.getInt32(0));
    MapVector<ValueId, uint32_t> Sizes;
    for (ValueId Store : S.Repeated.set_bits())
      if (const Origin To = S.Places.ofAccess(Store); To.What == Origin::Named)
        // A load may start in the last byte of a store.
        Sizes[To.Root] = std::max<uint32_t>(Sizes[To.Root], *To.Offset + 8);
    for (auto [Root, Bytes] : Sizes)
      IR.clearWords(Scratch[Root] = IR.localBytes(Bytes), divideCeil(Bytes, 4));
    for (ValueId Store : S.Watched.set_bits())
      if (auto &Range = Ranges[S.Places.watchKey(Store)]; !Range.first)
        Range = {variable(IR.size(-1)), variable(IR.size(0))};
  }

  AllocaInst *slotOf(ValueId V) {
    AllocaInst *&Slot = Slots[V];
    if (!Slot)
      Slot = variable(F[V].Wide ? IR.getPtrTy() : Word);
    return Slot;
  }

  void set(ValueId V, Value *To) {
    IR.CreateStore(F[V].Wide ? asPointer(To) : To, slotOf(V));
  }

  Value *leaf(const Inst &I) {
    const Program &P = S.Trace.Code;
    Value *&Made = Leaves[{unsigned(I.Code), I.Imm}];
    if (Made)
      return Made;
    if (I.Code == Op::SymbolAddr)
      return Made = addressOfSymbol(S.Trace, I.Imm, *Out.getParent());
    if (I.Code == Op::TableAddr)
      return Made = emitTable(P.Tables[I.Imm], *Out.getParent(),
                              Out.getName() + ".table");
    const Slot &Local = F.Slots[I.Imm];
    return Made = IR.localBytes(Local.Stride ? Local.Stride : Local.Bytes);
  }

  Value *get(ValueId V) {
    if (F[V].Code == Op::Const)
      return IR.getInt32(F[V].Imm);
    if (!F[V].isLeaf())
      return read(slotOf(V));
    return S.Trace.Code.Machine.WideAddresses ? leaf(F[V])
                                              : IR.number(leaf(F[V]));
  }

  Value *asPointer(Value *V) {
    return V->getType()->isPointerTy() ? V
                                       : IR.CreateIntToPtr(V, IR.getPtrTy());
  }

  unsigned windowOf(unsigned Buffer) const {
    return count_if(
        ArrayRef(S.Interface.Parameters).take_front(Buffer),
        [](const Parameter &P) { return P.What == Parameter::Secret; });
  }

  /// Values count by where they are used, but not in which order.
  void digest(uint32_t Place, ArrayRef<Value *> Values) {
    constexpr uint32_t GoldenRatio = 0x9e3779b9;
    for (auto [Index, V] : enumerate(Values)) {
      Value *Factor =
          IR.getInt32(uint32_t(4 * Place + Index) * GoldenRatio | 1);
      IR.CreateStore(IR.CreateAdd(read(Digest), IR.CreateMul(V, Factor)),
                     Digest);
    }
  }
  void digest(uint32_t Place, ArrayRef<ValueId> Values) {
    SmallVector<Value *> Words;
    for (ValueId V : Values)
      Words.push_back(get(V));
    digest(Place, Words);
  }

  void execute(ValueId V) {
    const Inst &I = F[V];
    digest(V, S.DataIn.lookup(V));
    if (S.Watched[V] || S.Repeated[V] || (S.Needed[V] && I.Code == Op::Load)) {
      access(V);
    } else if (S.Needed[V]) {
      SmallVector<Value *, 3> Args;
      for (ValueId Arg : I.Args)
        Args.push_back(get(Arg));
      set(V, emitOperation(IR, I, Args));
    }
  }

  void access(ValueId V) {
    const Inst &I = F[V];
    const Origin From = S.Places.ofAccess(V);
    Value *Address =
        IR.CreatePtrAdd(asPointer(get(addressOf(I))), IR.getInt32(I.Imm));
    watch(V, IR.number(Address));
    if (I.Code == Op::Store && !S.Repeated[V])
      return;
    // The caller's memory stays as it is: a store leaves the difference from it
    // in scratch memory.
    Value *Difference = nullptr;
    if (From.What == Origin::Shares) {
      const unsigned Index = windowOf(S.Places.bufferOf(From.Root));
      Value *Offset = IR.CreateSub(IR.number(Address),
                                   IR.number(asPointer(get(From.Root))));
      Address = IR.CreatePtrAdd(Window::get(IR, Windows, Index, Window::Plain),
                                Offset);
      Difference = IR.CreatePtrAdd(
          Window::get(IR, Windows, Index, Window::Shares), Offset);
    } else if (From.What == Origin::Named &&
               (I.Code == Op::Store ||
                !S.Places.sourcesOf(V).Repeated.empty())) {
      Difference = IR.CreatePtrAdd(Scratch[From.Root], IR.size(*From.Offset));
    }
    Type *T = IR.getIntNTy(8 * I.Mem.Bytes);
    auto Load = [&](Value *At) {
      return IR.CreateAlignedLoad(T, At, Align(1));
    };
    Value *Moved = I.Code == Op::Load ? Load(Difference ? Difference : Address)
                                      : IR.CreateTrunc(get(I.Args[0]), T);
    if (Difference)
      Moved = IR.CreateXor(Moved, Load(Address));
    if (I.Code == Op::Load)
      set(V, IR.CreateZExt(Moved, Word));
    else
      IR.CreateAlignedStore(Moved, Difference ? Difference : Address, Align(1));
  }

  /// Traps if a load may find what went through another public pointer.
  void watch(ValueId Access, Value *Begin) {
    Value *End = IR.CreateAdd(Begin, IR.size(F[Access].Mem.Bytes));
    if (S.Watched[Access]) {
      const auto [Low, High] = Ranges[S.Places.watchKey(Access)];
      IR.CreateStore(
          IR.CreateBinaryIntrinsic(Intrinsic::umin, read(Low), Begin), Low);
      IR.CreateStore(IR.CreateBinaryIntrinsic(Intrinsic::umax, read(High), End),
                     High);
    }
    if (F[Access].Code != Op::Load)
      return;
    SmallSetVector<ValueId, 4> Keys;
    for (ValueId Store : S.Places.sourcesOf(Access).Watched)
      Keys.insert(S.Places.watchKey(Store));
    for (ValueId Key : Keys) {
      Value *Above = IR.CreateICmpULT(read(Ranges[Key].first), End);
      IR.trapIf(IR.CreateAnd(
          Above, IR.CreateICmpULT(Begin, read(Ranges[Key].second))));
    }
  }

  void visit(const Visit &V) {
    Value *Offset = IR.getInt32(uint32_t(V.Fixed));
    if (V.Varying != NoValue)
      Offset = IR.CreateAdd(get(V.Varying), Offset);
    if (V.Buffer == Touch::PublicMemory) {
      Value *Address = IR.CreatePtrAdd(asPointer(get(V.Base)), Offset);
      if (S.SeesAddresses && V.How != Usage::Read)
        digest(V.Bytes, IR.CreatePtrToInt(Address, Word));
      return emitPublicVisit(IR, DropIn, Windows, Address, V.Bytes, V.How);
    }
    auto Emit = [&] {
      emitSecretVisit(IR, DropIn, Windows, windowOf(V.Buffer), Offset, V.Bytes,
                      V.How);
    };
    if (V.Base == NoValue)
      return Emit();
    Value *Start = Out.getArg(S.Interface.Parameters[V.Buffer].Position + 1);
    Value *Base = asPointer(get(V.Base));
    IR.ifThen(IR.CreateICmpEQ(Base, asPointer(Start)), Emit);
  }

  void follow(const Edge &E) {
    SmallVector<std::pair<ValueId, Value *>> Passed;
    for (auto [Arg, Param] : zip_equal(E.Args, F.Blocks[E.To].Params))
      if (S.Needed[Param])
        Passed.emplace_back(Param, get(Arg));
    for (auto [Param, Given] : Passed)
      set(Param, Given);
    IR.CreateBr(Arrivals[E.To]);
  }

  /// Takes E if Test holds, and otherwise goes on in a new block.
  void followIf(Value *Test, const Edge &E, AllocaInst *Cleared = nullptr) {
    BasicBlock *Then = IR.addBlock(), *Else = IR.addBlock();
    IR.CreateCondBr(Test, Then, Else);
    IR.SetInsertPoint(Then);
    if (Cleared)
      IR.CreateStore(IR.getFalse(), Cleared);
    follow(E);
    IR.SetInsertPoint(Else);
  }

  /// Second arms that wait for this join run first, from the innermost on.
  void arrive(BlockId Id) {
    IR.SetInsertPoint(Arrivals[Id]);
    for (auto [Fork, Waits] : reverse(Waiting[Id]))
      followIf(read(Waits),
               F.Blocks[Fork].Edges[S.Turns[Fork] == Turn::OneThenZero], Waits);
  }

  void leave(BlockId Id) {
    const Block &B = F.Blocks[Id];
    if (B.Edges.empty() || (S.Flow.isFork(Id) && S.Turns[Id] == Turn::Skip)) {
      IR.CreateBr(Arrivals[S.Flow.join(Id)]);
    } else if (!S.Flow.isFork(Id)) {
      follow(B.Edges[0]);
    } else if (S.Turns[Id] == Turn::Test) {
      followIf(IR.CreateIsNotNull(get(B.Value)), B.Edges[0]);
      follow(B.Edges[1]);
    } else {
      // The test that ends a loop for the dry run may never do so.
      constexpr uint32_t MostPasses = 1 << 24;
      Value *Count = IR.CreateAdd(read(Passes), IR.getInt32(1));
      IR.CreateStore(Count, Passes);
      IR.trapIf(IR.CreateICmpUGT(Count, IR.getInt32(MostPasses)));
      for (auto [Fork, Waits] : Waiting[S.Flow.join(Id)])
        if (Fork == Id)
          IR.CreateStore(IR.getTrue(), Waits);
      follow(B.Edges[S.Turns[Id] == Turn::ZeroThenOne]);
    }
  }

  Slice &S;
  const Function &F;
  llvm::Function &DropIn, &Out;
  PlainBuilder IR;
  Type *Word;
  Value *Windows;
  std::vector<AllocaInst *> Variables;
  DenseMap<ValueId, AllocaInst *> Slots;
  DenseMap<std::pair<unsigned, uint32_t>, Value *> Leaves;
  /// By the root of public memory.
  DenseMap<ValueId, Value *> Scratch;
  /// The lowest and highest address of the watched stores, by their key.
  DenseMap<ValueId, std::pair<AllocaInst *, AllocaInst *>> Ranges;
  AllocaInst *Digest = nullptr, *Passes = nullptr;
  std::vector<BasicBlock *> Arrivals;
  /// By join: forks that take both arms, and whether the second is still due.
  std::vector<SmallVector<std::pair<BlockId, AllocaInst *>, 1>> Waiting;
};

} // namespace

Value *addressOfSymbol(const AccessTrace &Trace, unsigned Index, Module &M) {
  Value *Known = Trace.Symbols[Index];
  return Known ? Known : M.getNamedValue(Trace.Code.Symbols[Index].Name);
}

llvm::Function &emitDryRun(Slice &S, llvm::Function &DropIn) {
  Type *Word = Type::getInt32Ty(DropIn.getContext());
  Type *Pointer = PointerType::get(DropIn.getContext(), 0);
  SmallVector<Type *> Params = {Pointer};
  for (ValueId Param : S.F.Blocks[0].Params)
    Params.push_back(S.F[Param].Wide ? Pointer : Word);
  llvm::Function &Out =
      addFunction(DropIn, DropIn.getName() + ".dry_run", Word, Params);
  DryRunWriter(S, DropIn, Out).run();
  return Out;
}

} // namespace maskpass::dropin

//===- Instrument.cpp - Adds probes to the plain program ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each pointer travels with the bounds of the object that it came from,
/// and of the array or member within that. So a stray access is seen even where
/// it lands in another object:
///
///   p = s->state + i;      object: that of s;  part: s->state
///   xor_bytes(p, n);       Keep(argument 0, p, object), KeepPart(part)
///     ... p[k] ^= ...      Recall(argument 0, p), Access(p + k, 1, object),
///                          AccessPart(p + k, 1, part)

#include "Instrument.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace maskpass::sim::compare {
namespace {

struct Bounds {
  Value *Object, *Part;
};

class Instrumenter {
public:
  Instrumenter(Function &F, std::vector<Site> &Sites)
      : F(F), M(*F.getParent()), DL(M.getDataLayout()), Sites(Sites),
        IR(F.getContext()), Unknown(IR.getInt64(0)) {}

  void run() {
    promoteLocals();
    const SmallVector<Instruction *> Original(
        make_pointer_range(instructions(F)));
    for (Instruction *I : Original) {
      IR.SetInsertPoint(I);
      watchMemory(*I);
      watchDecision(*I);
      watchArithmetic(*I);
    }
    for (const auto &[Condition, Before, Why] : Doubts) {
      IR.SetInsertPoint(SplitBlockAndInsertIfThen(Condition, Before, false));
      probe(Probe::Doubt, {IR.getInt32(unsigned(Why))});
    }
  }

private:
  Value *word(Value *V) {
    return V->getType()->isPointerTy()
               ? IR.CreatePtrToInt(V, IR.getInt32Ty())
               : IR.CreateZExtOrTrunc(V, IR.getInt32Ty());
  }

  void probe(Probe P, ArrayRef<Value *> Arguments) {
    SmallVector<Type *> Types;
    for (const Value *Argument : Arguments)
      Types.push_back(Argument->getType());
    IR.CreateCall(
        M.getOrInsertFunction(symbolOf(P),
                              FunctionType::get(IR.getVoidTy(), Types, false)),
        Arguments);
  }

  Value *loadFrom(StringRef Symbol, unsigned Offset, Type *T) {
    Value *Base = M.getOrInsertGlobal(Symbol, IR.getInt8Ty());
    return IR.CreateAlignedLoad(
        T, IR.CreateConstGEP1_32(IR.getInt8Ty(), Base, Offset), Align(8), true);
  }

  /// Scalars need no probes once they are values.
  void promoteLocals() {
    SmallVector<AllocaInst *> Scalars;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Local = dyn_cast<AllocaInst>(&I);
      if (I.isLifetimeStartOrEnd())
        I.eraseFromParent();
      else if (Local && Local->isStaticAlloca() &&
               !Local->getAllocatedType()->isAggregateType() &&
               DL.getTypeAllocSize(Local->getAllocatedType()) <= 8 &&
               isAllocaPromotable(Local))
        Scalars.push_back(Local);
    }
    for (AllocaInst *Local : Scalars) {
      IR.SetInsertPoint(Local->getNextNode());
      IR.CreateStore(loadFrom(FillSymbol, 0, Local->getAllocatedType()), Local);
    }
    DominatorTree Tree(F);
    PromoteMemToReg(Scalars, Tree);
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Load = dyn_cast<LoadInst>(&I);
          Load && Load->use_empty() && isFill(*Load->getPointerOperand()))
        Load->eraseFromParent();
  }

  static bool isFill(const Value &V) { return V.getName() == FillSymbol; }

  Value *span(Value *Start, Value *Bytes) {
    Value *Low = word(Start);
    Value *High = IR.CreateZExt(IR.CreateAdd(Low, Bytes), IR.getInt64Ty());
    return IR.CreateOr(IR.CreateZExt(Low, IR.getInt64Ty()),
                       IR.CreateShl(High, 32));
  }

  Value *sizeOf(Type *T) { return IR.getInt32(DL.getTypeAllocSize(T)); }

  Value *sizeOf(AllocaInst &Local) {
    return IR.CreateMul(word(Local.getArraySize()),
                        sizeOf(Local.getAllocatedType()));
  }

  Bounds recall(Value *Key, Value *Pointer) {
    probe(Probe::Recall, {word(Key), word(Pointer)});
    return {loadFrom(AnswerSymbol, 0, IR.getInt64Ty()),
            loadFrom(AnswerSymbol, 8, IR.getInt64Ty())};
  }

  void keep(Value *Key, Value *Pointer) {
    if (!Pointer->getType()->isPointerTy())
      return;
    const Bounds Known = boundsOf(Pointer);
    probe(Probe::Keep, {word(Key), word(Pointer), Known.Object});
    if (Known.Part != Unknown)
      probe(Probe::KeepPart, {Known.Part});
  }

  /// A first member that is no array may be cast back to its struct, and an
  /// array of at most one element may go on beyond its end.
  Value *partOf(GetElementPtrInst &Step, Value *Outer) {
    Type *From = Step.getSourceElementType(), *To = Step.getResultElementType();
    const auto *First = dyn_cast<Constant>(Step.getOperand(1));
    if (Step.getNumIndices() != 2 || !First || !First->isNullValue())
      return Outer;
    if (From->isStructTy())
      return To->isStructTy() && !Step.hasAllZeroIndices()
                 ? span(&Step, sizeOf(To))
                 : Unknown;
    const auto *Before = dyn_cast<GEPOperator>(Step.getPointerOperand());
    const bool IsRow =
        Before && !(Before->getNumIndices() == 2 &&
                    Before->getSourceElementType()->isStructTy());
    if (!From->isArrayTy() || IsRow || From->getArrayNumElements() <= 1 ||
        isa<AllocaInst, GlobalVariable>(Step.getPointerOperand()))
      return Outer;
    return span(Step.getPointerOperand(), sizeOf(From));
  }

  Bounds boundsOfPhi(PHINode &Phi) {
    IR.SetInsertPoint(&Phi);
    PHINode *Object = IR.CreatePHI(IR.getInt64Ty(), 2),
            *Part = IR.CreatePHI(IR.getInt64Ty(), 2);
    Known[&Phi] = {Object, Part};
    for (auto [Incoming, From] : zip(Phi.incoming_values(), Phi.blocks())) {
      const Bounds Each = boundsOf(Incoming);
      Object->addIncoming(Each.Object, From);
      Part->addIncoming(Each.Part, From);
    }
    return {Object, Part};
  }

  Bounds findBounds(Value *V) {
    if (auto *Phi = dyn_cast<PHINode>(V))
      return boundsOfPhi(*Phi);
    auto *I = dyn_cast<Instruction>(V);
    if (I && I->isTerminator())
      return {Unknown, Unknown};
    IR.SetInsertPoint(I ? I->getNextNode() : &F.getEntryBlock().front());
    if (auto *Step = dyn_cast<GEPOperator>(V)) {
      const Bounds Outer = boundsOf(Step->getPointerOperand());
      return {Outer.Object,
              I ? partOf(*cast<GetElementPtrInst>(I), Outer.Part) : Outer.Part};
    }
    if (auto *Choice = dyn_cast<SelectInst>(V)) {
      const Bounds A = boundsOf(Choice->getTrueValue()),
                   B = boundsOf(Choice->getFalseValue());
      return {IR.CreateSelect(Choice->getCondition(), A.Object, B.Object),
              IR.CreateSelect(Choice->getCondition(), A.Part, B.Part)};
    }
    if (auto *Local = dyn_cast<AllocaInst>(V))
      return {span(V, sizeOf(*Local)), Unknown};
    if (auto *G = dyn_cast<GlobalVariable>(V); G && !G->isDeclaration())
      return {span(V, sizeOf(G->getValueType())), Unknown};
    if (auto *Formal = dyn_cast<Argument>(V))
      return Formal->hasByValAttr()
                 ? Bounds{span(V, sizeOf(Formal->getParamByValType())), Unknown}
                 : recall(IR.getInt32(1 + Formal->getArgNo()), V);
    if (auto *Load = dyn_cast<LoadInst>(V))
      return recall(Load->getPointerOperand(), V);
    return I ? recall(IR.getInt32(0), V) : Bounds{Unknown, Unknown};
  }

  Bounds boundsOf(Value *V) {
    if (const auto Found = Known.find(V); Found != Known.end())
      return Found->second;
    const IRBuilderBase::InsertPointGuard Guard(IR);
    const Bounds Result = findBounds(V);
    return Known[V] = Result;
  }

  bool isSurelyInside(const Value *Pointer, const Value *Bytes) const {
    APInt Offset(32, 0);
    const Value *Base =
        Pointer->stripAndAccumulateConstantOffsets(DL, Offset, true);
    const auto *Local = dyn_cast<AllocaInst>(Base);
    const auto *G = dyn_cast<GlobalVariable>(Base);
    const auto *Length = dyn_cast<ConstantInt>(Bytes);
    Type *T = Local ? Local->getAllocatedType()
              : G   ? G->getValueType()
                    : nullptr;
    return T && T->isSized() && Length &&
           Offset.getZExtValue() + Length->getZExtValue() <=
               DL.getTypeAllocSize(T);
  }

  void access(Value *Pointer, Value *Bytes, Align Needed = Align(1)) {
    if (isFill(*Pointer) || isSurelyInside(Pointer, Bytes))
      return;
    const Bounds Known = boundsOf(Pointer);
    probe(Probe::Access, {word(Pointer), word(Bytes), Known.Object});
    if (Known.Part != Unknown)
      probe(Probe::AccessPart, {word(Pointer), word(Bytes), Known.Part});
    if (Needed > 1)
      doubtIf(IR.CreateIsNotNull(IR.CreateAnd(
                  word(Pointer), std::min<uint64_t>(Needed.value(), 4) - 1)),
              Undefined::Alignment);
  }

  /// The C library has no probes, so its calls are checked for it.
  void watchLibrary(CallBase &Call, StringRef Name) {
    const auto Is = [&](StringRef Known, unsigned Arguments) {
      return Name == Known && Call.arg_size() >= Arguments &&
             Call.getArgOperand(0)->getType()->isPointerTy();
    };
    const auto Operand = [&](unsigned I) { return Call.getArgOperand(I); };
    if (Name.consume_front("llvm."))
      Name = Name.split('.').first;
    if (Is("memcmp", 3) || Is("bcmp", 3) || Is("strncmp", 3) || Is("strcmp", 2))
      probe(Probe::MatchBytes,
            {word(Operand(0)), word(Operand(1)),
             Name == "strcmp" ? IR.getInt32(~0u) : word(Operand(2)),
             IR.getInt32(Name.starts_with("str"))});
    if (Is("bzero", 2) || Is("explicit_bzero", 2))
      return access(Operand(0), Operand(1));
    const bool TwoBuffers =
        Is("memcpy", 3) || Is("memmove", 3) || Is("memcmp", 3) || Is("bcmp", 3);
    if (TwoBuffers || Is("memset", 3))
      access(Operand(0), Operand(2));
    if (TwoBuffers)
      access(Operand(1), Operand(2));
    if (Is("memcpy", 3))
      probe(Probe::Copy,
            {word(Operand(0)), word(Operand(1)), word(Operand(2))});
  }

  void watchCall(CallBase &Call) {
    const Function *Callee = Call.getCalledFunction();
    if (Call.doesNotReturn())
      return probe(Probe::Abort, {});
    if (Callee && Callee->isDeclaration())
      return watchLibrary(Call, Callee->getName());
    for (const Use &Argument : Call.args())
      keep(IR.getInt32(1 + Argument.getOperandNo()), Argument);
  }

  void watchMemory(Instruction &I) {
    const auto Stored = [&](const Value *V) {
      return IR.getInt32(DL.getTypeStoreSize(V->getType()));
    };
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      access(Load->getPointerOperand(), Stored(Load), Load->getAlign());
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      access(Store->getPointerOperand(), Stored(Store->getValueOperand()),
             Store->getAlign());
      keep(Store->getPointerOperand(), Store->getValueOperand());
    } else if (auto *Call = dyn_cast<CallBase>(&I)) {
      watchCall(*Call);
    } else if (isa<ReturnInst>(I) && I.getNumOperands() != 0) {
      keep(IR.getInt32(0), I.getOperand(0));
    } else if (isa<UnreachableInst>(I)) {
      probe(Probe::Abort, {});
    } else if (auto *Local = dyn_cast<AllocaInst>(&I)) {
      const IRBuilderBase::InsertPointGuard Guard(IR);
      IR.SetInsertPoint(I.getNextNode());
      probe(Probe::Fresh, {word(Local), sizeOf(*Local)});
    }
  }

  /// Of wide operands, the high words until those agree.
  std::pair<Value *, Value *> operandsOf(Value *Condition) {
    const auto *Compare = dyn_cast<CmpInst>(Condition);
    if (!Compare)
      return {word(Condition), word(IR.CreateNot(Condition))};
    Value *A = Compare->getOperand(0), *B = Compare->getOperand(1);
    const unsigned Bits = DL.getTypeSizeInBits(A->getType());
    A = IR.CreateBitOrPointerCast(A, IR.getIntNTy(Bits));
    B = IR.CreateBitOrPointerCast(B, IR.getIntNTy(Bits));
    if (Bits <= 32)
      return {word(A), word(B)};
    Value *HighA = word(IR.CreateLShr(A, 32)),
          *HighB = word(IR.CreateLShr(B, 32));
    Value *Agree = IR.CreateICmpEQ(HighA, HighB);
    return {IR.CreateSelect(Agree, word(A), HighA),
            IR.CreateSelect(Agree, word(B), HighB)};
  }

  static bool choosesBy(const User *U) {
    return isa<BranchInst, SelectInst>(U);
  }

  Site &addSite(const Instruction &I) {
    Site &New = Sites.emplace_back();
    const DILocation *At = I.getDebugLoc();
    New.Place = At && At->getLine()
                    ? (At->getFilename() + ":" + Twine(At->getLine()) + ":" +
                       Twine(At->getColumn()))
                          .str()
                    : F.getName().str();
    return New;
  }

  void watchSwitch(SwitchInst &Switch) {
    Value *Id = IR.getInt32(Sites.size()), *Outcome = IR.getInt32(0);
    Site &New = addSite(Switch);
    for (const auto &Case : Switch.cases()) {
      New.Cases.push_back(
          Case.getCaseValue()->getValue().sextOrTrunc(64).getSExtValue());
      Outcome = IR.CreateSelect(
          IR.CreateICmpEQ(Switch.getCondition(), Case.getCaseValue()),
          IR.getInt32(New.Cases.size()), Outcome);
    }
    probe(Probe::Decide,
          {Id, Outcome, word(Switch.getCondition()), IR.getInt32(0)});
  }

  void watchDecision(Instruction &I) {
    if (auto *Switch = dyn_cast<SwitchInst>(&I);
        Switch && Switch->getNumCases())
      return watchSwitch(*Switch);
    const bool IsBranch = choosesBy(&I);
    if (!IsBranch && (!isa<CmpInst>(I) || any_of(I.users(), choosesBy)))
      return;
    Value *Condition = IsBranch ? I.getOperand(0) : &I;
    if (!Condition->getType()->isIntegerTy(1) || isa<Constant>(Condition))
      return;
    const IRBuilderBase::InsertPointGuard Guard(IR);
    if (!IsBranch)
      IR.SetInsertPoint(I.getNextNode());
    Value *Id = IR.getInt32(Sites.size());
    const auto *Compare = dyn_cast<CmpInst>(Condition);
    addSite(Compare ? cast<Instruction>(*Condition) : I).IsBranch = IsBranch;
    const auto [A, B] = operandsOf(Condition);
    probe(Probe::Decide, {Id, word(Condition), A, B});
  }

  void doubtIf(Value *Condition, Undefined Why) {
    if (Condition != IR.getFalse())
      Doubts.emplace_back(Condition, &*IR.GetInsertPoint(), Why);
  }

  static bool isAccumulated(const Value &V) {
    return any_of(V.users(), [](const User *U) {
      return isa<CastInst>(U) ? isAccumulated(*U)
                              : isa<ICmpInst>(U) ||
                                    Operator::getOpcode(U) == Instruction::Or;
    });
  }

  void watchArithmetic(Instruction &I) {
    if (!isa<BinaryOperator>(I) || !I.getType()->isIntegerTy())
      return;
    Value *A = I.getOperand(0), *B = I.getOperand(1);
    const unsigned Bits = I.getType()->getIntegerBitWidth();
    if (I.getOpcode() == Instruction::Xor && !isa<Constant>(B) &&
        isAccumulated(I)) {
      for (unsigned Low = 0; Low < Bits; Low += 32)
        probe(Probe::MatchWords,
              {word(IR.CreateLShr(A, Low)), word(IR.CreateLShr(B, Low))});
    } else if (I.isShift()) {
      doubtIf(IR.CreateICmpUGE(B, IR.getIntN(Bits, Bits)), Undefined::Shift);
    } else if (I.isIntDivRem()) {
      doubtIf(IR.CreateIsNull(B), Undefined::Division);
    } else if (isa<OverflowingBinaryOperator>(I) && I.hasNoSignedWrap() &&
               Bits <= 64) {
      const Intrinsic::ID Checked =
          I.getOpcode() == Instruction::Add   ? Intrinsic::sadd_with_overflow
          : I.getOpcode() == Instruction::Sub ? Intrinsic::ssub_with_overflow
                                              : Intrinsic::smul_with_overflow;
      doubtIf(IR.CreateExtractValue(IR.CreateBinaryIntrinsic(Checked, A, B), 1),
              Undefined::Overflow);
    }
  }

  Function &F;
  Module &M;
  const DataLayout &DL;
  std::vector<Site> &Sites;
  IRBuilder<> IR;
  Value *const Unknown;
  DenseMap<Value *, Bounds> Known;
  /// Blocks are split last, so that the walk sees each instruction once.
  std::vector<std::tuple<Value *, Instruction *, Undefined>> Doubts;
};

} // namespace

void instrument(Function &F, std::vector<Site> &Sites) {
  if (F.hasFnAttribute(Attribute::Naked))
    return;
  // The probes are effects that these would deny.
  F.removeFnAttr(Attribute::Memory);
  Instrumenter(F, Sites).run();
}

} // namespace maskpass::sim::compare

//===- Switches.cpp - A large switch on a secret, as tables ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file On a secret every case runs. Cases that differ only in their constants
/// become one, which looks those up; another table says which kind of case it
/// is. The switch stays beside that form, for when its value is public.
///
///   switch (x) {
///   case 0: y = k ^ 7; break;          if (x < 4 && {1, 1, 0, 1}[x])
///   case 1: y = k ^ 2; break;    -->     y = k ^ {7, 2, 0, 9}[x];
///   case 3: y = k ^ 9; break;
///   }
#include "Module/ModuleFacts.h"
#include "maskpass/Frontend/Annotations.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace maskpass {
namespace {

/// Fewer cases are as cheaply compared one by one.
constexpr unsigned FewestCases = 8, MostBits = 8;

/// Whether Case is straight code in which any number may be secret.
bool isPlain(const BasicBlock &Case, const BasicBlock &Switch) {
  auto IsComputedHere = [&](const Value *V) {
    while (const auto *Cast = dyn_cast<CastInst>(V))
      V = Cast->getOperand(0);
    const auto *I = dyn_cast<Instruction>(V);
    return I && I->getParent() == &Case && V->getType()->isIntegerTy();
  };
  return Case.getUniquePredecessor() == &Switch && Case.getSingleSuccessor() &&
         all_of(Case, [&](const Instruction &I) {
           if (isa<GetElementPtrInst>(I))
             return none_of(I.operand_values(), IsComputedHere);
           if (isa<CastInst>(I))
             return I.getType()->isIntegerTy();
           return Annotation::of(I) ||
                  (isa<BinaryOperator, ICmpInst, SelectInst, LoadInst,
                       StoreInst, BranchInst>(I) &&
                   !I.isIntDivRem());
         });
}

/// The operands in a plain case, and what it hands to the next block.
SmallVector<Use *> operandsOf(BasicBlock &Case) {
  SmallVector<Use *> Uses;
  for (Instruction &I : Case)
    // The rest of a note is its place in the source.
    for (Use &U : make_range(I.op_begin(),
                             Annotation::of(I) ? I.op_begin() + 2 : I.op_end()))
      Uses.push_back(&U);
  for (PHINode &Phi : Case.getSingleSuccessor()->phis())
    Uses.push_back(&Phi.getOperandUse(Phi.getBasicBlockIndex(&Case)));
  return Uses;
}

bool mayVary(const Use &U) {
  return isa<ConstantInt>(U) && U->getType()->getScalarSizeInBits() <= 64 &&
         !isa<GetElementPtrInst>(U.getUser());
}

bool areAlike(BasicBlock &A, BasicBlock &C) {
  if (A.getSingleSuccessor() != C.getSingleSuccessor() || A.size() != C.size())
    return false;
  DenseMap<const Value *, const Value *> Twins;
  for (auto [X, Y] : zip(A, C)) {
    if (!X.isSameOperationAs(&Y))
      return false;
    Twins[&X] = &Y;
  }
  return all_of(zip_equal(operandsOf(A), operandsOf(C)), [&](auto Pair) {
    const auto [X, Y] = Pair;
    return X->get() == Y->get() || Twins.lookup(*X) == Y->get() ||
           (mayVary(*X) && mayVary(*Y));
  });
}

class Tabulation {
public:
  Tabulation(ModuleFacts &Facts, SwitchInst &Switch)
      : Facts(Facts), Switch(Switch), Head(Switch.getParent()), IR(&Switch) {}

  void run() {
    if (!layOut() || 2 * Kinds.size() > Switch.getNumCases())
      return;
    Value *Tested = Switch.getCondition();
    BasicBlock *Before = Head;
    Head = Before->splitBasicBlock(&Switch);
    Before->getTerminator()->eraseFromParent();
    BasicBlock *Check = addBlock(), *Choose = addBlock();
    IR.SetInsertPoint(Before);
    IR.CreateCondBr(IR.CreateCall(&Facts.marker(Marker::IsSecret), Tested),
                    Check, Head);

    IR.SetInsertPoint(Check);
    Index = IR.CreateTrunc(Tested, IR.getInt32Ty());
    Value *Into =
        IR.CreateSub(Tested, ConstantInt::getSigned(Tested->getType(), Least));
    IR.CreateCondBr(IR.CreateIsNull(IR.CreateLShr(Into, Log2_32(Cases.size()))),
                    Choose, enter(Switch.getDefaultDest(), Check));

    SmallVector<BasicBlock *> Starts;
    for (ArrayRef<BasicBlock *> Kind : Kinds)
      Starts.push_back(Kind.size() > 1 ? merge(Kind) : enter(Kind[0], Choose));
    IR.SetInsertPoint(Choose);
    if (Starts.size() == 1) {
      IR.CreateBr(Starts[0]);
      return;
    }
    SwitchInst *ByKind = IR.CreateSwitch(
        lookUp([&](BasicBlock *Case) { return KindOf[Case]; }), Starts[0]);
    for (size_t Kind = 1; Kind < Starts.size(); ++Kind)
      ByKind->addCase(IR.getInt32(Kind), Starts[Kind]);
  }

private:
  /// Finds the case for each index, and sorts the cases into kinds.
  bool layOut() {
    const unsigned Bits =
        Switch.getCondition()->getType()->getIntegerBitWidth();
    if (Switch.getNumCases() < FewestCases || (Bits != 32 && Bits != 64))
      return false;
    int64_t Most = INT64_MIN;
    for (const auto &Case : Switch.cases()) {
      Least = std::min(Least, Case.getCaseValue()->getSExtValue());
      Most = std::max(Most, Case.getCaseValue()->getSExtValue());
    }
    // A start at zero spares a subtraction.
    if (Least > 0 && Most < 1 << MostBits)
      Least = 0;
    if ((uint64_t(Most) - uint64_t(Least)) >> MostBits)
      return false;
    Cases.assign(PowerOf2Ceil(Most - Least + 1), Switch.getDefaultDest());
    for (const auto &Case : Switch.cases())
      Cases[Case.getCaseValue()->getZExtValue() % Cases.size()] =
          Case.getCaseSuccessor();

    for (BasicBlock *Case : Cases) {
      if (KindOf.count(Case))
        continue;
      auto *Kind = !isPlain(*Case, *Head)
                       ? Kinds.end()
                       : find_if(Kinds, [&](const auto &Others) {
                           return isPlain(*Others[0], *Head) &&
                                  areAlike(*Others[0], *Case);
                         });
      KindOf[Case] = Kind - Kinds.begin();
      (Kind == Kinds.end() ? Kinds.emplace_back() : *Kind).push_back(Case);
    }
    return true;
  }

  BasicBlock *addBlock() {
    return BasicBlock::Create(IR.getContext(), "", Head->getParent());
  }

  /// Lets From go to Case as the switch does.
  BasicBlock *enter(BasicBlock *Case, BasicBlock *From) {
    for (PHINode &Phi : Case->phis())
      Phi.addIncoming(Phi.getIncomingValueForBlock(Head), From);
    return Case;
  }

  Value *lookUp(function_ref<uint32_t(BasicBlock *)> EntryOf) {
    SmallVector<uint32_t> Entries(map_range(Cases, EntryOf));
    if (all_equal(Entries))
      return IR.getInt32(Entries[0]);
    return IR.CreateCall(
        &Facts.marker(Marker::Lookup),
        {Index, ConstantDataArray::get(IR.getContext(), Entries)});
  }

  /// One block that does the work of all these.
  BasicBlock *merge(ArrayRef<BasicBlock *> Kind) {
    ValueToValueMapTy Map;
    BasicBlock *All = CloneBasicBlock(Kind[0], Map, "", Head->getParent());
    for (PHINode &Phi : All->getSingleSuccessor()->phis())
      Phi.addIncoming(Phi.getIncomingValueForBlock(Kind[0]), All);
    DenseMap<BasicBlock *, SmallVector<Use *>> Operands;
    for (BasicBlock *Case : Kind)
      Operands[Case] = operandsOf(*Case);

    IR.SetInsertPoint(All, All->begin());
    for (auto [Place, U] : enumerate(operandsOf(*All))) {
      if (Value *Copy = Map.lookup(U->get()))
        U->set(Copy);
      if (!mayVary(*U))
        continue;
      auto Half = [&, At = Place](unsigned Shift) {
        return IR.CreateZExt(
            lookUp([&](BasicBlock *Case) {
              const Use &Own =
                  *Operands[Operands.count(Case) ? Case : Kind[0]][At];
              return cast<ConstantInt>(Own)->getZExtValue() >> Shift;
            }),
            IR.getInt64Ty());
      };
      Value *Low = Half(0);
      U->set(IR.CreateTrunc(IR.CreateOr(Low, IR.CreateShl(Half(32), 32)),
                            U->get()->getType()));
    }
    return All;
  }

  ModuleFacts &Facts;
  SwitchInst &Switch;
  BasicBlock *Head;
  IRBuilder<> IR;
  /// The tables cover the values from Least on, each at its low bits.
  int64_t Least = INT64_MAX;
  std::vector<BasicBlock *> Cases;
  Value *Index = nullptr;
  SmallVector<SmallVector<BasicBlock *>> Kinds;
  DenseMap<BasicBlock *, uint32_t> KindOf;
};

} // namespace

void tabulateSwitches(ModuleFacts &Facts, Function &F) {
  SmallVector<SwitchInst *> Switches;
  for (BasicBlock &Block : F)
    if (auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator()))
      Switches.push_back(Switch);
  for (SwitchInst *Switch : Switches)
    Tabulation(Facts, *Switch).run();
}

} // namespace maskpass

//===- Rehearsal.cpp - Runs code that needs no input ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Rehearsal.h"
#include "maskpass/Frontend/Annotations.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <deque>

using namespace llvm;

namespace maskpass {
namespace {

using Byte = std::optional<uint8_t>;
using Storage = std::vector<Byte>;

/// A number, an address, or neither if it is unknown.
struct Known {
  ConstantInt *Number = nullptr;
  Storage *Object = nullptr;
  int64_t Offset = 0;
};
using Values = DenseMap<const Value *, Known>;

class Rehearsal {
public:
  Rehearsal(ModuleFacts &Facts, uint64_t &Fuel)
      : Facts(Facts), DL(Facts.DL), Fuel(Fuel) {}

  std::optional<std::vector<uint8_t>>
  run(const Stretch &Code, const GlobalVariable &G, ArrayRef<uint8_t> Before) {
    Table = Globals[&G] = &Objects.emplace_back(Before.begin(), Before.end());
    // The blocks whose start may lead to a writer, before Code starts anew.
    SmallPtrSet<const BasicBlock *, 16> Leading;
    SmallVector<const BasicBlock *> Work;
    for (const Instruction *Writer : Code.Writers)
      Work.push_back(Writer->getParent());
    while (!Work.empty())
      if (const BasicBlock *Block = Work.pop_back_val();
          Block != Code.Start->getParent() && Leading.insert(Block).second)
        append_range(Work, predecessors(Block));

    DenseSet<const Instruction *> Needed;
    auto Need = [&](const BasicBlock *Block) {
      bool More = any_of(successors(Block), [&](const BasicBlock *Next) {
        return Leading.contains(Next);
      });
      for (const Instruction &I : reverse(*Block)) {
        More |= Code.Writers.contains(&I);
        if (More)
          Needed.insert(&I);
      }
    };
    Need(Code.Start->getParent());
    for_each(Leading, Need);

    Values Frame;
    const Instruction *I = Code.Start;
    while (I && Needed.contains(I)) {
      const Instruction *Next = step(*I, Frame);
      if (Next && I->isTerminator() && !Leading.contains(Next->getParent()))
        break;
      I = Next;
    }
    if (!I || is_contained(*Table, std::nullopt))
      return std::nullopt;
    std::vector<uint8_t> After;
    for (const Byte B : *Table)
      After.push_back(*B);
    return After;
  }

private:
  static constexpr uint64_t LargestObject = 1 << 16;
  static constexpr unsigned DeepestCall = 32;

  Storage *addObject(uint64_t Size) {
    Fuel -= std::min(Fuel, Size / 16);
    return Size <= LargestObject && Fuel ? &Objects.emplace_back(Size)
                                         : nullptr;
  }

  Storage *objectOf(const GlobalVariable &G) {
    if (const auto Found = Globals.find(&G); Found != Globals.end())
      return Found->second;
    Storage *Object = G.hasDefinitiveInitializer()
                          ? addObject(DL.getTypeAllocSize(G.getValueType()))
                          : nullptr;
    if (Object && Facts.isNeverWritten(G) &&
        (G.isConstant() || G.hasLocalLinkage()) &&
        !Facts.Found.Globals.count(const_cast<GlobalVariable *>(&G)))
      copy(initialBytes(G), Object->begin());
    return Globals[&G] = Object;
  }

  Known valueOf(const Value *V, Values &Frame) {
    if (const auto *Number = dyn_cast<ConstantInt>(V))
      return {const_cast<ConstantInt *>(Number)};
    if (const auto Found = Frame.find(V); Found != Frame.end())
      return Found->second;
    if (const auto *G = dyn_cast<GlobalVariable>(V))
      return {nullptr, objectOf(*G)};
    // What came before the start is known if it takes only constants.
    const Known Result =
        isa<GEPOperator, AllocaInst, BinaryOperator, CastInst>(V)
            ? compute(*cast<User>(V), Frame)
            : Known();
    return Frame[V] = Result;
  }

  Known elementAddress(const GEPOperator &Element, Values &Frame) {
    Known Address = valueOf(Element.getPointerOperand(), Frame);
    for (auto Step = gep_type_begin(Element); Step != gep_type_end(Element);
         ++Step) {
      const ConstantInt *Index = valueOf(Step.getOperand(), Frame).Number;
      if (!Index || !Index->getValue().isSignedIntN(32))
        return {};
      StructType *Struct = Step.getStructTypeOrNull();
      Address.Offset +=
          Struct ? int64_t(DL.getStructLayout(Struct)->getElementOffset(
                       Index->getZExtValue()))
                 : Index->getSExtValue() *
                       int64_t(DL.getTypeAllocSize(Step.getIndexedType()));
    }
    return Address;
  }

  /// For what has no effect.
  Known compute(const User &U, Values &Frame) {
    if (const auto *Element = dyn_cast<GEPOperator>(&U))
      return elementAddress(*Element, Frame);
    if (const auto *Slot = dyn_cast<AllocaInst>(&U)) {
      const std::optional<TypeSize> Size = Slot->getAllocationSize(DL);
      return {nullptr, Size ? addObject(*Size) : nullptr};
    }
    SmallVector<Known, 4> In;
    for (const Value *Operand : U.operand_values())
      In.push_back(valueOf(Operand, Frame));
    if (isa<SelectInst>(U))
      return In[0].Number ? In[In[0].Number->isZero() ? 2 : 1] : Known();
    if (const auto *Test = dyn_cast<ICmpInst>(&U);
        Test && In[0].Object && In[0].Object == In[1].Object)
      return {ConstantInt::getBool(
          U.getContext(), ICmpInst::compare(APInt(64, In[0].Offset, true),
                                            APInt(64, In[1].Offset, true),
                                            Test->getSignedPredicate()))};
    SmallVector<Constant *, 4> Operands;
    for (auto [Operand, Given] : zip_equal(U.operands(), In))
      Operands.push_back(isa<Function>(Operand) ? cast<Constant>(Operand)
                                                : Given.Number);
    if (is_contained(Operands, nullptr))
      return {};
    return {dyn_cast_or_null<ConstantInt>(ConstantFoldInstOperands(
        const_cast<Instruction *>(cast<Instruction>(&U)), Operands, DL))};
  }

  /// Empty if the place is unknown.
  static MutableArrayRef<Byte> bytesAt(Known Address, uint64_t Size) {
    if (!Address.Object || Address.Offset < 0 || Size > LargestObject ||
        Address.Offset + Size > Address.Object->size())
      return {};
    return MutableArrayRef(*Address.Object).slice(Address.Offset, Size);
  }

  bool write(Known Address, ArrayRef<Byte> Bytes) {
    const MutableArrayRef<Byte> Place = bytesAt(Address, Bytes.size());
    if (Place.size() != Bytes.size())
      return false;
    copy(Bytes, Place.begin());
    HasWritten |= Address.Object == Table;
    return true;
  }

  std::optional<Known> load(const LoadInst &I, Values &Frame) {
    const ArrayRef<Byte> Bytes = bytesAt(valueOf(I.getPointerOperand(), Frame),
                                         DL.getTypeStoreSize(I.getType()));
    if (Bytes.empty() && HasWritten)
      return std::nullopt;
    if (Bytes.empty() || !I.isSimple() || is_contained(Bytes, std::nullopt) ||
        !I.getType()->isIntegerTy(8 * Bytes.size()))
      return Known();
    APInt Number(8 * Bytes.size(), 0);
    for (auto [At, B] : enumerate(Bytes))
      Number.insertBits(*B, 8 * At, 8);
    return Known{ConstantInt::get(I.getContext(), Number)};
  }

  bool store(const StoreInst &I, Values &Frame) {
    const ConstantInt *Number = valueOf(I.getValueOperand(), Frame).Number;
    SmallVector<Byte, 8> Bytes(
        DL.getTypeStoreSize(I.getValueOperand()->getType()));
    if (Number && Number->getBitWidth() == 8 * Bytes.size())
      for (auto [At, B] : enumerate(Bytes))
        B = Number->getValue().extractBitsAsZExtValue(8, 8 * At);
    return write(valueOf(I.getPointerOperand(), Frame), Bytes);
  }

  std::optional<Known> callBulk(const CallInst &I, bool Fills, Values &Frame) {
    const Known To = valueOf(I.getArgOperand(0), Frame),
                From = valueOf(I.getArgOperand(1), Frame);
    const ConstantInt *Length = valueOf(I.getArgOperand(2), Frame).Number;
    if (!Length || Length->getValue().ugt(std::min(LargestObject, Fuel)))
      return std::nullopt;
    Storage Bytes(Length->getZExtValue());
    Fuel -= Bytes.size();
    const ArrayRef<Byte> Source = bytesAt(From, Bytes.size());
    if (!Fills && Source.size() != Bytes.size())
      return std::nullopt;
    copy(Source, Bytes.begin());
    if (Fills && From.Number)
      Bytes.assign(Bytes.size(), uint8_t(From.Number->getZExtValue()));
    return write(To, Bytes) ? std::optional(To) : std::nullopt;
  }

  std::optional<Known> call(const CallInst &I, Values &Frame) {
    if (const StringRef Name = bulkCallee(I); !Name.empty())
      return callBulk(I, Name == "memset", Frame);
    if (Annotation::of(I))
      return valueOf(I.getArgOperand(0), Frame);
    if (Facts.markerOf(I) == Marker::IsSecret)
      return Known{ConstantInt::getFalse(I.getContext())};
    if (isa<IntrinsicInst>(I) && I.doesNotAccessMemory())
      return compute(I, Frame);
    Function *Callee = I.getCalledFunction();
    if (!Callee || Callee->isDeclaration() || Callee->isInterposable() ||
        Callee->isVarArg() || I.hasByValArgument() || Depth == DeepestCall)
      return std::nullopt;
    const Function &Code = *Facts.bodyOf(*Callee).Copy;
    Values Own;
    for (auto [Formal, Actual] : zip(Code.args(), I.args()))
      Own[&Formal] = valueOf(Actual, Frame);
    ++Depth;
    const Instruction *At = &Code.getEntryBlock().front();
    while (At && !isa<ReturnInst>(At))
      At = step(*At, Own);
    --Depth;
    if (!At)
      return std::nullopt;
    return At->getNumOperands() ? valueOf(At->getOperand(0), Own) : Known();
  }

  const Instruction *branch(const BranchInst &I, Values &Frame) {
    const BasicBlock *To = I.getSuccessor(0);
    if (I.isConditional()) {
      const ConstantInt *Test = valueOf(I.getCondition(), Frame).Number;
      if (!Test)
        return nullptr;
      To = I.getSuccessor(Test->isZero());
    }
    SmallVector<Known> Brought;
    for (const PHINode &Phi : To->phis())
      Brought.push_back(
          valueOf(Phi.getIncomingValueForBlock(I.getParent()), Frame));
    for (auto [Phi, Given] : zip(To->phis(), Brought))
      Frame[&Phi] = Given;
    return &*To->getFirstNonPHIIt();
  }

  /// Gives the next instruction, or null if the run cannot go on.
  const Instruction *step(const Instruction &I, Values &Frame) {
    if (!Fuel)
      return nullptr;
    --Fuel;
    if (const auto *Branch = dyn_cast<BranchInst>(&I))
      return branch(*Branch, Frame);
    if (const auto *Store = dyn_cast<StoreInst>(&I))
      return store(*Store, Frame) ? I.getNextNode() : nullptr;
    std::optional<Known> Result;
    if (const auto *Load = dyn_cast<LoadInst>(&I))
      Result = load(*Load, Frame);
    else if (const auto *Call = dyn_cast<CallInst>(&I))
      Result = call(*Call, Frame);
    else if (!I.isTerminator() && !I.mayReadOrWriteMemory())
      Result = compute(I, Frame);
    if (!Result)
      return nullptr;
    Frame[&I] = *Result;
    return I.getNextNode();
  }

  ModuleFacts &Facts;
  const DataLayout &DL;
  uint64_t &Fuel;
  std::deque<Storage> Objects;
  DenseMap<const GlobalVariable *, Storage *> Globals;
  Storage *Table = nullptr;
  bool HasWritten = false;
  unsigned Depth = 0;
};

} // namespace

StringRef bulkCallee(const CallBase &Call) {
  if (isa<MemIntrinsic>(Call))
    return isa<MemSetInst>(Call) ? "memset" : "memmove";
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee->hasLocalLinkage() || Call.arg_size() != 3 ||
      !is_contained({"memcpy", "memmove", "memset"}, Callee->getName()))
    return "";
  return Callee->getName();
}

std::optional<std::vector<uint8_t>>
rehearse(ModuleFacts &Facts, const Stretch &Code, const GlobalVariable &Table,
         ArrayRef<uint8_t> Before, uint64_t &Fuel) {
  return Rehearsal(Facts, Fuel).run(Code, Table, Before);
}

} // namespace maskpass

//===- Foresight.cpp - Runs the counters of a loop ahead of its body ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Foresight.h"
#include "maskpass/Frontend/Annotations.h"

using namespace llvm;

namespace maskpass {

constexpr size_t MostForeseenPasses = 1 << 14;

/// Whether a pass of L can end without going through Block.
static bool canBypass(const Loop &L, const BasicBlock &Block) {
  SmallVector<const BasicBlock *> Work = {L.getLoopLatch()};
  SmallPtrSet<const BasicBlock *, 16> Seen = {&Block};
  while (!Work.empty()) {
    const BasicBlock *At = Work.pop_back_val();
    if (!Seen.insert(At).second)
      continue;
    if (At == L.getHeader())
      return true;
    append_range(Work, predecessors(At));
  }
  return false;
}

/// Runs what V depends on, if that is only arithmetic on foreseen values.
bool Foresight::foreseeValue(const Value &V, const Loop &L,
                             DenseMap<const Value *, bool> &Known) {
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I || !L.contains(I))
    return none_of(Stack.valueOf(&V),
                   [&](Word Part) { return B.isSecret(Part.V); });
  if (const auto Found = Known.find(I); Found != Known.end())
    return Found->second;
  const bool Simple =
      Annotation::of(*I)
          ? foreseeValue(*I->getOperand(0), L, Known)
          : isa<BinaryOperator, ICmpInst, CastInst, SelectInst,
                GetElementPtrInst>(I) &&
                I->getType()->isIntOrPtrTy() && !I->isIntDivRem() &&
                !isa<IntToPtrInst>(I) &&
                all_of(I->operand_values(), [&](const Value *Operand) {
                  return Operand->getType()->isIntOrPtrTy() &&
                         foreseeValue(*Operand, L, Known);
                });
  if (Simple)
    Stack.Top->Values[I] = Steps.execute(*I).value_or(Datum());
  return Known[I] = Simple;
}

/// Runs only the counters of L. Leaves code behind, for the caller to roll
/// back.
Course Foresight::foresee(const Loop &L, const Arrival &Start) {
  const BasicBlock &Header = *L.getHeader(), *Latch = L.getLoopLatch();
  const auto *Exit = dyn_cast_or_null<BranchInst>(
      L.getExitingBlock() ? L.getExitingBlock()->getTerminator() : nullptr);
  if (!Latch || !Exit || !Exit->isConditional() ||
      Stack.Top->Code.Loops.getLoopFor(Exit->getParent()) != &L ||
      canBypass(L, *Exit->getParent()))
    return {};
  auto IsConstant = [&](Word Part) {
    return W.F.constant(Part.Ptr ? Pointers[Part.Ptr].Offset : Part.V)
               .has_value() &&
           (!Part.Ptr || Pointers[Part.Ptr].Indices.empty());
  };
  Branches.enter(Start);
  Course Ahead;
  std::vector<std::optional<Word>> Words(Start.Words.begin(),
                                         Start.Words.end());
  while (Ahead.size() < MostForeseenPasses && !Try.stopped()) {
    DenseMap<const Value *, bool> Known;
    size_t At = 0;
    for (const PHINode &Phi : Header.phis()) {
      const MutableArrayRef Own(&Words[At], widthsOf(Phi.getType()).size());
      At += Own.size();
      Known[&Phi] =
          all_of(Own, [&](auto Part) { return Part && IsConstant(*Part); });
      Datum &Bound = Stack.Top->Values[&Phi] = {};
      for (std::optional<Word> &Part : Own)
        Known[&Phi] ? Bound.push_back(*Part) : Part.reset();
    }
    Ahead.push_back(Words);
    if (!foreseeValue(*Exit->getCondition(), L, Known))
      break;
    const std::optional<uint32_t> Test =
        W.F.constant(Stack.limbsOf(Exit->getCondition())[0]);
    if (!Test)
      break;
    if (!L.contains(Exit->getSuccessor(!*Test)))
      return Ahead;
    Words.clear();
    for (const PHINode &Phi : Header.phis())
      if (const Value &Next = *Phi.getIncomingValueForBlock(Latch);
          foreseeValue(Next, L, Known))
        append_range(Words, Stack.valueOf(&Next));
      else
        Words.resize(Words.size() + widthsOf(Phi.getType()).size());
  }
  return {};
}

} // namespace maskpass

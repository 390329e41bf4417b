//===- Candidates.cpp - Which mask to use again ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Any share 1 of the block may serve as a mask. A recent one is likely
/// to be in a register. But it should be unrelated to the values that the
/// result will meet, its partners, or one of them needs a remask later:
///
///   $q = gate $p, $r, ?       the mask of $g would hide this product,
///   $h = shl $g, 2            but $g is a partner,
///   $s = and $q, $h           so an older mask is better

#include "BlockSearch.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::linear {

/// A word costs more than its load: at best the generator has it ready.
constexpr unsigned DrawCycles = 24, RemaskCycles = 2, ReloadCycles = 2;
/// Among so many reads and writes, a mask is probably still in its register.
constexpr size_t InRegisters = 16;

ValueId BlockSearch::draw() {
  ++Spent.Draws;
  Spent.Cycles += DrawCycles;
  return emit(Op::Draw, {});
}

BlockSearch::Values BlockSearch::partnersOf(ValueId Old) const {
  constexpr unsigned Depth = 3;
  constexpr size_t Enough = 6;
  Values Partners;
  auto Back = [&](auto &Self, ValueId V, unsigned Left) -> void {
    if (!F[V].isSecret() || V == Old)
      return;
    if (const ValueId Copy = R.Copies[V]; Copy != NoValue) {
      if (!Of.isPlain(Copy) && !is_contained(Partners, Copy))
        Partners.push_back(Copy);
    } else if (Left && !F.isProduct(V)) {
      for (ValueId Arg : F[V].Args)
        Self(Self, Arg, Left - 1);
    }
  };
  Values Reached = {Old};
  for (unsigned Step = 0; Step < Depth; ++Step)
    for (ValueId V : std::exchange(Reached, {}))
      for (ValueId Reader : R.Readers[V]) {
        if (Partners.size() >= Enough || R.Copies[Reader] != NoValue)
          continue;
        for (ValueId Arg : F[Reader].Args)
          if (Arg != V)
            Back(Back, Arg, Depth);
        if (!F.isProduct(Reader) && Reached.size() < Enough)
          Reached.push_back(Reader);
      }
  return Partners;
}

/// A sharing of zero that Suits once Base is added to it.
ValueId BlockSearch::chooseMask(const Form &Base, Test Suits,
                                ArrayRef<ValueId> Partners) {
  constexpr unsigned MaxTried = 48, MaxCompared = 8, RelatedPartner = 8;
  SmallVector<unsigned, 8> Ranks;
  for (ValueId Partner : Partners)
    Ranks.push_back(Span{&Of[Partner]}.rank());
  SmallDenseSet<uint64_t, 64> Tried;
  ValueId Best = NoValue;
  unsigned Least = ~0u, Compared = 0;
  size_t BestAge = 0;
  for (auto [Age, V] : enumerate(reverse(Recent))) {
    if (Tried.size() == MaxTried || Compared == MaxCompared ||
        Least <= Compared)
      break;
    if (!Tried.insert(Of[V].digestOfMask() >> 1).second)
      continue;
    const Form Word = Base ^ Of[V].maskTwice();
    if (!Suits(Word))
      continue;
    unsigned Cost = Compared++;
    if (Attempt)
      Cost += SplitMix64(Attempt)[Choices++] % RelatedPartner;
    Span Own{&Word};
    for (auto [Partner, Rank] : zip_equal(Partners, Ranks))
      Cost += RelatedPartner * (Own.gain(Of[Partner]) != Rank);
    if (Cost < Least)
      std::tie(Least, Best, BestAge) = std::tuple(Cost, V, Age);
  }
  if (Best == NoValue)
    return draw();
  Spent.Cycles += ReloadCycles * (BestAge > InRegisters);
  return emit(Op::MaskOf, Best);
}

ValueId BlockSearch::remaskBy(ValueId V, ValueId Zero) {
  ++Spent.Remasks;
  Spent.Cycles += RemaskCycles;
  return emit(Op::Xor, {V, Zero});
}

ValueId BlockSearch::remask(ValueId V, Test Suits, ArrayRef<ValueId> Partners) {
  return remaskBy(V, chooseMask(Of[V], Suits, Partners));
}

/// V under a mask whose lowest Bits bits are new to Masks, and are added to it.
/// After the latest masks come the oldest: what a block has lost of its input.
ValueId BlockSearch::remaskInto(WideSpan &Masks, ValueId V, unsigned Bits) {
  constexpr size_t FromEachEnd = MaxJointWords / 2;
  SmallDenseSet<uint64_t, 64> Tried;
  auto Suits = [&](ValueId Candidate) {
    if (!Tried.insert(Of[Candidate].digestOfMask() >> 1).second)
      return false;
    const Form Word = Of[V] ^ Of[Candidate].maskTwice();
    return isHarmless(Word) && Masks.addIfIndependent(Word, Bits);
  };
  const ArrayRef<ValueId> All = Recent;
  for (ValueId Candidate : reverse(All.take_back(FromEachEnd)))
    if (Suits(Candidate))
      return remaskBy(V, emit(Op::MaskOf, Candidate));
  for (ValueId Candidate : All.take_front(FromEachEnd))
    if (Suits(Candidate)) {
      Spent.Cycles += ReloadCycles;
      return remaskBy(V, emit(Op::MaskOf, Candidate));
    }
  const ValueId Fresh = draw(), Result = remaskBy(V, Fresh);
  Masks.addIfIndependent(Of[Result], Bits);
  // The rest of the word can serve the next narrow stores.
  for (unsigned By = Bits; By < WordBits; By += Bits) {
    Inst Amount;
    Amount.Imm = By;
    F.Values.push_back(Amount);
    Of.define(F.Values.size() - 1);
    emit(Op::RotR, {Fresh, ValueId(F.Values.size() - 1)});
  }
  return Result;
}

} // namespace maskpass::linear

//===- BlockSearch.cpp - One attempt at the masks of a block --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Copies a block in order, and mends each rule where it would break. A
/// product waits for the XOR that alone reads it, so that the other operand of
/// that can be the gate's target. One level of an adder, with $z at hand:
///
///   $1 = shl $g, 1              $1 = shl $g, 1
///   $2 = and $p, $1     -->     $2 = maskof $z
///   $3 = xor $g, $2             $3 = xor $g, $2        $g cannot hide $g << 1
///                               $4 = gate $p, $1, $3
///
/// A fresh word mends anything, so an attempt never fails.

#include "BlockSearch.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::linear {

BlockSearch::BlockSearch(Rewrite &R, BlockId Id, unsigned Attempt)
    : R(R), F(R.F), Of(R.Of), Id(Id), Attempt(Attempt), Out(F.Blocks[Id]) {}

ValueId BlockSearch::emit(Inst I) {
  const ValueId V = F.Values.size();
  I.Loc = Loc;
  F.Values.push_back(std::move(I));
  Of.define(V);
  Out.Insts.push_back(V);
  for (ValueId Each : concat<const ValueId>(F[V].Args, ArrayRef(V)))
    if (!Of.isPlain(Each))
      Recent.push_back(Each);
  return V;
}

ValueId BlockSearch::emit(Op Code, ArrayRef<ValueId> Args) {
  Inst I;
  I.Code = Code;
  I.Domain = SharingDomain::Boolean;
  I.Args.assign(Args.begin(), Args.end());
  return emit(std::move(I));
}

/// Whether it is a product, but for NOTs and public terms, that one XOR with a
/// secret will read.
bool BlockSearch::waitsForTarget(ValueId Old) const {
  auto SecretOperands = [&](ValueId V) {
    return count_if(F[V].Args, [&](ValueId Arg) { return F[Arg].isSecret(); });
  };
  const bool Continues =
      isOneOf<Op::Xor, Op::Not>(F[Old].Code) && SecretOperands(Old) == 1 &&
      any_of(F[Old].Args, [&](ValueId V) { return R.Copies[V] == NoValue; });
  if (!F.isProduct(Old) && !Continues)
    return false;
  while (R.Uses[Old] == 1 && R.Readers[Old].size() == 1) {
    Old = R.Readers[Old].front();
    if (!isOneOf<Op::Xor, Op::Not>(F[Old].Code))
      break;
    if (SecretOperands(Old) == 2)
      return true;
  }
  return false;
}

ValueId BlockSearch::copyOf(ValueId Old) {
  if (R.Copies[Old] == NoValue)
    R.Copies[Old] = addProduct(Old, NoValue, Old);
  return R.Copies[Old];
}

ValueId BlockSearch::plainCopyOf(ValueId Old) {
  const ValueId V = copyOf(Old);
  if (Of.isPlain(V))
    return V;
  if (!Refreshed.contains(Old))
    Refreshed[Old] = emit(Op::Refresh, V);
  return Refreshed[Old];
}

ValueId BlockSearch::latestCopyOf(ValueId Old) {
  const auto Found = Remasked.find(Old);
  return Found == Remasked.end() ? copyOf(Old) : Found->second;
}

/// Other blocks may count on a value being plain, or on the mask that it had.
void BlockSearch::noteRemasked(ValueId Old, ValueId New) {
  if (R.Home[Old] == Id && !Of.isPlain(R.Copies[Old]))
    R.Copies[Old] = New;
  else
    Remasked[Old] = New;
}

std::pair<ValueId, ValueId> BlockSearch::operandsOf(ValueId Product) {
  std::array<ValueId, 2> Old = {F[Product].Args[0], F[Product].Args[1]};
  // The second is the one to remask, which takes in a shift.
  auto Merit = [&](ValueId V) {
    return std::pair(Of.isPlain(latestCopyOf(V)), isShift(F[V].Code));
  };
  if (Merit(Old[0]) > Merit(Old[1]))
    std::swap(Old[0], Old[1]);
  std::array<ValueId, 2> New;
  Span Before;
  for (unsigned Side : {0, 1}) {
    auto Suits = [&](const Form &Word) {
      const Span Alone{&Word};
      return Alone.rank() && Alone.unmasked().isNothing() &&
             (!Side || Before.gain(Word) == Alone.rank());
    };
    New[Side] = latestCopyOf(Old[Side]);
    if (!Suits(Of[New[Side]])) {
      New[Side] = remask(New[Side], Suits, partnersOf(Old[Side]));
      noteRemasked(Old[Side], New[Side]);
    }
    Before.add(Of[New[Side]]);
  }
  return {New[0], New[1]};
}

/// OldTarget is NoValue for the product alone. Result is the old value that the
/// gate stands for.
ValueId BlockSearch::gate(ValueId Product, ValueId OldTarget, ValueId Result) {
  if (OldTarget != NoValue)
    copyOf(OldTarget);
  Loc = F[Product].Loc;
  const unsigned Drawn = Spent.Draws;
  const auto [A, B] = operandsOf(Product);
  Span Operands{&Of[A], &Of[B]};
  auto Hides = [&](const Form &Word) {
    return Operands.gain(Word) == WordBits;
  };
  const bool Stirs = R.StartsRound[Product] && Spent.Draws == Drawn;
  ValueId Target = NoValue;
  if (OldTarget == NoValue) {
    Target = Stirs ? draw() : chooseMask({}, Hides, partnersOf(Result));
  } else {
    Target = latestCopyOf(OldTarget);
    const bool WasPlain = Of.isPlain(Target);
    if (Stirs)
      Target = remaskBy(Target, draw());
    else if (!Hides(Of[Target]))
      Target = remask(Target, Hides, partnersOf(Result));
    if (WasPlain)
      noteRemasked(OldTarget, Target);
  }
  ++Spent.Gates;
  return emit(Op::Gate, {A, B, Target});
}

/// The NOTs and public terms of the waiting product come after its gate.
ValueId BlockSearch::addProduct(ValueId Waiting, ValueId OldTarget,
                                ValueId Result) {
  if (F.isProduct(Waiting))
    return gate(Waiting, OldTarget, Result);
  Inst I = F[Waiting];
  for (ValueId &Arg : I.Args)
    Arg = F[Arg].isSecret() ? addProduct(Arg, OldTarget, Result) : copyOf(Arg);
  return emit(std::move(I));
}

ValueId BlockSearch::rewriteXor(ValueId Old) {
  const std::array<ValueId, 2> Args = {F[Old].Args[0], F[Old].Args[1]};
  for (unsigned Side : {1, 0})
    if (R.Copies[Args[Side]] == NoValue)
      return addProduct(Args[Side], Args[!Side], Old);
  const ValueId B = copyOf(Args[1]);
  ValueId A = copyOf(Args[0]);
  if (!isHarmless(Of[A] ^ Of[B]))
    A = remask(
        A,
        [&](const Form &Word) {
          return isHarmless(Word) && isHarmless(Word ^ Of[B]);
        },
        partnersOf(Old));
  return emit(Op::Xor, {A, B});
}

ValueId BlockSearch::rewriteStore(ValueId Old) {
  Inst I = F[Old];
  const ValueId Stored = I.Args[0];
  for (ValueId &Arg : I.Args)
    Arg = copyOf(Arg);
  const bool IsFresh = F[Stored].Code == Op::Refresh && R.Uses[Stored] == 1 &&
                       R.Home[Stored] == Id;
  const unsigned Bits = 8 * I.Mem.Bytes;
  if (!I.Mem.Output || IsFresh)
    I.Args[0] = plainCopyOf(Stored);
  else if (!Of.isFinalStore(Old))
    I.Args[0] = emit(Op::Refresh, I.Args[0]);
  else if (!Outputs.addIfIndependent(Of[I.Args[0]], Bits))
    I.Args[0] = remaskInto(Outputs, I.Args[0], Bits);
  return emit(std::move(I));
}

ValueId BlockSearch::rewrite(ValueId Old) {
  Inst I = F[Old];
  Loc = I.Loc;
  if (F.isProduct(Old))
    return gate(Old, NoValue, Old);
  if (I.Code == Op::Xor && I.isSecret())
    return rewriteXor(Old);
  if (storesSecret(F, I))
    return rewriteStore(Old);
  const bool NeedsPlain = isUnknownMap(F, I);
  for (ValueId &Arg : I.Args)
    Arg = NeedsPlain ? plainCopyOf(Arg) : copyOf(Arg);
  return emit(std::move(I));
}

void BlockSearch::rewriteEdge(Edge &E) {
  WideSpan Masks;
  if (Of.jointWords(E.To))
    for (ValueId V : Of.liveInto(E.To))
      Masks.add(Of[copyOf(V)]);
  SmallVector<std::pair<ValueId, ValueId *>> Lacking;
  for (auto [Arg, Param] : zip_equal(E.Args, F.Blocks[E.To].Params)) {
    const ValueId Old = Arg;
    Loc = F[Old].Loc;
    Arg = Of.isPlain(Param) ? plainCopyOf(Old) : latestCopyOf(Old);
    if (!Of.isPlain(Param) && !Masks.addIfIndependent(Of[Arg]))
      Lacking.emplace_back(Old, &Arg);
  }
  for (auto [Old, Arg] : Lacking) {
    Loc = F[Old].Loc;
    *Arg = remaskInto(Masks, *Arg, WordBits);
    // The way out of a loop gains too, unless a join has seen the old mask.
    if (none_of(Out.Edges, [&, Old = Old](const Edge &Any) {
          return Of.jointWords(Any.To) &&
                 is_contained(Of.liveInto(Any.To), Old);
        }))
      noteRemasked(Old, *Arg);
  }
}

Block BlockSearch::run() {
  const std::vector<ValueId> Insts = std::exchange(Out.Insts, {});
  for (ValueId V : Insts)
    R.Copies[V] = NoValue;
  for (ValueId V : Of.liveInto(Id))
    Recent.push_back(R.Copies[V]);
  for (ValueId Param : Out.Params) {
    R.Copies[Param] = Param;
    if (!Of.isPlain(Param))
      Recent.push_back(Param);
  }
  for (ValueId V : Insts)
    if (!waitsForTarget(V))
      R.Copies[V] = rewrite(V);
  for (Edge &E : Out.Edges)
    rewriteEdge(E);
  if (Out.Value != NoValue)
    Out.Value = copyOf(Out.Value);
  return Out;
}

} // namespace maskpass::linear

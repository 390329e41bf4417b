//===- Words.cpp - Which words under linear masks may meet ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Follows the forms through the shared level. For c ^= a & b:
///
///   t1 = a0 & b1     s1 = c0 ^ t1      t1 may meet s1, s2, a0 and b1
///   t2 = a0 & b0     s2 = s1 ^ t2      but not t2, which brings in b0
///   t3 = a1 & b0     s3 = s2 ^ t3      s2 may meet s1, s3 and any product
///   t4 = a1 & b1     c0' = s3 ^ t4     but not c0, c0' or c1
///
/// A word that fits none of these patterns may meet nothing.

#include "maskpass/Linear/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "codegen"

STATISTIC(NumPairs, "Pairs of words that were judged by their ranks");

using namespace llvm;

namespace maskpass::linear {

static Form::Part plainPart(const Inst &I) {
  return I.Shows.Index ? Form::PlainOne : Form::PlainZero;
}

Words::Words(const Function &F)
    : Forms(F.Values.size() + 2), Nodes(Forms.size()) {
  setForm(anyPlainZero(), New.fresh({Form::PlainZero}));
  Nodes[anyMask()].What = Node::SomeMask;
  Nodes[anyMask()].OnlyMasks = true;
  for (auto [V, I] : enumerate(F.Values))
    if (I.Shows.What == Exposure::Public)
      setForm(V, {});
  std::vector<const Edge *> FirstInto(F.Blocks.size());
  for (auto [Id, B] : enumerate(F.Blocks)) {
    if (FirstInto[Id])
      for (auto [Param, Arg] : zip_equal(B.Params, FirstInto[Id]->Args))
        enter(F, Param, Arg);
    for (ValueId V : B.Insts)
      if (F[V].Shows.What != Exposure::Public && F[V].Code != Op::Store)
        define(F, V);
    for (const Edge &E : B.Edges)
      if (!FirstInto[E.To])
        FirstInto[E.To] = &E;
  }
}

void Words::setForm(ValueId V, Form Is) {
  Nodes[V].What = Node::Affine;
  Nodes[V].OnlyMasks = !Is.has(Form::Secret) && !Is.has(Form::PlainZero);
  Nodes[V].Atoms = {V};
  Forms[V] = std::move(Is);
}

/// The masks on any edge are as independent as new variables would be. Those of
/// the first edge also tie a share 0 to its share 1, even if that is no
/// parameter because the loop never changes it.
void Words::enter(const Function &F, ValueId Param, ValueId FirstArgument) {
  const Exposure &Shows = F[Param].Shows;
  if (Shows.What == Exposure::Share)
    return setForm(Param, New.fresh({plainPart(F[Param])}));
  if (Shows.What != Exposure::Ranked ||
      Nodes[FirstArgument].What != Node::Affine)
    return;
  Form Mask = Forms[FirstArgument].onlyDrawn();
  setForm(Param, Shows.Index ? Mask : Mask ^ New.fresh({Form::Secret}));
}

void Words::definePlain(const Function &F, ValueId V) {
  const Inst &I = F[V];
  auto IsPlain = [&](ValueId Arg) {
    return is_contained({Exposure::Public, Exposure::Share}, F[Arg].Shows.What);
  };
  if (all_of(I.Args, IsPlain))
    if (std::optional<Form> Known = linearForm(F, I, Forms))
      return setForm(V, std::move(*Known));
  setForm(V, New.fresh({plainPart(I)},
                       I.Code == Op::Load ? 8 * I.Mem.Bytes : WordBits));
  // The word of a refresh is the sum of the old and the new share 1.
  if (I.Code == Op::Xor && I.Shows.Index)
    for (unsigned Side : {0, 1})
      if (F[I.Args[Side]].Shows.What == Exposure::Random &&
          Nodes[I.Args[!Side]].What == Node::Affine)
        setForm(I.Args[Side], Forms[V] ^ Forms[I.Args[!Side]]);
}

void Words::defineProduct(const Inst &I, Node &Own) const {
  const Node &A = Nodes[I.Args[0]], &B = Nodes[I.Args[1]];
  if (A.What != Node::Affine || B.What != Node::Affine)
    return;
  Own = A;
  Own.OnlyMasks &= B.OnlyMasks;
  Own.Atoms.append(B.Atoms);
  Own.Previous = NoValue;
}

void Words::defineSum(const Function &F, ValueId V, ValueId Before,
                      ValueId Product) {
  const Node &Sum = Nodes[Before];
  if (Nodes[Product].What != Node::Affine ||
      (Sum.What != Node::Affine && Sum.What != Node::PartialSum))
    return;
  const bool IsFirst = Sum.What == Node::Affine;
  const ValueId Target = IsFirst ? Before : Sum.Target;
  Node &Own = Nodes[V];
  Own.Previous = Before;
  if (F[V].Shows.Part == Exposure::Whole)
    return setForm(V, Forms[Target] ^ New.fresh({Form::Secret}));
  Own.What = Node::PartialSum;
  Own.Target = Target;
  if (!IsFirst)
    Own.Atoms = Sum.Atoms;
  // Both shares of an operand have the same mask, and only masks matter here.
  for (ValueId Atom : Nodes[Product].Atoms)
    if (none_of(Own.Atoms, [&](ValueId Known) {
          return Forms[Known].digestOfMask() == Forms[Atom].digestOfMask();
        }))
      Own.Atoms.push_back(Atom);
}

void Words::define(const Function &F, ValueId V) {
  const Inst &I = F[V];
  auto IsProduct = [&](ValueId Of) {
    return F[Of].Shows.What == Exposure::Ranked &&
           F[Of].Shows.Part == Exposure::Cross;
  };
  if (I.Shows.What == Exposure::Share)
    return definePlain(F, V);
  if (I.Shows.What == Exposure::Random)
    Nodes[V] = Nodes[anyMask()];
  if (I.Shows.What != Exposure::Ranked)
    return;
  if (I.Code == Op::Random)
    return setForm(V, New.fresh({Form::Drawn}));
  if (IsProduct(V))
    return I.Code == Op::And ? defineProduct(I, Nodes[V]) : void();
  if (I.Code == Op::Xor && IsProduct(I.Args[1]) && !IsProduct(I.Args[0]))
    return defineSum(F, V, I.Args[0], I.Args[1]);
  if (all_of(I.Args, [&](ValueId Arg) {
        return Nodes[Arg].What == Node::Affine && !IsProduct(Arg);
      }))
    if (std::optional<Form> Known = linearForm(F, I, Forms))
      setForm(V, std::move(*Known));
}

bool Words::dropsOut(const Node &Sum, const Node &Other) const {
  if (Sum.What != Node::PartialSum)
    return false;
  Span Rest;
  for (ValueId Atom : concat<const ValueId>(Sum.Atoms, Other.Atoms))
    Rest.add(Forms[Atom]);
  if (Other.Target != NoValue)
    Rest.add(Forms[Other.Target]);
  return Rest.add(Forms[Sum.Target]) == WordBits;
}

bool Words::judge(const Node &A, const Node &B) const {
  ++NumPairs;
  if (A.What == Node::PartialSum || B.What == Node::PartialSum)
    return dropsOut(A, B) || dropsOut(B, A);
  Span Both;
  for (ValueId Atom : concat<const ValueId>(A.Atoms, B.Atoms))
    Both.add(Forms[Atom]);
  return Both.unmasked().isHarmless();
}

bool Words::mayMeet(ValueId A, ValueId B) {
  const Node &X = Nodes[A], &Y = Nodes[B];
  if ((X.OnlyMasks && Y.OnlyMasks) || A == B || X.Previous == B ||
      Y.Previous == A)
    return true;
  if (X.What < Node::Affine || Y.What < Node::Affine)
    return false;
  auto [Known, IsNew] = Answers.try_emplace(std::minmax(A, B));
  if (IsNew)
    Known->second = judge(X, Y);
  return Known->second;
}

} // namespace maskpass::linear

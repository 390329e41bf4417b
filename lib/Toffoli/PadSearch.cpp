//===- PadSearch.cpp - Which products of a block have a pad ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Linear operations run as early as they can, which keeps the span of
/// the live masks smallest. Then a gadget is chosen, in place if any can be.
/// For chi on three words with uniform masks, x_i ^= ~x_i+1 & x_i+2:
///
///   x0' = x0 ^ ~x1 & x2      x0 dies, as its other readers can take x0': the
///                            two differ only where x1 is clear and x2 is set
///   x1' = x1 ^ ~x2 & x0'     likewise
///   x2' = x2 ^ ~x0' & x1'    x2 has no other reader left
///
/// On five words one product has no such pad. It is added to a sharing of zero
/// first, and when it dies it gives its mask to the next row.

#include "PadSearch.h"
#include "MaskSpace.h"
#include "maskpass/Schemes/GadgetUses.h"

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <set>

using namespace llvm;

namespace maskpass {

Literal literalOf(const Function &F, ValueId V) {
  Literal L = {V, false};
  while (F[L.Base].Code == Op::Not)
    L = {F[L.Base].Args[0], !L.Negated};
  return L;
}

unsigned Findings::count(Decision::Kind How) const {
  return count_if(Decisions, [&](const Decision &D) { return D.How == How; });
}

namespace {

constexpr size_t MaxLive = 160, MaxTried = 64, MaxSpare = 16, MaxDead = 96;

class PadSearch {
public:
  PadSearch(const Function &F, const Block &B, const BitVector &Escaping,
            const Invariant &Assumed);
  Findings run(const Edge *Back);

private:
  struct State {
    /// For an instruction: its place, and its secret operands' bases.
    unsigned Position = 0;
    SmallVector<Literal, 2> Operands;
    unsigned Missing = 0;
    /// The instructions still to read it, once for each operand.
    SmallVector<ValueId, 2> Readers;
    bool Escapes = false;
  };

  void finish(ValueId V);
  void defineLinear(ValueId V);
  void runLinear();
  std::vector<ValueId> candidates() const;
  bool factorsAreIndependent(ValueId Product) const;
  bool canReplace(ValueId Reader, ValueId Target, ValueId Product) const;
  bool usePad(ValueId Pad);
  bool tryInPlace(ValueId Product, Decision &D);
  void replaceReads(ValueId Target, Literal Updated, ValueId Sum);
  void choosePad(ValueId Product, Decision &D);
  void decide();
  void closeLoop(const Edge &Back);

  const Function &F;
  const Block &B;
  const Invariant &Assumed;
  std::map<ValueId, State> States;
  MaskSpace Masks;
  /// Known is what has left our sight, into memory or an unknown function.
  std::vector<ValueId> Live, Spare, Dead, Known, ReadyLinear;
  std::set<std::pair<unsigned, ValueId>> ReadyGadgets;
  uint32_t Time = 0;
  Findings Found;
};

PadSearch::PadSearch(const Function &F, const Block &B,
                     const BitVector &Escaping, const Invariant &Assumed)
    : F(F), B(B), Assumed(Assumed) {
  for (auto [Position, V] : enumerate(B.Insts)) {
    if (Escaping[V] && F[V].isSecret())
      States[literalOf(F, V).Base].Escapes = true;
    if (F[V].Code == Op::Not || !(isSharewise(F, V) || gadgetFor(F, V)))
      continue;
    State &S = States[V];
    S.Position = Position + 1;
    for (ValueId Arg : F[V].Args) {
      if (!F[Arg].isSecret())
        continue;
      State &Operand = States[S.Operands.emplace_back(literalOf(F, Arg)).Base];
      Operand.Readers.push_back(V);
      S.Missing += Operand.Position != 0;
    }
    if (!S.Missing && gadgetFor(F, V))
      ReadyGadgets.emplace(S.Position, V);
    else if (!S.Missing)
      ReadyLinear.push_back(V);
  }
  for (ValueId Param : Assumed.Uniform) {
    States[Param].Escapes |= Escaping[Param];
    Masks.defineFresh(Param);
    Found.Ages[Param] = {};
    Live.push_back(Param);
  }
}

/// V's operands have been read, and V has its mask.
void PadSearch::finish(ValueId V) {
  State &S = States[V];
  ReadyGadgets.erase({S.Position, V});
  for (Literal Operand : S.Operands) {
    auto &Readers = States[Operand.Base].Readers;
    Readers.erase(find(Readers, V));
  }
  for (ValueId Reader : S.Readers) {
    State &Next = States[Reader];
    if (--Next.Missing)
      continue;
    if (gadgetFor(F, Reader))
      ReadyGadgets.emplace(Next.Position, Reader);
    else
      ReadyLinear.push_back(Reader);
  }
  // A load has no mask that counts, and needs no following.
  if (F[V].isSecret() && !S.Operands.empty()) {
    Found.Ages[V] = {0, Time};
    Live.push_back(V);
  }
}

void PadSearch::defineLinear(ValueId V) {
  const auto Bases = to_vector(
      map_range(States[V].Operands, [](Literal L) { return L.Base; }));
  if (!Bases.empty() && !Masks.defineLinear(F, V, Bases))
    append_range(Known, Bases);
}

void PadSearch::runLinear() {
  while (!ReadyLinear.empty()) {
    const ValueId V = ReadyLinear.back();
    ReadyLinear.pop_back();
    defineLinear(V);
    finish(V);
  }
  erase_if(Live, [&](ValueId V) {
    const bool Died = States[V].Readers.empty() && !States[V].Escapes;
    if (Died)
      Dead.push_back(V);
    return Died;
  });
  // What is no longer followed counts as having expired.
  const size_t Excess = Dead.size() - std::min(Dead.size(), MaxDead);
  for (ValueId V : ArrayRef(Dead).take_front(Excess))
    Found.Ages[V].Last = Time;
  Dead.erase(Dead.begin(), Dead.begin() + Excess);
  Masks.rebase(std::exchange(Known, {}),
               to_vector(concat<ValueId>(Live, Spare, Dead)));
}

/// Ready products: first those beside the last one, as in one row of chi.
std::vector<ValueId> PadSearch::candidates() const {
  std::vector<ValueId> Near, Far;
  for (auto [Position, V] : ReadyGadgets) {
    if (Near.size() + Far.size() == MaxTried)
      break;
    auto IsNew = [&](Literal L) {
      return Time && Found.Ages.lookup(L.Base).First == Time;
    };
    if (F.isProduct(V))
      (any_of(States.at(V).Operands, IsNew) ? Near : Far).push_back(V);
  }
  append_range(Near, Far);
  return Near;
}

bool PadSearch::factorsAreIndependent(ValueId Product) const {
  MaskSpace::Span Both(Masks);
  return all_of(States.at(Product).Operands,
                [&](Literal L) { return Both.addUniform(L.Base); });
}

/// Target ^ Product does as well as Target in a product with the complement of
/// one of Product's factors.
bool PadSearch::canReplace(ValueId Reader, ValueId Target,
                           ValueId Product) const {
  if (!F.isProduct(Reader))
    return false;
  const ArrayRef<Literal> Factors = States.at(Reader).Operands;
  const Literal Other = Factors[Factors[0].Base == Target];
  return Other.Base != Target &&
         is_contained(States.at(Product).Operands, ~Other);
}

/// Uses Pad up, if it is independent of all other live words.
bool PadSearch::usePad(ValueId Pad) {
  MaskSpace::Span Without(Masks);
  for (ValueId V : Live)
    if (V != Pad)
      Without.add(V);
  MaskSpace::Span With = Without;
  if (!With.addUniform(Pad))
    return false;
  auto Reveals = [&](ValueId V, bool Keep) {
    const unsigned Alone = Without.add(V), Beside = With.add(V);
    if (Alone != Beside || !Keep) {
      Without.shrink(Alone);
      With.shrink(Beside);
    }
    return Alone != Beside;
  };
  erase_if(Spare, [&](ValueId V) { return Reveals(V, true); });
  erase_if(Dead, [&](ValueId V) {
    const bool Expires = Reveals(V, false);
    if (Expires)
      Found.Ages[V].Last = Time;
    return Expires;
  });
  erase(Live, Pad);
  Found.Ages[Pad].Last = Time++;
  return true;
}

void PadSearch::replaceReads(ValueId Target, Literal Updated, ValueId Sum) {
  for (ValueId Reader : std::exchange(States[Target].Readers, {Sum})) {
    if (Reader == Sum)
      continue;
    State &S = States[Reader];
    Literal &Factor = S.Operands[S.Operands[1].Base == Target];
    Factor = Factor.Negated ? ~Updated : Updated;
    ReadyGadgets.erase({S.Position, Reader});
    ++S.Missing;
    States[Sum].Readers.push_back(Reader);
  }
}

bool PadSearch::tryInPlace(ValueId Product, Decision &D) {
  const State &S = States[Product];
  if (S.Escapes || S.Readers.size() != 1)
    return false;
  const ValueId Sum = S.Readers[0];
  const ArrayRef<Literal> Terms = States[Sum].Operands;
  if (F[Sum].Code != Op::Xor || Terms.size() != 2 || States[Sum].Missing != 1)
    return false;
  Literal Target = Terms[Terms[0].Base == Product];
  Target.Negated = Terms[0].Negated != Terms[1].Negated;
  const State &Old = States[Target.Base];
  auto LetsItDie = [&](ValueId Reader) {
    return Reader == Sum || canReplace(Reader, Target.Base, Product);
  };
  if (Old.Escapes || !all_of(Old.Readers, LetsItDie) ||
      !factorsAreIndependent(Product) || !usePad(Target.Base))
    return false;
  replaceReads(Target.Base, {Sum, Target.Negated}, Sum);
  D.How = Decision::InPlace;
  D.Target = Target;
  D.Sum = Sum;
  return true;
}

void PadSearch::choosePad(ValueId Product, Decision &D) {
  if (!factorsAreIndependent(Product))
    return;
  for (ValueId Source : std::vector(Spare)) {
    if (is_contained(Live, Source) || !usePad(Source))
      continue;
    D.How = Decision::Recycled;
    D.Source = Source;
    return;
  }
  if (Found.count(Decision::Carried) < Assumed.Carried) {
    D.How = Decision::Carried;
    ++Time;
  }
}

void PadSearch::decide() {
  Decision D;
  D.Time = Time;
  D.Gadget = ReadyGadgets.begin()->second;
  if (F.isProduct(D.Gadget)) {
    const std::vector<ValueId> Tried = candidates();
    const auto Chosen =
        find_if(Tried, [&](ValueId V) { return tryInPlace(V, D); });
    if (Chosen != Tried.end())
      D.Gadget = *Chosen;
    else
      choosePad(D.Gadget, D);
    copy(States[D.Gadget].Operands, D.Factors.begin());
  }
  Masks.defineFresh(D.Gadget);
  if (D.How != Decision::InPlace && F.isProduct(D.Gadget))
    Spare.push_back(D.Gadget);
  if (Spare.size() > MaxSpare)
    Spare.erase(Spare.begin());
  finish(D.Gadget);
  Found.Decisions.push_back(D);
}

void PadSearch::closeLoop(const Edge &Back) {
  MaskSpace::Span Passed(Masks);
  auto BaseOf = [&](ValueId Arg) { return literalOf(F, Arg).Base; };
  for (auto [Param, Arg] : zip_equal(B.Params, Back.Args))
    if (!is_contained(Assumed.Uniform, Param))
      Passed.add(BaseOf(Arg));
  for (auto [Param, Arg] : zip_equal(B.Params, Back.Args))
    if (is_contained(Assumed.Uniform, Param) && Passed.addUniform(BaseOf(Arg)))
      Found.Next.Uniform.push_back(Param);
  for (ValueId Source : reverse(Spare))
    if (Found.Spare.size() < Found.count(Decision::Carried) &&
        Passed.addUniform(Source))
      Found.Spare.push_back(Source);
  Found.Next.Carried = Found.Spare.size();
}

Findings PadSearch::run(const Edge *Back) {
  for (runLinear(); !ReadyGadgets.empty(); runLinear()) {
    if (Live.size() > MaxLive)
      return Findings();
    decide();
  }
  if (Back)
    closeLoop(*Back);
  return std::move(Found);
}

} // namespace

Findings searchBlock(const Function &F, const Block &B, const Edge *Back,
                     const BitVector &Escaping, const Invariant &Assumed) {
  return PadSearch(F, B, Escaping, Assumed).run(Back);
}

} // namespace maskpass

//===- Check.cpp - The exact check of a gadget's claims -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file For fixed inputs each wire is affine in the randoms. The distribution
/// of some probes is then given by their sums: each sum is either uniform or a
/// constant. The probes need an input share if flipping it, somewhere, changes
/// that for some sum. An attack is thus a plain question of satisfiability.
/// For the probes
///
///   p = r ^ a0&b1,   q = (r ^ a0&b1) ^ a1&b0
///
/// p and q alone are uniform, and p ^ q is the constant a1&b0. So the two need
/// a1 and b0, one share of each operand, and are no attack.

#include "maskpass/Gadgets/Check.h"
#include "OtherChecks.h"
#include "Polynomial.h"
#include "maskpass/Gadgets/Bilinear.h"
#include "maskpass/Schemes/Scheme.h"
#include "maskpass/Solver/Solver.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

using namespace llvm;

namespace maskpass {
namespace {

constexpr uint64_t StepLimit = 2'000'000'000;

/// The coefficient of each random, then the constant term.
using Affine = std::vector<Formula>;

class AttackSearch {
public:
  explicit AttackSearch(const Gadget &G);
  GadgetVerdict run(Property Claim);

private:
  Affine sumOf(ArrayRef<Formula> Chosen, ArrayRef<Formula> Inputs);
  std::vector<Formula> someOf(ArrayRef<Formula> Wires);
  std::vector<Formula> someInputs();
  Formula isConstant(const Affine &Sum) {
    return Z.negate(Z.anyOf(ArrayRef(Sum).drop_back()));
  }
  Formula flipMatters(ArrayRef<Formula> Seen, ArrayRef<WireId> Flipped);
  std::vector<Formula> needsOf(ArrayRef<Formula> Seen);
  Formula exceeds(ArrayRef<Formula> Needed, unsigned Allowed);
  Formula notFreeWith(unsigned Outputs);
  Formula needsTooMuch(Property Claim, unsigned Allowed);
  Formula needsTooMuchGivenOutput(unsigned Allowed);
  GadgetVerdict attack();

  const Gadget &G;
  Solver Z{StepLimit};
  std::vector<Formula> Probed, Internal, Needs;
};

AttackSearch::AttackSearch(const Gadget &G) : G(G) {
  for (WireId W = 0; W < G.Wires.size(); ++W) {
    Probed.push_back(Z.variable());
    if (!is_contained(G.Outputs, W))
      Internal.push_back(Probed.back());
  }
  Z.require(Z.atMost(Probed, G.Shares - 1));
}

Affine AttackSearch::sumOf(ArrayRef<Formula> Chosen, ArrayRef<Formula> Inputs) {
  const Affine Zero(G.Randoms + 1, Solver::constant(false));
  std::vector<Affine> Values;
  std::vector<std::vector<Formula>> Terms(Zero.size());
  for (auto [Id, W] : enumerate(G.Wires)) {
    Affine V = W.Code == Wire::Not ? Values[W.A] : Zero;
    if (W.Code == Wire::Input)
      V.back() = Inputs[Id];
    else if (W.Code == Wire::Random)
      V[W.A] = Solver::constant(true);
    else if (W.Code == Wire::Not)
      V.back() = Z.negate(V.back());
    for (size_t I = 0; I < V.size(); ++I) {
      if (W.Code == Wire::Xor)
        V[I] = Z.differ(Values[W.A][I], Values[W.B][I]);
      else if (W.Code == Wire::And) // One factor has no randoms.
        V[I] = Z.either(Z.both(Values[W.A][I], Values[W.B].back()),
                        Z.both(Values[W.A].back(), Values[W.B][I]));
      Terms[I].push_back(Z.both(Chosen[Id], V[I]));
    }
    Values.push_back(std::move(V));
  }
  Affine Sum;
  for (const std::vector<Formula> &Column : Terms)
    Sum.push_back(Z.parity(Column));
  return Sum;
}

std::vector<Formula> AttackSearch::someOf(ArrayRef<Formula> Wires) {
  std::vector<Formula> Chosen;
  for (Formula Allowed : Wires)
    Chosen.push_back(Z.both(Allowed, Z.variable()));
  return Chosen;
}

std::vector<Formula> AttackSearch::someInputs() {
  return someOf(std::vector(G.Operands * G.Shares, Solver::constant(true)));
}

/// Satisfiable only if the wires seen tell the flipped inputs from the others.
Formula AttackSearch::flipMatters(ArrayRef<Formula> Seen,
                                  ArrayRef<WireId> Flipped) {
  const std::vector<Formula> Chosen = someOf(Seen);
  std::vector<Formula> Inputs = someInputs();
  const Affine Before = sumOf(Chosen, Inputs);
  for (WireId W : Flipped)
    Inputs[W] = Z.negate(Inputs[W]);
  const Affine After = sumOf(Chosen, Inputs);
  // By symmetry, let the sum be a constant before the flip.
  return Z.both(isConstant(Before),
                Z.either(Z.negate(isConstant(After)),
                         Z.differ(Before.back(), After.back())));
}

std::vector<Formula> AttackSearch::needsOf(ArrayRef<Formula> Seen) {
  std::vector<Formula> Needed(G.Operands * G.Shares);
  for (WireId W = 0; W < Needed.size(); ++W)
    Needed[W] = flipMatters(Seen, W);
  return Needed;
}

Formula AttackSearch::exceeds(ArrayRef<Formula> Needed, unsigned Allowed) {
  std::vector<Formula> Each(G.Operands);
  for (unsigned Operand = 0; Operand < G.Operands; ++Operand)
    Each[Operand] =
        Z.atLeast(Needed.slice(G.input(Operand, 0), G.Shares), Allowed + 1);
  return Z.anyOf(Each);
}

/// With this set of output shares, the probes need too much, or fix the sum of
/// some but not all of the other output shares.
Formula AttackSearch::notFreeWith(unsigned Outputs) {
  std::vector<Formula> Seen = Probed, WithAll = Probed;
  for (auto [Index, W] : enumerate(G.Outputs)) {
    Seen[W] = Solver::constant(Outputs >> Index & 1);
    WithAll[W] = Solver::constant(true);
  }
  const std::vector<Formula> Chosen = someOf(WithAll);
  std::vector<Formula> Others;
  for (auto [Index, W] : enumerate(G.Outputs))
    if (!(Outputs >> Index & 1))
      Others.push_back(Chosen[W]);
  const Formula Fixed = isConstant(sumOf(Chosen, someInputs()));
  return Z.either(Z.allOf({Fixed, Z.anyOf(Others), Z.negate(Z.allOf(Others))}),
                  exceeds(needsOf(Seen), popcount(Outputs)));
}

/// Whichever shares are allowed, two others can be flipped to some effect.
Formula AttackSearch::needsTooMuchGivenOutput(unsigned Allowed) {
  std::vector<std::pair<unsigned, Formula>> Pairs;
  for (WireId I = 0; I < G.Shares; ++I)
    for (WireId J = 0; J < I; ++J)
      Pairs.emplace_back(1u << I | 1u << J, flipMatters(Probed, {I, J}));
  std::vector<Formula> EachSet;
  for (unsigned Set = 0; Set < 1u << G.Shares; ++Set) {
    if (unsigned(popcount(Set)) != Allowed)
      continue;
    std::vector<Formula> Outside;
    for (auto [Pair, Matters] : Pairs)
      if (!(Pair & Set))
        Outside.push_back(Matters);
    EachSet.push_back(Z.anyOf(Outside));
  }
  return Z.allOf(EachSet);
}

Formula AttackSearch::needsTooMuch(Property Claim, unsigned Allowed) {
  if (G.PublicOutput)
    return needsTooMuchGivenOutput(Allowed);
  std::vector<Formula> Each;
  if (Claim == Property::FreeSni && Allowed + 1 < G.Shares) {
    for (WireId W : G.Outputs)
      Each.push_back(Z.negate(Probed[W]));
    for (unsigned Outputs = 0; Outputs < 1u << G.Shares; ++Outputs)
      if (unsigned(popcount(Outputs)) == Allowed)
        Each.push_back(notFreeWith(Outputs));
    return Z.allOf(Each);
  }
  if (Needs.empty())
    Needs = needsOf(Probed);
  if (Claim != Property::Pini)
    return exceeds(Needs, Allowed);
  for (unsigned Share = 0; Share < G.Shares; ++Share) {
    std::vector<Formula> OfOperands;
    OfOperands.reserve(G.Operands);
    for (unsigned Operand = 0; Operand < G.Operands; ++Operand)
      OfOperands.push_back(Needs[G.input(Operand, Share)]);
    Each.push_back(
        Z.both(Z.anyOf(OfOperands), Z.negate(Probed[G.Outputs[Share]])));
  }
  return Z.atLeast(Each, Allowed + 1);
}

GadgetVerdict AttackSearch::attack() {
  GadgetVerdict Found;
  Found.What = GadgetVerdict::Fails;
  for (WireId W = 0; W < Probed.size(); ++W) {
    if (Z.value(Probed[W]))
      Found.Probes.push_back(W);
    if (W < Needs.size() && Z.value(Needs[W]))
      Found.Needed.push_back(W);
  }
  return Found;
}

GadgetVerdict AttackSearch::run(Property Claim) {
  for (unsigned Allowed = 0; Allowed < G.Shares; ++Allowed) {
    Z.push();
    Z.require(Z.atMost(Claim == Property::Ni ? Probed : Internal, Allowed));
    Z.require(needsTooMuch(Claim, Allowed));
    const Answer Exists = Z.check();
    if (Exists != Answer::Unsat)
      return Exists == Answer::Sat ? attack() : GadgetVerdict();
    Z.pop();
  }
  return {GadgetVerdict::Holds, {}, {}};
}

bool multipliesRandoms(const Gadget &G) {
  std::vector<bool> Random;
  for (const Wire &W : G.Wires) {
    if (W.Code == Wire::And && Random[W.A] && Random[W.B])
      return true;
    Random.push_back(W.Code == Wire::Random ||
                     (W.arity() >= 1 && Random[W.A]) ||
                     (W.arity() == 2 && Random[W.B]));
  }
  return false;
}

/// Gives G uniform sharings, of zero for a fourth operand, and counts out each
/// pair of wires. Masks then meet in products, which the solver cannot take.
GadgetVerdict checkByCounting(const Gadget &G) {
  constexpr unsigned Secrets = 3;
  if (G.Shares > 3)
    return {};
  Gadget Whole("", 1, Secrets);
  std::vector<WireId> Wires;
  for (unsigned Operand = 0; Operand < G.Operands; ++Operand) {
    WireId Sum = Wires.emplace_back(Whole.random());
    if (G.Shares == 3)
      Sum = Whole.bitXor(Sum, Wires.emplace_back(Whole.random()));
    Wires.push_back(Operand < Secrets ? Whole.bitXor(Sum, Operand) : Sum);
  }
  const WireId First = Whole.Wires.size();
  Whole.instantiate(G, Wires);
  append_range(Wires, seq<WireId>(First, Whole.Wires.size()));
  const std::vector<Polynomial> All = polynomialsOf(Whole);
  for (WireId A = 0; A < Wires.size(); ++A)
    for (WireId B = G.Shares == 3 ? 0 : A; B <= A; ++B)
      if (inputsNeeded(Whole, {All[Wires[A]], All[Wires[B]]}))
        return {GadgetVerdict::Fails,
                A == B ? std::vector{A} : std::vector{B, A},
                {}};
  return {GadgetVerdict::Holds, {}, {}};
}

GadgetVerdict checkByEnumeration(const Gadget &G) {
  GadgetVerdict Verdict = {GadgetVerdict::Holds, {}, {}};
  for (unsigned Count = 1; Count < G.Shares && Verdict.Probes.empty(); ++Count)
    forEachAttack(G, Count, [&](ArrayRef<WireId> Probes) {
      Verdict = {GadgetVerdict::Fails, Probes.vec(), {}};
      return false;
    });
  return Verdict;
}

void printAttack(raw_ostream &OS, const Gadget &G, const GadgetVerdict &V) {
  for (WireId Probe : V.Probes)
    OS << "    probe " << G.formula(Probe)
       << (is_contained(G.Outputs, Probe) ? ", an output\n" : "\n");
  if (V.Needed.empty())
    return;
  OS << "    needs";
  for (WireId Input : V.Needed)
    OS << ' ' << G.formula(Input);
  OS << '\n';
}

} // namespace

bool allSmallSets(unsigned Count, unsigned Most,
                  function_ref<bool(ArrayRef<unsigned>)> Test) {
  SmallVector<unsigned> Set;
  auto Extend = [&](auto &Self, unsigned From, unsigned Size) -> bool {
    if (Set.size() == Size)
      return Test(Set);
    for (unsigned Next = From; Next < Count; ++Next) {
      Set.push_back(Next);
      if (!Self(Self, Next + 1, Size))
        return false;
      Set.pop_back();
    }
    return true;
  };
  return all_of(seq_inclusive(1u, Most),
                [&](unsigned Size) { return Extend(Extend, 0, Size); });
}

GadgetVerdict checkGadget(const Gadget &G, Property Claim) {
  if (any_of(G.Wires, [](const Wire &W) { return W.isOverAField(); }))
    return checkOverFields(G, Claim);
  if (Claim == Property::BitProbing ||
      (Claim == Property::Probing && G.Operands == 1))
    return checkLinear(G, Claim);
  if (any_of(G.Wires, [](const Wire &W) { return W.Code == Wire::RotR; }))
    return {};
  if (Claim == Property::Probing)
    return checkByCounting(G);
  if (Claim == Property::FreeSni && G.Shares > 4 && isBilinear(G))
    return checkByEnumeration(G);
  return multipliesRandoms(G) ? GadgetVerdict() : AttackSearch(G).run(Claim);
}

GadgetVerdict::Kind checkAllGadgets(raw_ostream &OS, unsigned MaxShares) {
  GadgetVerdict::Kind Overall = GadgetVerdict::Holds;
  auto Check = [&](const Gadget &G, Property Claim, bool IsControl) {
    const GadgetVerdict V = checkGadget(G, Claim);
    const char *const Outcomes[] = {"is", "is not", "is undecided for"};
    const char *const Properties[] = {"NI",
                                      "SNI",
                                      "PINI",
                                      "free SNI",
                                      "probing secure",
                                      "bit-probing secure"};
    OS << (IsControl ? "control: " : "") << G.Name << " on " << G.Shares
       << " shares " << Outcomes[V.What] << ' ' << Properties[unsigned(Claim)]
       << '\n';
    printAttack(OS, G, V);
    if (V.What == (IsControl ? GadgetVerdict::Holds : GadgetVerdict::Fails))
      Overall = GadgetVerdict::Fails;
    else if (V.What == GadgetVerdict::Undecided &&
             Overall == GadgetVerdict::Holds)
      Overall = V.What;
  };
  for (unsigned Shares = 2; Shares <= MaxShares; ++Shares) {
    for (const Gadget &G : gadgetsOfAllSchemes(Shares))
      for (Property Claim : G.Claims)
        Check(G, Claim, false);
    for (auto *Controls : {flawedGadgets, flawedWordGadgets})
      for (const FlawedGadget &Flawed : Controls(Shares))
        Check(Flawed.Description, Flawed.Lacks, true);
  }
  return Overall;
}

} // namespace maskpass

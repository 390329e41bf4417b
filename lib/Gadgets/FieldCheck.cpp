//===- FieldCheck.cpp - The claims of gadgets over a field ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each wire is a sum of inputs, randoms and terms, and a term is any
/// function of one or two sums without terms. Two rules bound what some probes
/// need, whatever the field and the functions. For the probes
///
///   p = r ^ f(a0 ^ s),   q = r ^ f(a0 ^ s) ^ f(a1 ^ s)
///
/// 1. A random that is inside no term hides one probe. So p goes, and q becomes
///    q ^ p = f(a1 ^ s).
/// 2. What is left is a function of linear forms, here a1 ^ s, and needs only
///    the inputs of those sums of them in which the randoms cancel: none.
///
/// That is an upper bound. Probes that exceed the claim are counted out in
/// GF(4) before they are called an attack.

#include "OtherChecks.h"

#include "maskpass/Support/GF2.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include <array>
#include <optional>

using namespace llvm;

namespace maskpass {
namespace {

/// A bit for each input wire, then for each random.
using Variables = uint64_t;

struct FormalSum {
  Variables Linear = 0;
  /// A bit for each term.
  uint64_t Terms = 0;

  FormalSum operator^(FormalSum B) const {
    return {Linear ^ B.Linear, Terms ^ B.Terms};
  }
};

class FieldChecker {
public:
  FieldChecker(const Gadget &G, Property Claim)
      : G(G), Claim(Claim), Inputs(G.Operands * G.Shares) {}
  GadgetVerdict run();

private:
  bool readWires();
  Variables variablesIn(uint64_t Terms) const;
  void dropHidden(SmallVectorImpl<FormalSum> &Seen) const;
  Variables boundNeeds(ArrayRef<WireId> Probes) const;
  unsigned observe(ArrayRef<WireId> Probes, ArrayRef<unsigned> Used,
                   unsigned Values) const;
  Variables countNeeds(ArrayRef<WireId> Probes) const;
  bool isAllowed(ArrayRef<WireId> Probes, Variables Needed) const;

  const Gadget &G;
  const Property Claim;
  const unsigned Inputs;
  /// By wire.
  std::vector<FormalSum> Sums;
  /// By term.
  std::vector<std::array<Variables, 2>> Arguments;
};

/// False if G is not of the form that the rules take.
bool FieldChecker::readWires() {
  if (Inputs + G.Randoms > 64)
    return false;
  for (auto [Id, W] : enumerate(G.Wires)) {
    if (W.Code == Wire::Input || W.Code == Wire::Random) {
      Sums.push_back({1ull << (W.Code == Wire::Input ? Id : Inputs + W.A)});
      continue;
    }
    const FormalSum A = Sums[W.A], B = W.arity() == 2 ? Sums[W.B] : A;
    if (W.Code == Wire::Xor) {
      Sums.push_back(A ^ B);
      continue;
    }
    if (!W.isOverAField() || A.Terms || B.Terms || Arguments.size() == 64)
      return false;
    Sums.push_back({0, 1ull << Arguments.size()});
    Arguments.push_back({A.Linear, B.Linear});
  }
  return true;
}

Variables FieldChecker::variablesIn(uint64_t Terms) const {
  Variables All = 0;
  for (; Terms; Terms &= Terms - 1)
    for (Variables Argument : Arguments[countr_zero(Terms)])
      All |= Argument;
  return All;
}

/// The first rule.
void FieldChecker::dropHidden(SmallVectorImpl<FormalSum> &Seen) const {
  for (;;) {
    FormalSum All;
    for (FormalSum S : Seen)
      All = {All.Linear | S.Linear, All.Terms | S.Terms};
    const Variables Free = (All.Linear & ~variablesIn(All.Terms)) >> Inputs;
    if (!Free)
      return;
    const Variables Random = (Free & -Free) << Inputs;
    auto Has = [&](FormalSum S) { return (S.Linear & Random) != 0; };
    const FormalSum Hidden = *find_if(Seen, Has);
    for (FormalSum &S : Seen)
      if (Has(S))
        S = S ^ Hidden;
  }
}

Variables FieldChecker::boundNeeds(ArrayRef<WireId> Probes) const {
  SmallVector<FormalSum, 4> Seen;
  for (WireId W : Probes)
    Seen.push_back(Sums[W]);
  dropHidden(Seen);
  // The randoms have the higher bits, so they are eliminated first.
  gf2::Echelon<Variables, gf2::Pivot::Highest> Forms;
  for (FormalSum S : Seen) {
    Forms.insert(S.Linear);
    for (; S.Terms; S.Terms &= S.Terms - 1)
      for (Variables Argument : Arguments[countr_zero(S.Terms)])
        Forms.insert(Argument);
  }
  Variables Needed = 0;
  for (const auto &Row : Forms.rows())
    if (Row.Column < Inputs)
      Needed |= Row.Bits;
  return Needed;
}

/// The probes in GF(4), with the cube for f. Values has two bits for each of
/// the Used variables, and the others are zero.
unsigned FieldChecker::observe(ArrayRef<WireId> Probes, ArrayRef<unsigned> Used,
                               unsigned Values) const {
  constexpr uint8_t Product[4][4] = {
      {0, 0, 0, 0}, {0, 1, 2, 3}, {0, 2, 3, 1}, {0, 3, 1, 2}};
  std::array<uint8_t, 64> Variable = {};
  for (auto [Place, Index] : enumerate(Used))
    Variable[Index] = Values >> 2 * Place & 3;
  SmallVector<uint8_t, 128> Is;
  for (auto [Id, W] : enumerate(G.Wires))
    Is.push_back(W.Code == Wire::Input    ? Variable[Id]
                 : W.Code == Wire::Random ? Variable[Inputs + W.A]
                 : W.Code == Wire::Xor    ? Is[W.A] ^ Is[W.B]
                 : W.Code == Wire::Times  ? Product[Is[W.A]][Is[W.B]]
                                          : Is[W.A] != 0);
  unsigned Outcome = 0;
  for (WireId W : Probes)
    Outcome = Outcome << 2 | Is[W];
  return Outcome;
}

/// Inputs on which the probes' distribution in GF(4) does depend. None if there
/// are too many variables to count.
Variables FieldChecker::countNeeds(ArrayRef<WireId> Probes) const {
  constexpr unsigned MaxVariables = 8;
  Variables Support = 0;
  for (WireId W : Probes)
    Support |= Sums[W].Linear | variablesIn(Sums[W].Terms);
  SmallVector<unsigned> Used;
  for (; Support; Support &= Support - 1)
    Used.push_back(countr_zero(Support));
  if (Used.size() > MaxVariables)
    return 0;
  const unsigned Given = count_if(Used, [&](unsigned V) { return V < Inputs; });
  std::vector<std::vector<unsigned>> Outcomes(1u << 2 * Given);
  for (unsigned Values = 0; Values < 1u << 2 * Used.size(); ++Values)
    Outcomes[Values % Outcomes.size()].push_back(observe(Probes, Used, Values));
  Variables Needed = 0;
  for (auto [Values, Distribution] : enumerate(Outcomes)) {
    sort(Distribution);
    for (unsigned Place = 0; Place < Given; ++Place)
      if (Distribution != Outcomes[Values & ~(3u << 2 * Place)])
        Needed |= 1ull << Used[Place];
  }
  return Needed;
}

bool FieldChecker::isAllowed(ArrayRef<WireId> Probes, Variables Needed) const {
  unsigned Outputs = 0, Indices = 0;
  for (auto [Index, W] : enumerate(G.Outputs))
    Outputs |= unsigned(is_contained(Probes, W)) << Index;
  int Most = 0;
  for (; Needed; Needed >>= G.Shares) {
    const unsigned OfOperand = Needed % (1u << G.Shares);
    Most = std::max(Most, popcount(OfOperand));
    Indices |= OfOperand;
  }
  const int All = int(Probes.size()), Internal = All - popcount(Outputs);
  if (Claim == Property::Pini)
    return popcount(Indices & ~Outputs) <= Internal;
  return Most <= (Claim == Property::Ni ? All : Internal);
}

GadgetVerdict FieldChecker::run() {
  if (!is_contained({Property::Ni, Property::Sni, Property::Pini}, Claim) ||
      G.PublicOutput || !readWires())
    return {};
  GadgetVerdict Verdict;
  auto Passes = [&](ArrayRef<WireId> Probes) {
    Verdict.Probes = Probes;
    return isAllowed(Probes, boundNeeds(Probes));
  };
  if (allSmallSets(G.Wires.size(), G.Shares - 1, Passes))
    return {GadgetVerdict::Holds, {}, {}};
  const Variables Needed = countNeeds(Verdict.Probes);
  if (isAllowed(Verdict.Probes, Needed))
    return {};
  Verdict.What = GadgetVerdict::Fails;
  for (WireId W = 0; W < Inputs; ++W)
    if (Needed >> W & 1)
      Verdict.Needed.push_back(W);
  return Verdict;
}

} // namespace

GadgetVerdict checkOverFields(const Gadget &G, Property Claim) {
  return FieldChecker(G, Claim).run();
}

} // namespace maskpass

//===- Optimizer.cpp - The cheapest remedy for the known attacks ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Optimizer.h"

#include <set>

using namespace llvm;
using namespace maskpass;
using namespace maskpass::probing;

size_t Optimizer::addPenalty(uint64_t Weight, std::vector<Formula> Counted,
                             unsigned Allowed) {
  Formula Paid = Z.variable(), Avoided = Z.negate(Paid);
  if (!Counted.empty())
    Z.require(Z.either(Paid, Z.atMost(Counted, Allowed)));
  PenaltyAvoidedBy[Avoided.Id] = Penalties.size();
  Penalties.push_back({Paid, Avoided, Weight, std::move(Counted), Allowed, {}});
  return Penalties.size() - 1;
}

size_t Optimizer::purchase(MapVector<uint32_t, size_t> &Known, uint32_t Item,
                           ArrayRef<uint64_t> Costs) {
  if (!Known.contains(Item))
    Known[Item] = addPenalty(Costs[Item]);
  return Known[Item];
}

Formula Optimizer::readsCopy(uint32_t Site) {
  if (!Sites.contains(Site)) {
    size_t Copy = purchase(Copies, Tied.ValueOfSite[Site], Tied.CopyCost);
    Sites[Site] = Z.variable();
    Z.require(Z.implies(Sites[Site], Penalties[Copy].Paid));
  }
  return Sites[Site];
}

/// Gives purchases of which the clause needs one, or none if it may be free.
std::vector<size_t> Optimizer::require(const Remedies &Clause) {
  std::vector<Formula> Options;
  std::set<size_t> Core;
  auto Buying = [&](uint32_t Site) {
    Formula Reads = readsCopy(Site);
    Core.insert(Copies[Tied.ValueOfSite[Site]]);
    return Reads;
  };
  for (uint32_t Product : Clause.Isolate) {
    size_t Isolation = purchase(Isolations, Product, Tied.IsolationCost);
    Options.push_back(Penalties[Isolation].Paid);
    Core.insert(Isolation);
  }
  for (uint32_t Site : Clause.ReadCopy)
    Options.push_back(Buying(Site));
  for (auto [A, B] : Clause.Separate) {
    Formula First = Buying(A);
    Options.push_back(Z.differ(First, Buying(B)));
  }
  for (uint32_t Site : Clause.ReadOriginal)
    Options.push_back(Z.negate(readsCopy(Site)));
  Z.require(Z.anyOf(Options));
  if (!Clause.ReadOriginal.empty())
    return {};
  return {Core.begin(), Core.end()};
}

void Optimizer::require(ArrayRef<Remedies> Clauses) {
  std::vector<std::vector<size_t>> Cores;
  for (const Remedies &Clause : Clauses)
    Cores.push_back(require(Clause));
  // Disjoint clauses are cores as they stand, and save a solver call each.
  sort(Cores, [](const auto &A, const auto &B) {
    return A.size() != B.size() ? A.size() < B.size() : A < B;
  });
  for (const std::vector<size_t> &Core : Cores)
    if (!Core.empty() &&
        all_of(Core, [&](size_t I) { return Penalties[I].Weight; }))
      pay(Core);
}

void Optimizer::pay(ArrayRef<size_t> Core) {
  uint64_t Least = ~0ull;
  for (size_t I : Core)
    Least = std::min(Least, Penalties[I].Weight);
  std::vector<Formula> Members;
  for (size_t I : Core) {
    Members.push_back(Penalties[I].Paid);
    Penalties[I].Weight -= Least;
    if (Penalties[I].Allowed + 1 >= Penalties[I].Counted.size())
      continue;
    if (!Penalties[I].Next) {
      size_t Next =
          addPenalty(0, Penalties[I].Counted, Penalties[I].Allowed + 1);
      Penalties[I].Next = Next;
    }
    Penalties[*Penalties[I].Next].Weight += Least;
  }
  Z.require(Z.anyOf(Members));
  if (Members.size() > 1)
    addPenalty(Least, std::move(Members), 1);
}

bool Optimizer::solve(Placement &Result) {
  for (;;) {
    std::vector<Formula> Wishes;
    for (const Penalty &P : Penalties)
      if (P.Weight)
        Wishes.push_back(P.Avoided);
    Answer Found = Z.check(Wishes);
    if (Found == Answer::Sat)
      break;
    std::set<size_t> Core;
    if (Found == Answer::Unsat)
      for (Formula Wish : Z.conflict())
        Core.insert(PenaltyAvoidedBy.at(Wish.Id));
    if (Core.empty())
      return false;
    pay(std::vector<size_t>(Core.begin(), Core.end()));
  }
  for (auto [Site, Reads] : Sites)
    Result.ReadsCopy[Site] = Z.value(Reads);
  for (auto [Product, Isolation] : Isolations)
    Result.Isolated[Product] = Z.value(Penalties[Isolation].Paid);
  return true;
}

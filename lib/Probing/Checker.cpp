//===- Checker.cpp - Decides probing security at every order --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Probing/Checker.h"

#include "LeakSearch.h"
#include "Witness.h"

#include <set>

using namespace llvm;
using namespace maskpass;
using namespace maskpass::probing;

namespace {

/// One operand may take this share of the steps.
constexpr uint64_t OperandShare = 16;

class Findings {
public:
  explicit Findings(const CheckOptions &Options)
      : MaxAttacks(Options.MaxAttacks) {}

  bool enough() const { return Certain.size() >= MaxAttacks; }

  void add(Attack Found, const char *Doubt) {
    if (!Seen.emplace(Found.Certain, Found.Products).second)
      return;
    if (Found.Certain)
      return Certain.push_back(std::move(Found));
    if (Possible.empty())
      Reason = Doubt;
    if (Possible.size() < MaxAttacks)
      Possible.push_back(std::move(Found));
  }

  CheckResult result(bool Complete, uint64_t Steps) {
    if (!Certain.empty())
      return {Verdict::Attack, std::move(Certain), "", Steps};
    if (!Complete)
      return {Verdict::Unknown, {}, "the circuit is too large to check", Steps};
    if (!Possible.empty())
      return {Verdict::Unknown, std::move(Possible), Reason, Steps};
    return {Verdict::Secure, {}, "", Steps};
  }

private:
  unsigned MaxAttacks;
  std::set<std::pair<bool, std::vector<WireId>>> Seen;
  std::vector<Attack> Certain, Possible;
  std::string Reason;
};

/// The ISW products, except those that have a refresh to themselves: a share of
/// that operand is of no use anywhere else.
std::vector<WireId> exposedProducts(const Circuit &C) {
  std::vector<WireId> Root(C.size()), Products;
  std::vector<uint32_t> Readers(C.size());
  for (WireId W = 0; W < C.size(); ++W) {
    Root[W] = C[W].What == Gate::Copy ? Root[C[W].A] : W;
    for (WireId Operand : {C[W].A, C[W].B})
      if (Root[W] == W && Operand != NoWire)
        ++Readers[Root[Operand]];
  }
  auto IsPrivate = [&](WireId W) {
    return C[Root[W]].What == Gate::Refresh && Readers[Root[W]] == 1;
  };
  for (WireId W = 0; W < C.size(); ++W)
    if (C[W].What == Gate::Product && !IsPrivate(C[W].A) && !IsPrivate(C[W].B))
      Products.push_back(W);
  return Products;
}

std::vector<WireId> operandsOf(const Circuit &C, ArrayRef<WireId> Products) {
  std::vector<WireId> Wires;
  for (WireId W : Products)
    Wires.insert(Wires.end(), {C[W].A, C[W].B});
  return Wires;
}

Attack suspicion(OperandBits On) { return {On, {On.Product}, {}, false}; }

void searchAll(const OperandTable &Table, Findings &Found, Budget &Work) {
  const char *Public = "the answer depends on values that are not known at "
                       "compile time";
  for (OperandBits On : Table.Unbounded)
    Found.add(suspicion(On), Public);

  LeakSearch Searcher(Table, Work);
  for (uint32_t Span = 0; Span < Table.Spans.size(); ++Span) {
    if (Found.enough() || Work.exhausted())
      return;
    if (Table.Uses[Span].empty())
      continue;
    switch (Searcher.examine(Span, Work.Limit / OperandShare)) {
    case Verdict::Secure:
      break;
    case Verdict::Attack:
      Found.add(explain(Table, Searcher.leak(), Searcher.hits(), Work), Public);
      break;
    case Verdict::Unknown:
      for (OperandId Use : Table.Uses[Span])
        Found.add(suspicion(Table.bitsOf(Use, 0)),
                  "an operand has too many combinations to search");
      break;
    }
  }
}

} // namespace

CheckResult maskpass::check(const Circuit &C, const CheckOptions &Options) {
  assert(Options.MaxAttacks > 0);
  Budget Work{Options.MaxSteps};
  Findings Found(Options);
  std::vector<WireId> Products = exposedProducts(C);
  std::vector<WireId> Wires = operandsOf(C, Products);
  // Where lanes never meet, an attack on registers is one in each of its lanes.
  for (Lanes View : splitLanes(C, Wires)) {
    std::optional<Linearized> Masks = linearize(C, Wires, View, Work);
    if (!Masks)
      return Found.result(false, Work.Spent);
    OperandTable Table(C, Products, std::move(*Masks), View, Options.Model,
                       Work);
    searchAll(Table, Found, Work);
    if (Found.enough())
      break;
  }
  return Found.result(!Work.exhausted(), Work.Spent);
}

bool maskpass::lanesMix(const Circuit &C) {
  return splitLanes(C, operandsOf(C, exposedProducts(C)))[0].isWhole();
}

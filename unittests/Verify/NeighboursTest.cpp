//===- NeighboursTest.cpp - The compiler's lists of wires that may meet ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "../../lib/Verify/Structure/SmallGadget.h"

#include "maskpass/Gadgets/Orders.h"
#include "maskpass/Gadgets/ProbeSets.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <gtest/gtest.h>

using namespace maskpass;
using namespace maskpass::verify;

namespace {

using Pairs = std::vector<std::pair<WireId, WireId>>;

Pairs listed(const Neighbours &List) {
  Pairs All;
  for (const WireId B : llvm::seq<WireId>(List.Description.Wires.size()))
    for (const WireId A : llvm::seq(B))
      if (List.isListed(A, B))
        All.emplace_back(A, B);
  return All;
}

bool passesInCompiler(const Neighbours &List, const Pairs &All) {
  std::optional<ProbeSets> Sets = ProbeSets::of(List.Description);
  const auto Rows = Sets ? Sets->addRows() : std::nullopt;
  return Rows &&
         llvm::all_of(llvm::enumerate(*Rows),
                      [&](const auto &Each) {
                        return Each.value() == List.rowsOf(Each.index());
                      }) &&
         llvm::all_of(All, [&](const auto &Pair) {
           return Sets->add({{Pair.first, Pair.second}, std::nullopt});
         });
}

bool passesInVerifier(const Neighbours &List, const Pairs &All) {
  const Gadget &G = List.Description;
  std::vector<WideProbe> Probes = singleProbes(G);
  for (const unsigned Share : llvm::seq(G.Shares)) {
    Probes.push_back({{G.Outputs[Share]}, uint8_t(1 << Share)});
    for (const WireId Id : llvm::seq<WireId>(G.Wires.size()))
      if ((List.rowsOf(Id) >> Share & 1) != 0)
        Probes.back().Wires.push_back(Id);
  }
  for (const auto &[A, B] : All)
    Probes.push_back({{A, B}});
  return llvm::all_of(G.Claims, [&](Property Claim) {
    return Claim == Property::FreeSni ||
           hasProperty(G, Claim, Probes, Probes.size());
  });
}

/// The control also lets output 0 meet output 1 and each random word.
TEST(Neighbours, AllListedPairsPassTogetherInBothChecks) {
  for (const unsigned Shares : {3, 4})
    for (const GadgetKind Kind :
         {GadgetKind::IswBalanced, GadgetKind::Pini, GadgetKind::Refresh}) {
      const Neighbours &List = *Neighbours::of(Kind, Shares);
      const Gadget &G = List.Description;
      SCOPED_TRACE(G.Name + " on " + std::to_string(Shares));
      Pairs All = listed(List);
      EXPECT_FALSE(All.empty());
      EXPECT_TRUE(passesInCompiler(List, All));
      EXPECT_TRUE(passesInVerifier(List, All));

      for (const auto &[Id, W] : llvm::enumerate(G.Wires))
        if (W.Code == Wire::Random)
          All.emplace_back(G.Outputs[0], Id);
      All.emplace_back(G.Outputs[0], G.Outputs[1]);
      EXPECT_FALSE(passesInCompiler(List, All));
      EXPECT_FALSE(passesInVerifier(List, All));
    }
}

} // namespace

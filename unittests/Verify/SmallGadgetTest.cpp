//===- SmallGadgetTest.cpp - The exact check of recovered gadgets ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "../../lib/Verify/Structure/SmallGadget.h"

#include "maskpass/Gadgets/Check.h"

#include <gtest/gtest.h>

using namespace maskpass;
using namespace maskpass::verify;

namespace {

TEST(SmallGadget, ProvesWhatTheGadgetsClaim) {
  for (unsigned Shares = 2; Shares <= MaxExactShares; ++Shares) {
    for (const GadgetKind Kind : {GadgetKind::Isw, GadgetKind::IswBalanced,
                                  GadgetKind::Pini, GadgetKind::Refresh})
      EXPECT_TRUE(hasProperty(describe(Kind, Shares), Property::Sni));
    EXPECT_TRUE(
        hasProperty(describe(GadgetKind::Pini, Shares), Property::Pini));
    EXPECT_FALSE(
        hasProperty(describe(GadgetKind::Isw, Shares), Property::Pini));
  }
}

TEST(SmallGadget, AProbeOnTwoWiresCountsOnce) {
  for (unsigned Shares = 3; Shares <= MaxExactShares; ++Shares) {
    const Gadget G = describe(GadgetKind::IswBalanced, Shares);
    const auto Find = [&](const char *Formula) {
      WireId Id = 0;
      while (G.formula(Id) != Formula)
        ++Id;
      return Id;
    };
    const auto HoldsWith = [&](const WideProbe &Extra) {
      std::vector<WideProbe> All = singleProbes(G);
      All.insert(All.begin(), Extra);
      return hasProperty(G, Property::Sni, All, 1);
    };
    EXPECT_TRUE(HoldsWith({{Find("a0&b1"), G.input(0, 0)}}));
    EXPECT_FALSE(HoldsWith({{Find("a0&b1"), Find("a1&b0")}}));
    EXPECT_TRUE(HoldsWith({{Find("a0&b0"), G.Outputs[0]}, 1}));
    EXPECT_FALSE(HoldsWith({{Find("a0&b1"), G.Outputs[0]}, 1}));
  }
}

TEST(SmallGadget, RejectsTheKnownMistakes) {
  unsigned Tried = 0;
  for (unsigned Shares = 2; Shares <= MaxExactShares; ++Shares)
    for (const auto &[G, Lacks] : flawedGadgets(Shares)) {
      const auto IsOtherAnd = [&, &G = G](const Wire &W) {
        const auto OfFirst = [&](WireId Id) { return Id < Shares; };
        return W.Code == Wire::And &&
               (G.Operands != 2 || !(OfFirst(W.A) || OfFirst(W.B)));
      };
      if (G.Operands > 2 || G.PublicOutput || Lacks == Property::FreeSni ||
          std::any_of(G.Wires.begin(), G.Wires.end(), IsOtherAnd))
        continue;
      ++Tried;
      EXPECT_FALSE(
          hasProperty(G, Lacks == Property::Pini ? Lacks : Property::Sni))
          << G.Name << " on " << Shares << " shares";
    }
  EXPECT_GE(Tried, 5u);
}

} // namespace

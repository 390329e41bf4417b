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

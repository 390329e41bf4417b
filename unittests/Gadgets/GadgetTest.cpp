//===- GadgetTest.cpp - Values, claims and transitions of the gadgets -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/Check.h"
#include "maskpass/Gadgets/FieldGadgets.h"
#include "maskpass/Gadgets/Schemes.h"
#include "maskpass/Gadgets/Succession.h"

#include "gtest/gtest.h"

using namespace maskpass;

namespace {

TEST(Gadgets, ClaimsHoldAndControlsFail) {
  std::string Report;
  llvm::raw_string_ostream OS(Report);
  EXPECT_EQ(checkAllGadgets(OS, 3), GadgetVerdict::Holds) << Report;
}

TEST(Gadgets, ACounterexampleNamesProbesAndShares) {
  const FlawedGadget Late = flawedGadgets(2)[1];
  const GadgetVerdict V = checkGadget(Late.Description, Late.Lacks);
  ASSERT_EQ(V.What, GadgetVerdict::Fails);
  ASSERT_EQ(V.Probes.size(), 1u);
  EXPECT_EQ(Late.Description.formula(V.Probes[0]), "(a0&b1 ^ a1&b0)");
  EXPECT_GE(V.Needed.size(), 2u);
}

TEST(Gadgets, AWeakerClaimOfAFlawedGadgetHolds) {
  for (const FlawedGadget &Flawed : flawedGadgets(3)) {
    // NI implies probing security, so it is not the weaker claim of those two.
    if (Flawed.Lacks == Property::Ni || Flawed.Lacks == Property::Probing)
      continue;
    EXPECT_EQ(checkGadget(Flawed.Description, Property::Ni).What,
              GadgetVerdict::Holds)
        << Flawed.Description.Name;
  }
}

TEST(Gadgets, TheHalvingRefreshIsFreeSni) {
  EXPECT_EQ(
      checkGadget(describe(GadgetKind::Refresh, 5), Property::FreeSni).What,
      GadgetVerdict::Holds);
}

TEST(Gadgets, AProductOfRandomsIsUndecided) {
  Gadget G("nonlinear", 2, 1);
  const WireId R = G.random(), Mask = G.bitAnd(R, G.random());
  G.Outputs = {G.bitXor(G.input(0, 0), Mask), G.bitXor(G.input(0, 1), Mask)};
  EXPECT_EQ(checkGadget(G, Property::Sni).What, GadgetVerdict::Undecided);
}

TEST(Gadgets, TheFieldCheckAgreesWithTheSolver) {
  // A field has GF(2) within it, so what the solver refutes must not hold.
  unsigned Refuted = 0;
  for (unsigned Shares : {2, 3})
    for (auto [G, Lacks] : flawedGadgets(Shares)) {
      for (Wire &W : G.Wires)
        if (W.Code == Wire::And)
          W.Code = Wire::Times;
      const GadgetVerdict::Kind Verdict = checkGadget(G, Lacks).What;
      EXPECT_NE(Verdict, GadgetVerdict::Holds) << G.Name;
      Refuted += Verdict == GadgetVerdict::Fails;
    }
  EXPECT_GE(Refuted, 10u);
}

TEST(Gadgets, TheFieldGadgetsAreSniOnFourShares) {
  for (FieldGadget Which : {FieldGadget::Product, FieldGadget::Quadratic})
    EXPECT_EQ(checkGadget(describeFieldGadget(Which, 4), Property::Sni).What,
              GadgetVerdict::Holds);
}

TEST(Gadgets, RefreshesDrawThePublishedNumberOfWords) {
  for (auto [Shares, Words] : {std::pair(2u, 1u),
                               {3, 2},
                               {4, 6},
                               {5, 8},
                               {8, 20},
                               {16, 56},
                               {32, 144}})
    EXPECT_EQ(describe(GadgetKind::Refresh, Shares).Randoms, Words);
}

Exposure wire(GadgetKind Kind, const std::string &Formula,
              unsigned Serial = 1) {
  const Gadget G = describe(Kind, 2);
  uint16_t Id = 0;
  while (Id < G.Wires.size() && G.formula(Id) != Formula)
    ++Id;
  EXPECT_LT(Id, G.Wires.size()) << Formula;
  return Exposure::inGadget(Exposure::Wire, Id, Kind, Serial);
}

TEST(Succession, WithinIsw) {
  SuccessionRule Rule;
  auto Harmless = [&](const char *A, const char *B) {
    return Rule.harmless(wire(GadgetKind::Isw, A), wire(GadgetKind::Isw, B));
  };
  for (const char *Other : {"a0&b0", "a1&b0", "a1&b1"})
    EXPECT_FALSE(Harmless("a0&b1", Other));
  EXPECT_TRUE(Harmless("a0&b1", "(r0 ^ a0&b1)"));
  EXPECT_TRUE(Harmless("a1&b0", "(r0 ^ a0&b1)"));
  EXPECT_FALSE(Harmless("r0", "((r0 ^ a0&b1) ^ a1&b0)"));
}

TEST(Succession, BesideAShare) {
  SuccessionRule Rule;
  const Exposure Zero = {Exposure::Share, 0}, One = {Exposure::Share, 1};
  const Exposure Blinded = wire(GadgetKind::Isw, "(r0 ^ a0&b1)");
  EXPECT_FALSE(Rule.harmless(Zero, One));
  EXPECT_TRUE(Rule.harmless(Zero, wire(GadgetKind::Isw, "a0&b0")));
  EXPECT_FALSE(Rule.harmless(Zero, wire(GadgetKind::Isw, "a0&b1")));
  // Output 0 is r0 ^ a0&b0.
  EXPECT_FALSE(Rule.harmless(Zero, Blinded));
  EXPECT_TRUE(Rule.harmless(Zero, Blinded, {false, true, true}));
}

TEST(Succession, AcrossGadgetsAndPasses) {
  SuccessionRule Rule;
  const Exposure Cross = wire(GadgetKind::Isw, "a0&b1");
  const Exposure Loop = {Exposure::LoopShare};
  EXPECT_FALSE(Rule.harmless(Cross, wire(GadgetKind::Isw, "a0&b1", 2)));
  EXPECT_FALSE(Rule.harmless(Cross, Cross, {true, true, false}));
  EXPECT_TRUE(Rule.harmless(Loop, Loop));
  EXPECT_FALSE(Rule.harmless(Loop, Loop, {true, true, false}));
}

} // namespace

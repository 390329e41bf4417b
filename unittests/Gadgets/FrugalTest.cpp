//===- FrugalTest.cpp - The frugal products and their check ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/Bilinear.h"
#include "maskpass/Gadgets/Check.h"
#include "maskpass/Gadgets/Schemes.h"

#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

#include <cstdlib>
#include <random>

using namespace llvm;
using namespace maskpass;

namespace {

bool isLong() { return std::getenv("MASKPASS_LONG"); }

/// The size of the smallest attack, or 0.
unsigned smallestAttack(const Gadget &G) {
  bool Found = false;
  for (unsigned Count = 1; Count < G.Shares; ++Count) {
    forEachAttack(G, Count, [&](ArrayRef<WireId>) { return !(Found = true); });
    if (Found)
      return Count;
  }
  return 0;
}

/// ISW with its terms in some order, and some of them moved or unbracketed.
Gadget alteredIsw(unsigned Shares, std::mt19937 &Random) {
  std::vector<std::vector<std::string>> Rows(Shares);
  auto Add = [&](unsigned Usual, const std::string &Text) {
    std::vector<std::string> &Row =
        Rows[Random() % 8 ? Usual : Random() % Shares];
    Row.insert(Row.begin() + ptrdiff_t(Random() % (Row.size() + 1)), Text);
  };
  char Letter = 'a';
  for (unsigned I = 0; I < Shares; ++I) {
    Add(I, utostr(I) + utostr(I));
    for (unsigned J = 0; J < I; ++J) {
      const std::string R(1, Letter++);
      const std::string Sum =
          R + " " + utostr(I) + utostr(J) + " " + utostr(J) + utostr(I);
      Rows[J].push_back(R);
      Add(I, Random() % 4 ? "(" + Sum + ")" : Sum);
    }
  }
  std::vector<std::string> Texts;
  for (const std::vector<std::string> &Row : Rows) {
    if (Row.size() < 2)
      return alteredIsw(Shares, Random);
    Texts.push_back(join(Row, " "));
  }
  const Gadget G =
      describeRows({"altered", Shares, 2},
                   std::vector<StringRef>(Texts.begin(), Texts.end()));
  return isBilinear(G) ? G : alteredIsw(Shares, Random);
}

void compareWithTheSolver(unsigned Shares, unsigned Trials) {
  std::mt19937 Random(Shares);
  unsigned Secure = 0;
  for (unsigned Trial = 0; Trial < Trials; ++Trial) {
    const Gadget G = alteredIsw(Shares, Random);
    const bool Holds = !smallestAttack(G);
    ASSERT_EQ(checkGadget(G, Property::FreeSni).What,
              Holds ? GadgetVerdict::Holds : GadgetVerdict::Fails)
        << "trial " << Trial;
    Secure += Holds;
  }
  EXPECT_GT(Secure, 0u);
  EXPECT_LT(Secure, Trials);
}

TEST(Bilinear, AgreesWithTheSolverOnThreeShares) {
  compareWithTheSolver(3, isLong() ? 200 : 15);
}

TEST(Bilinear, AgreesWithTheSolverOnFourShares) {
  if (!isLong())
    GTEST_SKIP() << "a long campaign: run scripts/test --long";
  compareWithTheSolver(4, 20);
}

TEST(Bilinear, PassesIswAndRefutesWhatIsOnlyNi) {
  for (unsigned Shares = 4; Shares <= 6; ++Shares) {
    EXPECT_EQ(smallestAttack(describe(GadgetKind::Isw, Shares)), 0u);
    EXPECT_EQ(smallestAttack(describe(GadgetKind::IswBalanced, Shares)), 0u);
    EXPECT_NE(smallestAttack(describe(GadgetKind::Thrifty, Shares)), 0u);
  }
}

TEST(Bilinear, TakesOnlyProductsWithUniformOutputs) {
  EXPECT_FALSE(isBilinear(describe(GadgetKind::Pini, 5)));
  EXPECT_FALSE(isBilinear(describe(GadgetKind::Refresh, 5)));
  EXPECT_FALSE(isBilinear(describe(GadgetKind::Isw, 9)));
  EXPECT_FALSE(isBilinear(
      describeRows({"", 3, 2}, {"00 a 01 10", "11 a 12 21", "22 02 20"})));
}

TEST(Frugal, IsFreeSniFromFiveShares) {
  for (auto [Shares, Words] : {std::pair(5u, 9u), {6, 12}, {7, 18}, {8, 24}}) {
    const Gadget G = describeFrugal(Shares);
    EXPECT_EQ(G.Randoms, Words);
    EXPECT_EQ(checkGadget(G, Property::FreeSni).What, GadgetVerdict::Holds)
        << Shares;
  }
}

TEST(Frugal, IsOnlySniOnFourShares) {
  const Gadget G = describeFrugal(4);
  EXPECT_EQ(G.Randoms, 5u);
  EXPECT_EQ(G.Claims, std::vector{Property::Sni});
  EXPECT_EQ(checkGadget(G, Property::Sni).What, GadgetVerdict::Holds);
  EXPECT_EQ(smallestAttack(G), 2u);
}

} // namespace

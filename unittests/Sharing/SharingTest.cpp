//===- SharingTest.cpp - share() keeps values and isolates shares ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Sharing/Sharing.h"
#include "Lowering.h"
#include "RandomProgram.h"
#include "maskpass/Program/Interpreter.h"

#include "gtest/gtest.h"

#include <random>

using namespace llvm;
using namespace maskpass;

namespace {

/// The state and the result of one call, on this many shares.
std::vector<uint32_t> run(const Program &P, unsigned Shares) {
  constexpr uint32_t Base = 0x1000, Stride = 4 * StateWords;
  Interpreter Machine(P);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the test is repeatable.
  std::mt19937 Values(1), Masks(2);
  for (unsigned Word = 0; Word < StateWords; ++Word) {
    uint32_t Rest = Values();
    for (unsigned Share = Shares; Share--;) {
      const uint32_t Part = Share ? Masks() : Rest;
      Machine.write(Base + Share * Stride + 4 * Word, Part);
      Rest ^= Part;
    }
  }
  std::vector<uint32_t> Outcome(StateWords);
  Outcome.push_back(Machine.run({Base, Stride, uint32_t(Values())}));
  for (unsigned Word = 0; Word < StateWords; ++Word)
    for (unsigned Share = 0; Share < Shares; ++Share)
      Outcome[Word] ^= Machine.read(Base + Share * Stride + 4 * Word);
  return Outcome;
}

/// Whether each word of a region meets only public words and its own index.
bool isIsolated(const Function &F) {
  for (const Block &B : F.Blocks) {
    for (ValueId V : B.Insts) {
      const Exposure Own = F[V].Shows;
      auto IsWire = [&](ValueId X) { return F[X].Shows.isWire(); };
      if (IsWire(V) || any_of(F[V].Args, IsWire) ||
          Own.What == Exposure::Public)
        continue;
      for (ValueId Arg : F[V].Args)
        if (const Exposure Met = F[Arg].Shows;
            Met.What != Exposure::Public &&
            (Met.What != Own.What || Met.Index != Own.Index))
          return false;
    }
  }
  return true;
}

void checkPrograms(const Settings &Options, unsigned Count, unsigned Length,
                   bool ForSize = false) {
  for (unsigned Seed = 0; Seed < Count; ++Seed) {
    SCOPED_TRACE(testing::Message()
                 << "order " << Options.Order << ", seed " << Seed);
    Program P = randomProgram(Seed, Options, Length);
    P.Machine.ForSize = ForSize;
    const std::vector<uint32_t> Expected = run(P, 1);
    ASSERT_EQ(toString(lowerAsItIs(P, "share")), "");
    ASSERT_TRUE(all_of(P.Functions, isIsolated));
    // The interpreter has none of the routines.
    P.Machine.Thumb2 = false;
    cantFail(expandGadgetCalls(P));
    ASSERT_EQ(run(P, P.shares()), Expected);
  }
}

Settings atOrder(unsigned Order) {
  Settings Options;
  Options.Order = Order;
  return Options;
}

TEST(Sharing, KeepsValuesAtLowOrders) {
  for (unsigned Order = 0; Order < 8; ++Order)
    checkPrograms(atOrder(Order), 100, 40);
}

TEST(Sharing, KeepsValuesAtHighOrders) {
  checkPrograms(atOrder(31), 8, 30);
  checkPrograms(atOrder(127), 1, 12);
}

TEST(Sharing, KeepsValuesWhenOnlySomeBlocksAreUnrolled) {
  for (unsigned Order : {1, 2, 3}) {
    checkPrograms(atOrder(Order), 20, 400);
    checkPrograms(atOrder(Order), 50, 20, /*ForSize=*/true);
  }
}

TEST(Sharing, KeepsValuesWithoutFusion) {
  for (unsigned Order : {0, 1, 4}) {
    Settings Options = atOrder(Order);
    Options.Fusion = false;
    checkPrograms(Options, 30, 30);
  }
}

TEST(Sharing, KeepsValuesWithFewerRandoms) {
  for (unsigned Order : {3, 4, 5, 6, 7, 19, 20, 63}) {
    Settings Options = atOrder(Order);
    Options.FewerRandoms = true;
    checkPrograms(Options, Order < 8 ? 30 : 3, 20);
  }
}

TEST(Sharing, KeepsValuesWhenSliced) {
  for (unsigned Order : {1, 3, 7, 15, 31}) {
    Settings Options = atOrder(Order);
    Options.Masking = Scheme::Sliced;
    checkPrograms(Options, 12, 30);
  }
}

TEST(Sharing, KeepsValuesWithToffoliGates) {
  for (unsigned Order : {1, 2}) {
    Settings Options = atOrder(Order);
    Options.Masking = Scheme::Toffoli;
    checkPrograms(Options, 100, 100);
  }
}

} // namespace

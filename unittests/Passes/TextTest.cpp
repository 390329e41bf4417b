//===- TextTest.cpp - Programs come back from their text ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "../Sharing/RandomProgram.h"
#include "RoundTrip.h"

#include "maskpass/Passes/Passes.h"
#include "maskpass/Program/Parser.h"

#include "gtest/gtest.h"

using namespace llvm;
using namespace maskpass;

namespace {

Program randomWith(StringRef Options, unsigned Seed) {
  Settings Chosen;
  cantFail(Chosen.parse(Options));
  return randomProgram(Seed, Chosen, 4 + Seed % 20);
}

TEST(Text, RandomProgramsSurviveEveryPass) {
  const char *const Options[] = {"order=1",
                                 "order=2;model=transition",
                                 "order=1;scheme=toffoli;model=transition",
                                 "order=7;scheme=pini",
                                 "order=3;scheme=sliced",
                                 "order=4;fewer-randoms=1",
                                 "order=0",
                                 "order=9;fewer-randoms=1;fusion=0",
                                 "order=7;scheme=sliced"};
  const char *Long = std::getenv("MASKPASS_LONG");
  const unsigned Count = Long && StringRef(Long) == "1" ? 1000 : 18;
  for (unsigned Seed = 0; Seed < Count; ++Seed) {
    Program P = randomWith(Options[Seed % std::size(Options)], Seed);
    P.At = Level::Source;
    size_t Checked = 0;
    auto After = [&](const ProgramPass &Pass) {
      EXPECT_EQ(lossInText(P), "")
          << "seed " << Seed << ", after " << Pass.Name.str();
      ++Checked;
    };
    ASSERT_EQ(toString(runPasses(P, allPasses(), {After, true})), "")
        << "seed " << Seed;
    ASSERT_EQ(Checked, allPasses().size());
  }
}

TEST(Text, NamesMayHoldAnyBytes) {
  std::string Bytes;
  for (unsigned Byte = 0; Byte < 256; ++Byte)
    Bytes += char(Byte);
  for (const std::string &Name : {Bytes, std::string(), std::string("#1"),
                                  std::string("a\" ; b\nlevel shared\\")}) {
    Program P = randomWith("", 1);
    P.Interface.Name = P.Interface.Symbol = P.Options.CacheDir = Name;
    Parameter &Param = P.Interface.Parameters.emplace_back();
    Param.Name = Param.Pointers.emplace_back().Name = Name;
    P.Functions[0].Name = P.Functions[1].Name = Name;
    P.Symbols = {{Name, {1, 2}}, {Name, {}}};
    P.Locations.push_back({Name, Name, 3, 4, 0});
    P.Remarks.push_back({1, Name});
    P.Composed.emplace().Fallback = Name;
    EXPECT_EQ(lossInText(P), "");
  }
}

TEST(Text, WeightsAreExact) {
  for (double Weight : {0.0, 0.1, 1.0 / 3, 1e300, 5e-324, 123456789.125}) {
    Program P = randomWith("", 2);
    P.Functions[0].Blocks[1].Weight = Weight;
    EXPECT_EQ(lossInText(P), "") << Weight;
  }
}

/// The control for the tests above.
TEST(Text, TheComparisonSeesEachChange) {
  const Program Original = randomWith("", 3);
  const ValueId Load = Original.Functions[0].Blocks[0].Insts[0];
  const std::function<void(Program &, Function &)> Changes[] = {
      [](Program &P, Function &) { P.Options.ModelChosen = true; },
      [](Program &P, Function &) { P.Machine.ReservesR9 = true; },
      [](Program &P, Function &) { P.Locations[0].Column = 1; },
      [](Program &, Function &F) { F.Blocks[1].Weight += 1e-12; },
      [](Program &, Function &F) { F.Blocks[1].Edges[0].To = 3; },
      [](Program &, Function &F) { F[F.Blocks[0].Params[2]].KnownZero = 1; },
      [&](Program &, Function &F) { F[Load].Mem.Region = 2; },
      [&](Program &, Function &F) { F[Load].Shows.When.Last = 1; },
      [&](Program &, Function &F) { F[Load].Args[0] = F.Blocks[0].Params[2]; }};
  EXPECT_EQ(difference(Original, Original), "");
  for (auto [Index, Change] : enumerate(Changes)) {
    Program Changed = Original;
    Change(Changed, Changed.Functions[0]);
    EXPECT_NE(difference(Original, Changed), "") << "change " << Index;
  }
  Program Stray = Original;
  Stray.Functions[0][Load].KnownZero = 1;
  EXPECT_NE(lossInText(Stray), "");
}

} // namespace

//===- VerifierTest.cpp - Flaws that no text can have ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file test/Passes/text has those that it can.

#include "../Sharing/RandomProgram.h"

#include "maskpass/Passes/Passes.h"
#include "maskpass/Program/Verifier.h"

#include "gtest/gtest.h"

using namespace llvm;
using namespace maskpass;

namespace {

std::string causeAfter(function_ref<void(Function &, Inst &)> Break) {
  Program P = randomProgram(1, {}, 10);
  Function &F = P.Functions[0];
  Break(F, F[F.Blocks[0].Insts[0]]);
  const std::optional<Malformation> Bad = verify(P);
  return Bad ? Bad->Cause : "";
}

TEST(Verifier, FindsBrokenStructures) {
  EXPECT_EQ(causeAfter([](Function &, Inst &) {}), "");
  EXPECT_EQ(
      causeAfter([](Function &F, Inst &I) { I.Args[0] = F.Values.size(); }),
      "there is no such value");
  EXPECT_EQ(
      causeAfter([](Function &F, Inst &) { F.Blocks[0].Params[0] = NoValue; }),
      "there is no such value");
  EXPECT_EQ(
      causeAfter([](Function &F, Inst &) { F.Blocks[0].Edges[0].To = 99; }),
      "there is no such block");
  EXPECT_EQ(causeAfter([](Function &F, Inst &) {
              F.Blocks[1].Insts.push_back(F.Blocks[0].Insts[0]);
            }),
            "the value is defined twice");
  EXPECT_EQ(causeAfter(
                [](Function &F, Inst &I) { I.Args[0] = F.Blocks[0].Insts[0]; }),
            "an operand is not defined on every path to here");
  EXPECT_EQ(causeAfter([](Function &, Inst &I) { I.Code = Op::Param; }),
            "'param' cannot stand here");
  EXPECT_EQ(causeAfter([](Function &F, Inst &) { F.Blocks[0].Edges.clear(); }),
            "a jump has one target, a branch two, and other exits none");
  EXPECT_EQ(causeAfter([](Function &F, Inst &) { F.Blocks.clear(); }),
            "the function has no block");
}

TEST(PassManager, StopsAtAPassThatBreaksTheProgram) {
  auto LeaveAnOr = [](Program &P) -> Error {
    Function &F = P.Functions[0];
    for (ValueId V : F.Blocks.back().Insts)
      if (F[V].Code == Op::Xor)
        F[V].Code = Op::Or;
    return Error::success();
  };
  const ProgramPass Passes[] = {
      {"careless", "", Level::Legal, Level::Legal, LeaveAnOr, ""},
      cantFail(passesNamed("share")).back()};
  for (bool VerifyEach : {false, true}) {
    Program P = randomProgram(1, {}, 10);
    EXPECT_EQ(toString(runPasses(P, Passes, {nullptr, VerifyEach})),
              std::string("internal error: the program is malformed ") +
                  (VerifyEach ? "after 'careless'" : "before 'share'") +
                  ": 'or' on this secret is not legal");
  }
}

} // namespace

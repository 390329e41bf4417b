//===- MadeUpCoreTest.cpp - The verifier knows no instruction set ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MadeUpCore.h"

#include "maskpass/Verify/Verify.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace maskpass;
using namespace maskpass::test;
using namespace maskpass::verify;

namespace {

using Code = std::vector<MadeUpInstruction>;

/// The arguments: three pointers with their strides.
enum : uint8_t { A = 8, AStride, B, BStride, C, CStride };
/// The address of the generator. x0 is always zero.
constexpr uint8_t Generator = 0x80;

/// c = a & b by ISW on two shares, with x1 to x4 for a0, a1, b0 and b1.
Code product() {
  return {{Load, 1, A},
          {Add, A, A, AStride},
          {Load, 2, A},
          {Load, 3, B},
          {Add, B, B, BStride},
          {Load, 4, B},
          {Load, 5, 0, Generator},
          {And, 6, 1, 3},
          {Xor, 6, 6, 5},
          {Store, 6, C},
          {And, 7, 1, 4},
          {Xor, 5, 5, 7},
          {And, 7, 2, 3},
          {Xor, 5, 5, 7},
          {And, 7, 2, 4},
          {Xor, 7, 7, 5},
          {Add, C, C, CStride},
          {Store, 7, C}};
}
constexpr size_t FirstStrideAdded = 1, CrossProductMasked = 11;

/// A public word goes over the result bus after each instruction.
Code separated(const Code &Body) {
  Code All;
  for (const MadeUpInstruction I : Body)
    All.insert(All.end(), {I, {Set, 0, 0}});
  return All;
}

Report verdict(Code Body, Model Leakage, uint8_t Cleared = 7,
               bool HandWritten = false) {
  for (uint8_t R = 1; R <= Cleared; ++R)
    Body.push_back({Set, R, 0});
  Body.push_back({Return});
  const binary::Image File = assemble(Body);
  Request Asked;
  cantFail(parseSignature("f(secret a, secret b, secret c)", Asked));
  Asked.Entry.Options.Rng = RngKind::Fast;
  Asked.Entry.Options.RngData = Generator;
  Asked.HandWritten = HandWritten;
  Asked.Leakage = Leakage;
  Asked.Processor = &MadeUpCore;
  const auto Lifter = cantFail(File.instructionSet().createLifter(MadeUpCore));
  return verifyEntry(File, *Lifter, Asked);
}

void expectFlaw(const Report &Result, Problem Kind, StringRef Words) {
  ASSERT_EQ(Result.Outcome, Status::Flawed);
  EXPECT_EQ(Result.Findings[0].Kind, Kind);
  EXPECT_TRUE(StringRef(Result.Findings[0].Message).contains(Words))
      << Result.Findings[0].Message;
}

TEST(MadeUpCore, AProductIsSecure) {
  for (const bool HandWritten : {false, true}) {
    EXPECT_EQ(verdict(product(), Model::Value, 7, HandWritten).Outcome,
              Status::Secure);
    EXPECT_EQ(verdict(separated(product()), Model::Transition, 7, HandWritten)
                  .Outcome,
              Status::Secure);
  }
}

TEST(MadeUpCore, UnmaskedCrossProductsLeak) {
  Code Body = product();
  // x5 = a0 & b1 ^ a1 & b0, without the random word.
  Body[CrossProductMasked] = {And, 5, 1, 4};
  expectFlaw(verdict(Body, Model::Value, 7, /*HandWritten=*/true),
             Problem::Value, "depends on a secret");
}

TEST(MadeUpCore, ItsOwnSourcesAreWatched) {
  Code Body = product();
  // Nothing now comes between the two shares of a.
  std::swap(Body[0], Body[FirstStrideAdded]);
  Body[0].D = Body[2].A = 15;
  EXPECT_EQ(verdict(Body, Model::Value).Outcome, Status::Secure);
  expectFlaw(verdict(Body, Model::Transition), Problem::Transition,
             "the result bus");
}

TEST(MadeUpCore, ABranchOnAShareIsFound) {
  Code Body = product();
  Body.insert(Body.end(), {{Skip, 0, 1}, {Set, 0, 0}});
  expectFlaw(verdict(Body, Model::Value), Problem::Timing, "a branch");
}

TEST(MadeUpCore, ItsRegistersAreNamed) {
  expectFlaw(verdict(product(), Model::Value, /*Cleared=*/6), Problem::Residue,
             "left in x7");
}

} // namespace

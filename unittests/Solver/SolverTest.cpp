//===- SolverTest.cpp - Tests of the Z3 wrapper ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Solver/Solver.h"

#include <gtest/gtest.h>

using namespace maskpass;

namespace {

/// One pigeon more than holes, in plain clauses: unsatisfiable and hard.
void requirePigeons(Solver &S, unsigned Holes) {
  std::vector<std::vector<Formula>> In(Holes + 1);
  for (auto &Pigeon : In) {
    for (unsigned H = 0; H < Holes; ++H)
      Pigeon.push_back(S.variable());
    S.require(S.anyOf(Pigeon));
  }
  for (unsigned H = 0; H < Holes; ++H)
    for (unsigned A = 0; A <= Holes; ++A)
      for (unsigned B = 0; B < A; ++B)
        S.require(S.negate(S.both(In[A][H], In[B][H])));
}

TEST(Solver, CountsAndTakesParitiesIncrementally) {
  Solver S(1'000'000);
  std::vector<Formula> X{S.variable(), S.variable(), S.variable()};
  S.require(S.parity(X));
  S.push();
  S.require(S.atLeast(X, 2));
  ASSERT_EQ(S.check(), Answer::Sat);
  EXPECT_TRUE(S.value(S.allOf(X)));
  S.require(S.atMost(X, 2));
  EXPECT_EQ(S.check(), Answer::Unsat);
  S.pop();
  S.require(S.negate(S.either(X[0], X[2])));
  ASSERT_EQ(S.check(), Answer::Sat);
  EXPECT_TRUE(!S.value(X[0]) && S.value(X[1]) && !S.value(X[2]));
}

TEST(Solver, NamesConflictingAssumptions) {
  Solver S(1'000'000);
  Formula A = S.variable(), B = S.variable(), C = S.variable();
  S.require(S.implies(A, B));
  ASSERT_EQ(S.check({C, A, S.negate(B)}), Answer::Unsat);
  std::vector<Formula> Conflict = S.conflict();
  EXPECT_EQ(Conflict.size(), 2u);
  EXPECT_EQ(llvm::count(Conflict, S.negate(B)), 1);
  EXPECT_EQ(S.check({C, A}), Answer::Sat);
}

TEST(Solver, StaysUndecidedOnceItsStepsAreSpent) {
  Solver S(100'000);
  S.push();
  requirePigeons(S, 14);
  EXPECT_EQ(S.check(), Answer::Unknown);
  S.pop();
  EXPECT_EQ(S.check(), Answer::Unknown);
}

} // namespace

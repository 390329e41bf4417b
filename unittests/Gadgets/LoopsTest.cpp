//===- LoopsTest.cpp - Each order of a product takes each pair once -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/Loops.h"
#include "maskpass/Support/Settings.h"

#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace maskpass;

namespace {

bool takesEachPairOnce(ArrayRef<Band> Bands, unsigned Shares) {
  std::vector<std::pair<unsigned, unsigned>> Taken, Wanted;
  for (const Band &Each : Bands)
    for (auto [I, J] : Each.pairs())
      Taken.emplace_back(std::min(I, J), std::max(I, J));
  for (unsigned I = 0; I < Shares; ++I)
    for (unsigned J = I + 1; J < Shares; ++J)
      Wanted.emplace_back(I, J);
  sort(Taken);
  return Taken == Wanted;
}

TEST(Loops, TakeEachPairOnceAtEveryOrder) {
  for (unsigned N = 2; N <= Settings::MaxOrder + 1; ++N) {
    EXPECT_TRUE(takesEachPairOnce(risingRows(N).unroll(), N)) << N;
    EXPECT_TRUE(takesEachPairOnce(fallingRows(N).unroll(), N)) << N;
    EXPECT_TRUE(takesEachPairOnce(fallingRows(N, true).unroll(), N)) << N;
    EXPECT_TRUE(takesEachPairOnce(zigzagBands(N), N)) << N;
    EXPECT_TRUE(takesEachPairOnce(productTiles(N, 16).unroll(), N)) << N;
  }
}

TEST(Loops, ControlWideStripsAloneMissPairs) {
  ProductLoops Loops = fallingRows(12);
  Loops.Strips.pop_back();
  EXPECT_FALSE(takesEachPairOnce(Loops.unroll(), 12));
}

TEST(Loops, AZigzagIsDoneWithItsRows) {
  std::vector<bool> Done(9);
  for (const Band &Each : zigzagBands(Done.size())) {
    for (auto [I, J] : Each.pairs())
      EXPECT_FALSE(Done[I] || Done[J]);
    for (unsigned Row : Each.Rows)
      Done[Row] = true;
  }
  EXPECT_FALSE(is_contained(Done, false));
}

} // namespace

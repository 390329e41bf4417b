//===- GF2Test.cpp - Elimination against spans that are written out -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Support/GF2.h"

#include "maskpass/Support/Random.h"

#include <gtest/gtest.h>

#include <set>

using namespace llvm;
using namespace maskpass;
using namespace maskpass::gf2;

namespace {

constexpr unsigned Columns = 8, Vectors = 7;

/// Spread over several words, and only as long as it must be.
BitVector spread(uint32_t Bits) {
  BitVector Long(Bits == 0 ? 0 : 37 * (bit_width(Bits) - 1) + 1);
  for (; Bits != 0; Bits &= Bits - 1)
    Long.set(37 * countr_zero(Bits));
  return Long;
}

template <Pivot Where> void compareWithEnumeration(uint64_t Seed) {
  Echelon<uint32_t, Where, uint32_t> Short;
  Echelon<BitVector, Where, uint32_t> Long;
  std::set<uint32_t> Span = {0};
  uint32_t Given[Vectors];
  for (unsigned I = 0; I < Vectors; ++I) {
    const uint32_t V = Given[I] = SplitMix64(Seed)[I] % (1 << Columns);
    EXPECT_EQ(Short.insert(V, 1 << I), Span.count(V) == 0);
    EXPECT_EQ(Long.insert(spread(V), 1 << I), Span.count(V) == 0);
    for (const uint32_t Member : std::set(Span))
      Span.insert(Member ^ V);
  }
  ASSERT_EQ(size_t(1) << Short.rank(), Span.size());

  for (uint32_t V = 0; V < 1 << Columns; ++V) {
    uint32_t Rest = V, Used = 0, LongUsed = 0;
    Short.reduce(Rest, Used);
    EXPECT_EQ(Rest == 0, Span.count(V) == 1);
    EXPECT_EQ(Rest ^ Short.reduced(Given[0] ^ 1), Short.reduced(V ^ 1));
    EXPECT_FALSE((Long.reduced(spread(V)) ^= spread(Rest)).any());

    BitVector LongRest = spread(V);
    ASSERT_EQ(Long.reduceLead(LongRest, LongUsed) < 0, Rest == 0);
    EXPECT_TRUE(Rest != 0 || LongUsed == Used);
    for (unsigned I = 0; I < Vectors; ++I)
      Rest ^= (Used >> I & 1) * Given[I];
    EXPECT_EQ(Rest, V);
  }
}

TEST(Echelon, AgreesWithEnumeration) {
  for (uint64_t Seed = 0; Seed < 50; ++Seed) {
    compareWithEnumeration<Pivot::Lowest>(Seed);
    compareWithEnumeration<Pivot::Highest>(Seed);
  }
}

TEST(Echelon, ThePivotDecidesTheRows) {
  Echelon<uint64_t, Pivot::Lowest> Low;
  Echelon<uint64_t, Pivot::Highest> High;
  for (const uint64_t V : {0b0110, 0b1010}) {
    Low.insert(V);
    High.insert(V);
  }
  EXPECT_EQ(Low.rows()[1].Bits, 0b1100u);
  EXPECT_EQ(High.rows()[1].Bits, 0b1010u);
  EXPECT_EQ(Low.reduced(0b0100), 0b1000u);
  EXPECT_EQ(High.reduced(0b0100), 0b0010u);
}

TEST(Echelon, TakesRowsBack) {
  Echelon<BitVector, Pivot::Highest> Span;
  Span.insert(spread(0b011));
  Span.insert(spread(0b110));
  EXPECT_TRUE(Span.contains(spread(0b101)));
  Span.truncate(1);
  EXPECT_FALSE(Span.insert(spread(0b011)));
  EXPECT_TRUE(Span.insert(spread(0b101)));
}

TEST(Eliminate, ClearsOneColumn) {
  std::vector<uint32_t> Rows = {0b011, 0b100, 0b110};
  EXPECT_EQ(eliminate(Rows, uint32_t(0b1010), 1), 2u);
  EXPECT_EQ(Rows, (std::vector<uint32_t>{0b1001, 0b100, 0b1100}));
}

} // namespace

//===- RandomTest.cpp - The seeded generator ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Support/Random.h"

#include <gtest/gtest.h>

using namespace maskpass;

TEST(SplitMix64, GivesThePublishedStream) {
  EXPECT_EQ(SplitMix64()[0], 0xe220a8397b1dcdafu);
  const SplitMix64 Stream(1234567);
  EXPECT_EQ(Stream[4], 16408922859458223821u);
  EXPECT_EQ(Stream[0], 6457827717110365317u);
  EXPECT_EQ(Stream[1], 3203168211198807973u);
}

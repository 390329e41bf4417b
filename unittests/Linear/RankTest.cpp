//===- RankTest.cpp - Ranks of hashed forms, against exact ones -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Linear/Form.h"

#include "gtest/gtest.h"

#include <random>

using namespace maskpass;
using namespace maskpass::linear;

namespace {

TEST(Rank, ComesFromTheLinearMap) {
  Variables New;
  const Form X = New.fresh({Form::Secret, Form::Drawn});
  auto RankOf = [](const Form &Word) { return Span{&Word}.rank(); };
  EXPECT_EQ(RankOf(X), 32u);
  EXPECT_EQ(RankOf(X.moved(Op::Shl, 5)), 27u);
  EXPECT_EQ(RankOf(X.moved(Op::AShr, 31)), 1u);
  EXPECT_EQ(RankOf(X ^ X.moved(Op::RotR, 1)), 31u);
  EXPECT_EQ(RankOf(X ^ X.moved(Op::RotR, 8)), 24u);
  EXPECT_EQ(RankOf(X ^ X.moved(Op::RotR, 1) ^ X.moved(Op::RotR, 6)), 32u);
  EXPECT_EQ(RankOf(X ^ X.moved(Op::ByteSwap, 0)), 16u);
}

TEST(Rank, ShowsWhatTheMasksLeave) {
  Variables New;
  const Form X = New.fresh({Form::Secret, Form::Drawn});
  const Form Other = X.onlyDrawn() ^ New.fresh({Form::Secret});
  EXPECT_TRUE(isHarmless(X ^ X.moved(Op::RotR, 1)));
  EXPECT_FALSE(isHarmless(Other ^ X.moved(Op::RotR, 1)));
  const Form Key = New.fresh({Form::PlainZero, Form::Partner});
  EXPECT_TRUE(isHarmless(Key));
  EXPECT_TRUE(isHarmless(Key.maskTwice()));
  EXPECT_FALSE(isHarmless(Key ^ Key.maskTwice()));
}

/// Words over two drawn words, whose bits are also kept as exact 64-bit rows.
TEST(Rank, AgreesWithExactElimination) {
  struct Word {
    Form Hashed;
    std::array<uint64_t, 32> Exact;
  };
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  Variables New;
  std::vector<Word> Words(2);
  for (unsigned Index : {0, 1}) {
    Words[Index].Hashed = New.fresh({Form::Drawn});
    for (unsigned Bit = 0; Bit < 32; ++Bit)
      Words[Index].Exact[Bit] = uint64_t(1) << (32 * Index + Bit);
  }
  unsigned Deficient = 0;
  for (unsigned Step = 0; Step < 300; ++Step) {
    const Word A = Words[Random() % Words.size()];
    const Word B = Words[Random() % Words.size()];
    const unsigned By = Random() % 32;
    const bool Rotates = Random() % 2;
    Word Sum = {A.Hashed ^ B.Hashed.moved(Rotates ? Op::RotR : Op::LShr, By),
                A.Exact};
    for (unsigned Bit = 0; Bit < (Rotates ? 32 : 32 - By); ++Bit)
      Sum.Exact[Bit] ^= B.Exact[(Bit + By) % 32];
    gf2::Echelon<uint64_t, gf2::Pivot::Lowest> Exact;
    for (unsigned Bit = 0; Bit < 32; ++Bit) {
      Exact.insert(A.Exact[Bit]);
      Exact.insert(Sum.Exact[Bit]);
    }
    Span Hashed{&A.Hashed};
    ASSERT_EQ(Hashed.rank() + Hashed.gain(Sum.Hashed), Exact.rank());
    WideSpan Wide;
    Wide.add(A.Hashed);
    ASSERT_EQ(Wide.addIfIndependent(Sum.Hashed),
              Exact.rank() == Hashed.rank() + 32);
    Deficient += Exact.rank() < 64;
    Words.push_back(Sum);
  }
  EXPECT_GT(Deficient, 0u);
  EXPECT_LT(Deficient, 300u);
}

TEST(Rank, TellsManyWordsApart) {
  constexpr unsigned Count = 50;
  Variables New(Count + 1);
  WideSpan All;
  Form Sum;
  for (unsigned Index = 0; Index < Count; ++Index) {
    const Form Word = New.fresh({Form::Drawn});
    ASSERT_TRUE(All.addIfIndependent(Word));
    Sum ^= Word.moved(Op::RotR, Index % 32);
  }
  const Form Last = New.fresh({Form::Drawn});
  EXPECT_FALSE(All.addIfIndependent(Sum ^ Last.moved(Op::LShr, 1)));
  EXPECT_TRUE(All.addIfIndependent(Sum ^ Last));
}

} // namespace

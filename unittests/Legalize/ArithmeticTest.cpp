//===- ArithmeticTest.cpp - Values and costs of arithmetic ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "../Tables/SampleTables.h"
#include "Kernel.h"

#include "gtest/gtest.h"

using namespace maskpass;

namespace {

/// Products are dear here, and none are packed.
constexpr const char *Fewest = "order=7;scheme=toffoli";

template <typename Body>
unsigned productsOf(Body Build, const char *Options = Fewest) {
  Kernel K(Options);
  ValueId X = K.secret(), Y = K.secret(), Z = K.secret();
  K.output(Build(K.B, X, Y, Z));
  K.check();
  return K.products();
}
#define PRODUCTS(Expression, ...)                                              \
  productsOf([]([[maybe_unused]] Builder &B, [[maybe_unused]] ValueId X,       \
                [[maybe_unused]] ValueId Y,                                    \
                [[maybe_unused]] ValueId Z) { return Expression; },            \
             __VA_ARGS__)

TEST(Arithmetic, AdderSuitsTheOrder) {
  EXPECT_EQ(PRODUCTS(B.add(X, Y), "order=1;rng=fast"), 10u);
  EXPECT_EQ(PRODUCTS(B.add(X, Y), "order=1;rng=polling"), 6u);
  EXPECT_EQ(PRODUCTS(B.add(X, Y), "order=3;rng=fast"), 6u);
}

TEST(Arithmetic, Sums) {
  EXPECT_EQ(PRODUCTS(B.make(Op::Sub, {X, Y}), Fewest), 6u);
  EXPECT_EQ(PRODUCTS(B.add(B.add(X, Y), Z), Fewest), 7u);
  EXPECT_EQ(PRODUCTS(B.make(Op::Sub, {B.make(Op::Sub, {X, Y}), Z}), Fewest),
            7u);
  EXPECT_EQ(PRODUCTS(B.withConstant(Op::Add, X, 0x12345679), Fewest), 5u);
  EXPECT_EQ(PRODUCTS(B.mask(B.add(X, Y), 0xff), Fewest), 4u);
  EXPECT_EQ(PRODUCTS(B.add(B.mask(X, 15), B.mask(Y, 15)), Fewest), 3u);
  EXPECT_EQ(PRODUCTS(B.withConstant(Op::Mul, X, 7), Fewest), 6u);
  EXPECT_EQ(PRODUCTS(B.make(Op::Mul, {X, Y}), Fewest), 68u);
}

/// The loaded word is shifted out of the result, but the load still runs.
TEST(Arithmetic, ADeclassifiedAddressStaysRight) {
  Kernel K(Fewest);
  Builder &B = K.B;
  const ValueId X = K.secret(), Y = K.secret();
  const ValueId Word = B.load(B.declassify(B.add(X, Y)), NoValue, 0, {0, 1});
  K.output(B.add(B.shl(Word, 8), K.publicWord()), 1);
  K.check();
  EXPECT_EQ(K.count(Op::Declassify), 1u);
  EXPECT_EQ(K.products(), PRODUCTS(B.add(X, Y), Fewest));
}

TEST(Arithmetic, Comparisons) {
  EXPECT_EQ(PRODUCTS(B.make(Op::Eq, {X, Y}), Fewest), 5u);
  EXPECT_EQ(PRODUCTS(B.withConstant(Op::Ne, B.mask(X, 255), 0), Fewest), 3u);
  EXPECT_EQ(PRODUCTS(B.make(Op::ULt, {X, Y}), Fewest), 6u);
  EXPECT_EQ(PRODUCTS(B.make(Op::SLt, {B.ashr(X, 24), B.ashr(Y, 24)}), Fewest),
            4u);
  EXPECT_EQ(
      PRODUCTS(B.ashr(B.withConstant(Op::Sub, B.mask(X, 255), 1), 8), Fewest),
      3u);
  EXPECT_EQ(PRODUCTS(B.make(Op::Select, {B.mask(X, 1), Y, Z}), Fewest), 1u);
}

TEST(Arithmetic, LinearStaysLinear) {
  EXPECT_EQ(PRODUCTS(B.make(Op::Sub, {B.constant(0), B.mask(X, 1)}), Fewest),
            0u);
  EXPECT_EQ(PRODUCTS(B.withConstant(Op::Sub, B.lshr(X, 31), 1), Fewest), 0u);
  EXPECT_EQ(
      PRODUCTS(B.withConstant(Op::Mul, B.mask(X, 0x01010101), 0x1b), Fewest),
      0u);
  EXPECT_EQ(PRODUCTS(B.make(Op::Sub, {B.mask(X, 0x80808080),
                                      B.mask(B.lshr(X, 7), 0x01010101)}),
                     Fewest),
            0u);
  EXPECT_EQ(
      PRODUCTS(B.make(Op::Sub, {B.constant(255), B.mask(X, 255)}), Fewest), 0u);
  EXPECT_EQ(PRODUCTS(B.withConstant(Op::Or, X, 0xf0), Fewest), 0u);
}

TEST(Arithmetic, SmallCones) {
  EXPECT_EQ(PRODUCTS(B.bitOr(B.bitAnd(X, Y), B.bitAnd(B.bitNot(X), Z)), Fewest),
            1u);
  EXPECT_EQ(
      PRODUCTS(B.bitOr(B.bitOr(B.bitAnd(X, Y), B.bitAnd(X, Z)), B.bitAnd(Y, Z)),
               Fewest),
      1u);
  EXPECT_EQ(PRODUCTS(B.bitAnd(X, B.withConstant(Op::Xor, X, 5)), Fewest), 0u);
}

TEST(Arithmetic, PublicMaskSelectsLinearly) {
  Kernel K;
  ValueId Mask = K.B.mask(K.publicWord(), 255);
  ValueId Other = K.B.withConstant(Op::Xor, Mask, 255);
  K.output(
      K.B.bitOr(K.B.bitAnd(K.secret(1), Mask), K.B.bitAnd(K.secret(1), Other)));
  K.check();
  EXPECT_EQ(K.products(), 0u);
}

TEST(Arithmetic, CommonFactor) {
  Kernel K;
  ValueId Factor = K.secret(), Sum = K.secret();
  for (int I = 0; I < 6; ++I)
    Sum =
        K.B.bitXor(K.B.bitXor(Sum, K.secret()), K.B.bitAnd(K.secret(), Factor));
  K.output(Sum);
  K.check();
  EXPECT_EQ(K.products(), 1u);
}

TEST(Arithmetic, WideSumsShareOneNetworkForEachWord) {
  for (unsigned Operands = 2; Operands <= 5; ++Operands) {
    Kernel K(Fewest);
    ValueId Low = K.secret(), High = K.secret();
    for (unsigned I = 1; I < Operands; ++I) {
      ValueId Other = K.secret();
      High =
          K.B.add(K.B.add(High, K.secret()), K.B.make(Op::Carry, {Low, Other}));
      Low = K.B.add(Low, Other);
    }
    K.output(Low);
    K.output(High);
    K.check();
    EXPECT_EQ(K.products(), 12 + 2 * (Operands - 2));
  }
}

/// Any operation on any mixture of secret, public, narrow and signed words.
class RandomCode {
public:
  RandomCode(Kernel &K, unsigned Seed) : K(K), B(K.B), Random(Seed) {
    Pool = {K.secret(), K.secret(1), K.publicWord(), K.secret(2), K.secret()};
  }

  void fill() {
    // Some programs keep to a few operations, so that patterns arise.
    unsigned First = Random() % 20, Count = 2 + Random() % 19;
    for (unsigned Steps = 2 + Random() % 24; Steps--;)
      Pool.push_back(step((First + Random() % Count) % 20));
    K.output(Pool.back(), 1 << Random() % 3);
    for (unsigned Outputs = Random() % 3; Outputs--;)
      K.output(pick(), 1 << Random() % 3);
  }

private:
  ValueId pick() {
    if (Random() % 10 == 0)
      return B.constant(awkwardWord(Random));
    size_t Recent = Random() % 2 ? 3 : Pool.size();
    return Pool[Pool.size() - 1 - Random() % Recent];
  }

  ValueId step(unsigned Kind) {
    static constexpr Op Binary[] = {Op::Or,  Op::And, Op::Xor, Op::Add,
                                    Op::Sub, Op::Eq,  Op::ULt, Op::SLt};
    static constexpr Op Shifts[] = {Op::Shl, Op::LShr, Op::AShr, Op::RotR};
    ValueId X = pick(), Y = pick();
    switch (Kind) {
    case 8:
      return B.make(Op::Select, {B.mask(pick(), 1), X, Y});
    case 9:
      return B.withConstant(Op::Mul, X, awkwardWord(Random));
    case 10:
      Pool.push_back(B.make(Op::Mul, {X, Y}));
      return Random() % 4 ? Pool.back() : B.make(Op::MulHigh, {X, Y});
    case 11:
      Pool.push_back(B.make(Op::Sub, {X, Y}));
      return B.make(Op::ULt, {X, Y});
    case 12:
      High = B.add(B.add(High, Y), B.make(Op::Carry, {Low, X}));
      Low = B.add(Low, X);
      return Random() % 3 ? X : Random() % 2 ? Low : High;
    case 13:
      if (Random() % 2)
        return K.lookup(randomTable(1 + Random() % 3, 12, 1), X);
      return B.make(Op::ByteSwap, {X});
    case 14:
    case 15:
      return B.withConstant(Shifts[Random() % 4], X, Random() % 32);
    case 16:
      return B.make(Shifts[Random() % 4], {X, B.mask(Pool[2], 31)});
    case 17:
      return B.mask(X, awkwardWord(Random));
    case 18:
      return B.withConstant(Op::Xor, X, awkwardWord(Random));
    case 19:
      return B.bitNot(X);
    default:
      return B.make(Binary[Kind], {X, Y});
    }
  }

  Kernel &K;
  Builder &B;
  std::mt19937 Random;
  std::vector<ValueId> Pool;
  ValueId Low = K.secret(), High = K.secret();
};

TEST(Arithmetic, RandomPrograms) {
  const char *Options[] = {"rng=fast", "order=7", "order=2;scheme=pini"};
  unsigned Count = getenv("MASKPASS_LONG") ? 40000 : 1500;
  for (unsigned Seed = 0; Seed < Count && !HasFailure(); ++Seed) {
    SCOPED_TRACE(Seed);
    Kernel K(Options[Seed % 3]);
    RandomCode(K, Seed).fill();
    K.check(24);
  }
}

} // namespace

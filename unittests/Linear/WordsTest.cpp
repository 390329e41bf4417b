//===- WordsTest.cpp - Which words under linear masks may meet ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Linear/Words.h"

#include "maskpass/Passes/Passes.h"
#include "maskpass/Program/Builder.h"
#include "maskpass/Program/Parser.h"

#include "llvm/ADT/STLExtras.h"

#include "gtest/gtest.h"

#include <map>

using namespace llvm;
using namespace maskpass;
using namespace maskpass::linear;

namespace {

/// Writes the shared level with the labels that `share` gives. With each word
/// go the values that its lowest bit takes, for all the secrets and masks.
class Transitions : public testing::Test {
protected:
  /// Bits of a row of the truth tables: the secrets are the lowest.
  static constexpr unsigned Secrets = 4, Masks = 7;
  using Table = std::vector<bool>;
  struct Sharing {
    ValueId Zero, One;
  };

  Transitions() : B(P, F) { B.addBlock(); }

  ValueId word(Op Code, ArrayRef<ValueId> Args, Exposure Shows) {
    Inst I;
    I.Code = Code;
    I.Args.assign(Args.begin(), Args.end());
    I.Shows = Shows;
    const ValueId V = B.append(I);
    if (Code == Op::Xor || Code == Op::And)
      if (Tables.count(Args[0]) && Tables.count(Args[1]))
        for (auto [X, Y] : zip_equal(Tables[Args[0]], Tables[Args[1]]))
          Tables[V].push_back(evaluate(Code, X, Y));
    return V;
  }
  ValueId variable(Op Code, Exposure Shows, unsigned Bits) {
    const ValueId V = word(Code, {}, Shows);
    for (unsigned Row = 0; Row < 1u << (Secrets + Masks); ++Row)
      Tables[V].push_back(popcount(Row & Bits) % 2);
    return V;
  }
  static Exposure whole(unsigned Index) {
    return Exposure::ranked(Exposure::Whole, Index);
  }
  ValueId draw() { return variable(Op::Random, whole(1), NextMask <<= 1); }
  /// Both shares of a wiped word are zero.
  Sharing load(bool Wiped = false) {
    const unsigned Callers = Wiped ? 0 : NextMask <<= 1;
    const unsigned Secret =
        Wiped ? 0 : std::exchange(NextSecret, 2 * NextSecret);
    return {variable(Op::Load, Exposure::share(0), Secret | Callers),
            variable(Op::Load, Exposure::share(1), Callers)};
  }
  Sharing remask(Sharing X, ValueId Mask) {
    return {word(Op::Xor, {X.Zero, Mask}, whole(0)),
            word(Op::Xor, {X.One, Mask}, whole(1))};
  }
  Sharing input(bool Wiped = false) {
    const Sharing Loaded = load(Wiped);
    return remask(Loaded, draw());
  }
  /// Leaves the products and the sums in Products and Sums.
  Sharing gate(Sharing X, Sharing Y, Sharing Target) {
    Products.clear();
    Sums.clear();
    for (auto [A, C] : {std::pair(X.Zero, Y.One), std::pair(X.Zero, Y.Zero),
                        std::pair(X.One, Y.Zero), std::pair(X.One, Y.One)}) {
      Products.push_back(
          word(Op::And, {A, C}, Exposure::ranked(Exposure::Cross, 0)));
      Sums.push_back(Target.Zero = word(
                         Op::Xor, {Target.Zero, Products.back()},
                         Sums.size() < 3 ? Exposure::ranked(Exposure::Half, 0)
                                         : whole(0)));
    }
    return Target;
  }
  bool mayMeet(ValueId X, ValueId Y) { return Words(F).mayMeet(X, Y); }

  /// By counting: whether the two bits together depend on the secrets.
  bool leaks(ValueId X, ValueId Y) {
    std::array<std::array<unsigned, 4>, 1 << Secrets> Counts = {};
    for (auto [Row, Bit] : enumerate(Tables.at(X)))
      ++Counts[Row % Counts.size()][2 * Bit + Tables.at(Y)[Row]];
    return !all_equal(Counts);
  }

  Program P;
  Function F;
  Builder B;
  std::vector<ValueId> Products, Sums;
  std::map<ValueId, Table> Tables;
  unsigned NextSecret = 1, NextMask = 1 << (Secrets - 1);
};

TEST_F(Transitions, WithinAGate) {
  const Sharing X = input(), Y = input(), Target = input();
  gate(X, Y, Target);
  for (ValueId Sum : ArrayRef(Sums).drop_back())
    for (ValueId Other : {Products[0], Products[3], X.Zero, Y.One})
      EXPECT_TRUE(mayMeet(Sum, Other));
  EXPECT_TRUE(mayMeet(Target.Zero, Sums[0]));
  EXPECT_TRUE(mayMeet(Sums[2], Sums[3]));
  EXPECT_TRUE(mayMeet(Products[0], X.Zero));
  EXPECT_FALSE(mayMeet(Products[0], Y.Zero));
  EXPECT_FALSE(mayMeet(Products[0], Products[1]));
  EXPECT_FALSE(mayMeet(Target.Zero, Sums[1]));
  // Share 1 is not exempt, and the new share 0 must not overwrite the old.
  EXPECT_FALSE(mayMeet(Target.One, Sums[0]));
  EXPECT_FALSE(mayMeet(Target.Zero, Sums[3]));
  EXPECT_TRUE(mayMeet(X.One, Products[3]));
}

TEST_F(Transitions, InARemask) {
  const Sharing X = input(), Y = input(), New = remask(X, Y.One);
  EXPECT_FALSE(mayMeet(X.Zero, X.One));
  EXPECT_FALSE(mayMeet(New.Zero, New.One));
  EXPECT_TRUE(mayMeet(New.Zero, X.Zero));
  EXPECT_TRUE(mayMeet(New.Zero, Y.Zero));
}

/// The other word's mask is independent of the target's, but not once the
/// products in the sum are known.
TEST_F(Transitions, ASumCountsItsOwnOperands) {
  const Sharing X = input(), Y = input(), Target = input();
  const ValueId Other = remask(Target, X.One).Zero;
  gate(X, Y, Target);
  EXPECT_TRUE(leaks(Sums[1], Other));
  EXPECT_FALSE(mayMeet(Sums[1], Other));
}

TEST_F(Transitions, APortSeesTheWordBeforeTheShifter) {
  const Sharing Y = input();
  const ValueId Low = word(Op::And, {Y.One, B.constant(1)}, whole(1));
  const ValueId High = word(Op::LShr, {Y.Zero, B.constant(1)}, whole(0));
  EXPECT_TRUE(mayMeet(Low, High));
  EXPECT_FALSE(mayMeet(Low, Y.Zero));
}

TEST_F(Transitions, AWordOfNoKnownShapeMeetsNothing) {
  const Sharing X = input(), Y = input();
  const ValueId Odd = word(Op::Or, {X.Zero, X.Zero}, whole(0));
  EXPECT_TRUE(mayMeet(X.Zero, Y.Zero));
  EXPECT_FALSE(mayMeet(Odd, Y.Zero));
}

/// Three gates that use their masks again. No pair that may meet leaks.
TEST_F(Transitions, AgreeWithCounting) {
  const Sharing X = input(), Y = input(), Z = input(true), Key = load();
  const Sharing First = gate(X, Y, Z);
  const Sharing Keyed = {word(Op::Xor, {Y.Zero, Key.Zero}, whole(0)),
                         word(Op::Xor, {Y.One, Key.One}, whole(1))};
  const Sharing Second = gate(First, Keyed, {X.One, X.One});
  gate(remask(Second, Z.One), Keyed, remask(First, Y.One));
  Words Judge(F);
  unsigned Allowed = 0, Leaking = 0;
  for (ValueId A : make_first_range(Tables))
    for (ValueId C : make_first_range(Tables)) {
      const bool Allows = Judge.mayMeet(A, C), Leaks = leaks(A, C);
      EXPECT_FALSE(Allows && Leaks) << A << " " << C;
      Allowed += Allows;
      Leaking += Leaks;
    }
  EXPECT_GT(Allowed, Tables.size() * Tables.size() / 2);
  EXPECT_GT(Leaking, 100u);
}

/// The loop never changes the mask of $c, so only its share 0 is a parameter.
TEST(Loops, AShareKeepsItsPartnerOutside) {
  Program P = cantFail(parsePrograms(R"(
level legal
settings scheme=linear
parameter secret s [bytes=4]
parameter value n
function f
b0(%s, %t, %n):
  $a = draw
  $b = draw
  $first = draw
  jump b1($first)
b1($c): [depth=1]
  $next = gate $a, $b, $c
  branch %n b1($next) b2()
b2():
  store32 $next, %s, %t [output]
  return
composed register-probing
)",
                                     "loop"))[0]
                  .Code;
  for (StringRef Pass : {"prove", "share"})
    cantFail(runPasses(P, cantFail(passesNamed(Pass))));
  const Function &F = P.Functions[0];
  ASSERT_EQ(F.Blocks[1].Params.size(), 1u);
  const ValueId Share = F.Blocks[1].Params[0];
  Words Judge(F);
  EXPECT_FALSE(Judge.mayMeet(Share, F.Blocks[0].Edges[0].Args[0]));
  EXPECT_TRUE(Judge.mayMeet(Share, F.Blocks[0].Insts[0]));
}

} // namespace

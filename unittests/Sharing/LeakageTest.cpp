//===- LeakageTest.cpp - Words and pairs of words at order 1 --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Runs small loops on two shares, with each secret word all zeros or all
/// ones, so that the 32 lanes are 32 experiments. A word, and each pair that
/// the succession rule calls harmless, must look the same for every secret.

#include "Lowering.h"

#include "maskpass/Gadgets/Succession.h"
#include "maskpass/Program/Builder.h"
#include "maskpass/Toffoli/Toffoli.h"

#include "llvm/ADT/bit.h"
#include "gtest/gtest.h"

#include <random>

using namespace llvm;
using namespace maskpass;

namespace {

constexpr unsigned Runs = 96, Passes = 2, Stride = 32;
/// Seven standard deviations of the difference of two counts.
constexpr int Tolerance = 275;

using Round = std::function<void(Builder &, std::vector<ValueId> &)>;

/// A loop over a state of Size words, with PINI products.
Program loopOf(unsigned Size, const Round &Body, Scheme Masking) {
  Program P;
  P.Options.Masking = Masking;
  P.Options.Leakage = Model::Transition;
  Function &F = P.Functions.emplace_back();
  Builder B(P, F);
  const BlockId Entry = B.addBlock(), Loop = B.addBlock(1), Exit = B.addBlock();
  const ValueId Address = B.addParam(Entry, SharingDomain::Public),
                Step = B.constant(Stride);
  Edge In = {Loop, {B.constant(Passes)}};
  const ValueId Left = B.addParam(Loop, SharingDomain::Public);
  std::vector<ValueId> State;
  for (unsigned I = 0; I < Size; ++I) {
    In.Args.push_back(B.load(Address, Step, 4 * I, {1, 4, 4}));
    State.push_back(B.addParam(Loop, SharingDomain::Boolean));
  }
  B.Current = Loop;
  Body(B, State);
  Edge Again = {Loop, {B.add(Left, B.constant(-1))}};
  for (ValueId &Word : State)
    Again.Args.push_back(Word = B.asSecret(Word));
  B.Current = Exit;
  for (auto [I, Word] : enumerate(State))
    B.store(Word, Address, Step, 4 * I, {1, 4, 4});
  for (ValueId V : F.Blocks[Loop].Insts)
    if (F.isProduct(V))
      F[V].By = GadgetKind::Pini;
  F.Blocks[Entry].Ends = Block::Jump;
  F.Blocks[Entry].Edges = {In};
  F.Blocks[Loop].Ends = Block::Branch;
  F.Blocks[Loop].Value = Again.Args[0];
  F.Blocks[Loop].Edges = {Again, {Exit, {}}};
  F.Blocks[Exit].Ends = Block::Return;
  return P;
}

/// One execution of an instruction, over all runs.
struct Sample {
  Exposure Shows;
  unsigned BlockRun;
  std::array<uint32_t, Runs> Words;
};

std::vector<Sample> trace(const Function &F, unsigned Secrets,
                          std::mt19937 &Random) {
  std::vector<Sample> Trace;
  for (unsigned Run = 0; Run < Runs; ++Run) {
    uint32_t Memory[2 * Stride / 4];
    for (unsigned I = 0; I < Stride / 4; ++I)
      Memory[I] = -(Secrets >> I & 1) ^ (Memory[Stride / 4 + I] = Random());
    std::vector<uint32_t> Values, Passed = {0};
    for (const Inst &I : F.Values)
      Values.push_back(I.Imm);
    size_t Next = 0;
    unsigned BlockRun = 0;
    auto Set = [&](ValueId V, uint32_t Word) {
      Values[V] = Word;
      if (F[V].Shows.What == Exposure::Public)
        return;
      if (!Run)
        Trace.push_back({F[V].Shows, BlockRun, {}});
      Trace[Next++].Words[Run] = Word;
    };
    for (const Block *B = &F.Blocks[0];; ++BlockRun) {
      for (auto [Param, Word] : zip_equal(B->Params, Passed))
        Set(Param, Word);
      for (ValueId V : B->Insts) {
        const Inst &I = F[V];
        if (I.Code == Op::Random)
          Set(V, Random());
        else if (I.Code == Op::Load)
          Set(V, Memory[I.Imm / 4]);
        else if (I.Code == Op::Store)
          Set(V, Memory[I.Imm / 4] = Values[I.Args[0]]);
        else
          Set(V, evaluate(I.Code, Values[I.Args[0]], Values[I.Args.back()]));
      }
      if (B->Ends == Block::Return)
        break;
      const Edge &E = B->Edges[B->Ends == Block::Branch && !Values[B->Value]];
      Passed.clear();
      for (ValueId Arg : E.Args)
        Passed.push_back(Values[Arg]);
      B = &F.Blocks[E.To];
    }
  }
  return Trace;
}

int distance(const Sample &A, const Sample &B) {
  int Bits = 0;
  for (unsigned Run = 0; Run < Runs; ++Run)
    Bits += popcount(A.Words[Run] ^ B.Words[Run]);
  return Bits;
}

using PairRule = std::function<bool(const Sample &, const Sample &)>;

bool byTheRule(const Sample &A, const Sample &B) {
  static SuccessionRule Rule;
  return Rule.harmless(A.Shows, B.Shows,
                       {true, true, A.BlockRun == B.BlockRun});
}

/// How many words and permitted pairs tell some secret from zero.
unsigned countLeaks(const Program &P, const PairRule &Permitted = byTheRule) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the test is repeatable.
  std::mt19937 Random(1);
  const std::vector<Sample> Zero = trace(P.Functions[0], 0, Random);
  const Sample Nothing = {};
  unsigned Leaks = 0;
  for (unsigned Secrets : {0xffu, 0x55u, 0x96u, 0x0cu}) {
    const std::vector<Sample> Other = trace(P.Functions[0], Secrets, Random);
    auto Differ = [](int A, int B) { return std::abs(A - B) > Tolerance; };
    for (size_t I = 0; I < Zero.size(); ++I) {
      Leaks += Differ(distance(Zero[I], Nothing), distance(Other[I], Nothing));
      for (size_t J = 0; J < I; ++J)
        Leaks +=
            Permitted(Zero[J], Zero[I]) &&
            Differ(distance(Zero[I], Zero[J]), distance(Other[I], Other[J]));
    }
  }
  return Leaks;
}

unsigned randomsInLoop(const Program &P) {
  const Function &F = P.Functions[0];
  return count_if(F.Blocks[1].Insts,
                  [&](ValueId V) { return F[V].Code == Op::Random; });
}

void chi(Builder &B, std::vector<ValueId> &X) {
  const std::vector<ValueId> Old = X;
  for (size_t I = 0, N = X.size(); I < N; ++I)
    X[I] = B.bitXor(Old[I],
                    B.bitAnd(B.bitNot(Old[(I + 1) % N]), Old[(I + 2) % N]));
  X[0] = B.bitXor(X[0], X[2]);
}

Program shared(Program P) {
  EXPECT_EQ(toString(lowerAsItIs(P)), "");
  return P;
}

TEST(Toffoli, ChiDrawsNothingAndLeaksNothing) {
  for (unsigned Size : {3, 5, 7}) {
    const Program P = shared(loopOf(Size, chi, Scheme::Toffoli));
    EXPECT_EQ(randomsInLoop(P), 0u) << Size;
    EXPECT_EQ(countLeaks(P), 0u) << Size;
  }
}

TEST(Toffoli, ControlSharesOfOneIndexLeakAcrossAGate) {
  Program P = loopOf(5, chi, Scheme::Toffoli);
  P.Options.Leakage = Model::Value;
  P = shared(P);
  EXPECT_EQ(countLeaks(P, [](auto &, auto &) { return false; }), 0u);
  EXPECT_GT(countLeaks(P), 0u);
}

TEST(Toffoli, ControlAGateWithoutAPadLeaks) {
  Program P = shared(loopOf(5, chi, Scheme::Toffoli));
  Function &F = P.Functions[0];
  // The last word drawn on the way in is the first sharing of zero.
  F.Blocks[0].Edges[0].Args.back() = Builder(P, F).constant(0);
  EXPECT_GT(countLeaks(P, [](auto &, auto &) { return false; }), 0u);
}

/// Mostly invertible steps, with some that lose rank or keep old values.
Round randomRound(unsigned Seed) {
  return [Seed](Builder &B, std::vector<ValueId> &X) {
    std::mt19937 Random(Seed);
    std::vector<ValueId> Earlier = X;
    auto Pick = [&] {
      const ValueId V = Random() % 6 ? X[Random() % X.size()]
                                     : Earlier[Random() % Earlier.size()];
      return Random() % 3 ? V : B.bitNot(V);
    };
    for (unsigned Step = 0; Step < 8; ++Step) {
      const ValueId First = Pick(), Second = Pick();
      const ValueId Term = Random() % 3 ? B.bitAnd(First, Second) : First;
      ValueId &Target = X[Random() % X.size()];
      Target = Random() % 12 ? B.bitXor(Target, Term) : Term;
      Earlier.push_back(Random() % 4 ? Target : Term);
    }
  };
}

TEST(Toffoli, RandomLoopsLeakNothing) {
  unsigned Saved = 0;
  for (unsigned Seed = 0; Seed < 150; ++Seed) {
    const Program P = shared(loopOf(5, randomRound(Seed), Scheme::Toffoli));
    const Program Plain = shared(loopOf(5, randomRound(Seed), Scheme::Pini));
    Saved += randomsInLoop(Plain) - randomsInLoop(P);
    ASSERT_EQ(countLeaks(P), 0u) << "seed " << Seed;
  }
  EXPECT_GT(Saved, 150u);
}

/// Points one operand of a gate at another secret from before that gate.
bool mutateAGate(Function &F, unsigned Seed) {
  std::mt19937 Random(Seed);
  const Block &Loop = F.Blocks[1];
  std::vector<ValueId> Earlier;
  for (ValueId V : concat<const ValueId>(Loop.Params, Loop.Insts)) {
    if (F[V].Code == Op::Toffoli && Random() % 2) {
      const ValueId Other = Earlier[Random() % Earlier.size()];
      F[V].Args[Random() % 3] = Other;
      return true;
    }
    if (F[V].isSecret())
      Earlier.push_back(V);
  }
  return false;
}

TEST(Toffoli, TheCheckOfThePadsRejectsEachMutantThatLeaks) {
  unsigned Leaking = 0, Accepted = 0;
  for (unsigned Seed = 0; Seed < 400; ++Seed) {
    Program P = loopOf(5, randomRound(Seed), Scheme::Toffoli);
    P.Options.Leakage = Model::Value;
    cantFail(lowerAsItIs(P, "toffoli"));
    if (!mutateAGate(P.Functions[0], Seed))
      continue;
    const bool Passes = !checkPads(P.Functions[0]);
    for (StringRef Pass : {"fuse", "share"})
      cantFail(runPasses(P, cantFail(passesNamed(Pass))));
    const bool Leaks = countLeaks(P, [](auto &, auto &) { return false; });
    EXPECT_FALSE(Passes && Leaks) << "seed " << Seed;
    Leaking += Leaks;
    Accepted += Passes;
  }
  EXPECT_GT(Leaking, 20u);
  EXPECT_GT(Accepted, 20u);
}

TEST(Succession, HarmlessPairsLeakNothing) {
  for (unsigned Seed = 0; Seed < 40; ++Seed)
    ASSERT_EQ(countLeaks(shared(loopOf(5, randomRound(Seed), Scheme::Pini))),
              0u)
        << "seed " << Seed;
  Program Isw = loopOf(5, chi, Scheme::Isw);
  for (Inst &I : Isw.Functions[0].Values)
    if (I.Code == Op::And)
      I.By = GadgetKind::Isw;
  Isw = shared(Isw);
  EXPECT_EQ(countLeaks(Isw), 0u);
  EXPECT_GT(countLeaks(Isw, [](auto &, auto &) { return true; }), 0u);
}

} // namespace

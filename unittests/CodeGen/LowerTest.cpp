//===- LowerTest.cpp - The machine layer on a core that is not Arm's ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "ToyEmulator.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include "gtest/gtest.h"

#include <functional>

using namespace maskpass;
using namespace maskpass::toy;

namespace {

/// Share i of word w lies at State + 4 * (w * Shares + i).
constexpr uint32_t State = 0x1000;
using Secrets = std::vector<uint32_t>;

/// An entry that takes State, and what it should make of the words there.
struct Kernel {
  explicit Kernel(llvm::StringRef List, size_t Words) : Words(Words) {
    P.Options.Leakage = Model::Transition;
    P.Options.Rng = RngKind::Fast;
    P.Options.RngData = RngData;
    P.Options.RngStatus = RngStatus;
    llvm::cantFail(P.Options.parse(List));
    P.Functions.emplace_back().Name = "entry";
  }

  MFunction start() const {
    MFunction F("entry", P.shares());
    F.IsEntry = true;
    F.Blocks.emplace_back().Params = {F.addValue()};
    return F;
  }

  llvm::Expected<Lowered> lowered(const InstrInfo &Isa) const {
    return lower(P, Isa, Selected, ToyCore.Registers.Allocatable);
  }

  Program P;
  size_t Words;
  std::vector<MFunction> Selected;
  std::function<Secrets(Secrets)> Plain;
  uint32_t Result = 0;
};

/// Three passes of random XORs over the words, one operation on all the shares
/// at a time. Between passes the words move round by one place.
Kernel linearLoop(const InstrInfo &Isa, llvm::StringRef List, size_t Words,
                  unsigned Seed) {
  constexpr uint32_t Passes = 3;
  Kernel K(List, Words);
  const unsigned Shares = K.P.shares(), All = Words * Shares;
  std::mt19937 Random(Seed);
  std::vector<std::pair<size_t, size_t>> Xors;
  for (size_t Left = 2 * Words; Left--;) {
    const size_t To = Random() % Words;
    Xors.emplace_back(To, (To + 1 + Random() % (Words - 1)) % Words);
  }

  MFunction F = K.start();
  F.Blocks.resize(3);
  MBlock &Entry = F.Blocks[0], &Loop = F.Blocks[1], &Exit = F.Blocks[2];
  auto ShareAt = [&](unsigned Place) {
    WordLabel Label;
    Label.Shows = Exposure::share(Place % Shares);
    return F.addValue(Label);
  };
  std::vector<VReg> Now;
  for (unsigned At = 0; At < All; ++At) {
    Now.push_back(ShareAt(At));
    Entry.Insts.emplace_back(MOp::Load, Now[At], Entry.Params[0], None, 4 * At);
    Loop.Params.push_back(ShareAt(At));
  }
  Now.push_back(F.constant(Passes));
  Entry.Ends = Block::Jump;
  Entry.Edges = {{1, Now}};

  Loop.Params.push_back(F.addValue());
  Now = Loop.Params;
  for (auto [To, From] : Xors) {
    for (unsigned I = 0; I < Shares; ++I) {
      VReg &Word = Now[To * Shares + I];
      Loop.Insts.push_back(Isa.gate(InstrInfo::Gate::Xor, ShareAt(I), Word,
                                    Now[From * Shares + I]));
      Word = Loop.Insts.back().Dst;
    }
  }
  std::rotate(Now.begin(), Now.begin() + Shares, Now.begin() + All);
  Loop.Insts.push_back(Isa.addConstant(F.addValue(), Now[All], -1));
  Now[All] = Loop.Insts.back().Dst;
  Loop.Insts.emplace_back(MOp::Compare, None, Now[All], None);
  Loop.Ends = Block::Branch;
  Loop.Edges = {{1, Now}, {2, {}}};
  Loop.Weight = Passes;

  for (unsigned At = 0; At < All; ++At)
    Exit.Insts.emplace_back(MOp::Store, None, Entry.Params[0], Now[At], 4 * At);
  Exit.Ends = Block::Return;
  Exit.Result = Entry.Params[0];
  K.Result = State;
  K.Selected.push_back(std::move(F));
  K.Plain = [Xors](Secrets S) {
    for (unsigned Pass = 0; Pass < Passes; ++Pass) {
      for (auto [To, From] : Xors)
        S[To] ^= S[From];
      std::rotate(S.begin(), S.begin() + 1, S.end());
    }
    return S;
  };
  return K;
}

/// Refreshes word 1, then sets word 0 to (word 1 & word 2) ^ word 3.
Kernel product(const InstrInfo &Isa, llvm::StringRef List, GadgetKind Kind) {
  Kernel K(List, 4);
  MFunction F = K.start();
  MBlock &B = F.Blocks[0];
  auto Call = [&](GadgetCall Gadget, std::initializer_list<unsigned> Words) {
    CallSite Site = routineCall(K.P, Gadget);
    for (unsigned Word : Words) {
      Site.Args.push_back(F.addValue());
      B.Insts.push_back(Isa.addConstant(Site.Args.back(), B.Params[0],
                                        4 * Word * K.P.shares()));
    }
    B.Insts.push_back(F.call(std::move(Site)));
  };
  Call({GadgetKind::Refresh}, {1, 1});
  Call({Kind, true}, {0, 1, 2, 3});
  B.Ends = Block::Return;
  B.Result = F.constant(K.Result = 7);
  K.Selected.push_back(std::move(F));
  K.Plain = [](Secrets S) {
    S[0] = (S[1] & S[2]) ^ S[3];
    return S;
  };
  return K;
}

/// Runs Code on fresh shares of Input, and checks what it computes.
ToyEmulator runOn(const Kernel &K, const Lowered &Code, const Secrets &Input,
                  std::mt19937 &Random) {
  const unsigned Shares = K.P.shares();
  ToyEmulator Core(Code, Random());
  for (size_t Word = 0; Word < K.Words; ++Word) {
    uint32_t Rest = Input[Word];
    for (unsigned I = Shares; I--;)
      Rest ^= Core.Memory[State + 4 * (Word * Shares + I)] =
          I ? uint32_t(Random()) : Rest;
  }
  EXPECT_EQ(Core.run({State}), K.Result);
  Secrets Output(K.Words);
  for (size_t At = 0; At < K.Words * Shares; ++At)
    Output[At / Shares] ^= Core.Memory.lookup(State + 4 * At);
  EXPECT_EQ(Output, K.Plain(Input));
  return Core;
}

Secrets randomSecrets(size_t Words, std::mt19937 &Random) {
  Secrets S(Words);
  for (uint32_t &Word : S)
    Word = Random();
  return S;
}

/// Whether some transition flips more bits on zero secrets than on random ones,
/// or fewer. Each bit is a trial, and the bound is over seven deviations.
bool leaks(const Kernel &K, const Lowered &Code) {
  constexpr int Runs = 128, Bound = Runs * 32 / 12;
  std::mt19937 Random(K.Words);
  std::vector<int> Difference;
  for (int Run = 0; Run < 2 * Runs; ++Run) {
    const Secrets Input =
        Run % 2 ? randomSecrets(K.Words, Random) : Secrets(K.Words);
    const ToyEmulator Core = runOn(K, Code, Input, Random);
    Difference.resize(Core.Transitions.size());
    for (auto [Sum, Flipped] : llvm::zip(Difference, Core.Transitions))
      Sum += (Run % 2 ? 1 : -1) * llvm::popcount(Flipped);
  }
  return llvm::any_of(Difference,
                      [&](int Sum) { return std::abs(Sum) > Bound; });
}

RegSet runOnce(const Kernel &K, const Lowered &Code) {
  std::mt19937 Random(K.Words);
  return runOn(K, Code, randomSecrets(K.Words, Random), Random).Written;
}

template <class Test> size_t countIn(const MFunction &F, Test Counts) {
  size_t Count = 0;
  for (const MBlock &B : F.Blocks)
    Count += llvm::count_if(B.Insts, Counts);
  return Count;
}

size_t spillsOf(const Lowered &Code) {
  return countIn(Code.Functions[0], [](const MInst &I) { return I.isSpill(); });
}

std::string refusalOf(const Kernel &K, const InstrInfo &Isa) {
  return llvm::toString(K.lowered(Isa).takeError());
}

} // namespace

TEST(Lower, KeepsMoreThanSixteenWordsInRegisters) {
  const ToyInstrInfo Isa;
  const Kernel K = linearLoop(Isa, "model=value", 11, 1);
  const Lowered Code = llvm::cantFail(K.lowered(Isa));
  const RegSet Written = runOnce(K, Code);
  EXPECT_GT(llvm::popcount(Written), 22);
  EXPECT_EQ(Written & ~ToyCore.Registers.Allocatable, 0u);
  EXPECT_EQ(Code.Functions[0].Stack.Saved,
            (Written & ToyCore.Abi.CalleeSaved) | regBit(Link));
  EXPECT_EQ(spillsOf(Code), 0u);
}

TEST(Lower, SchedulesOneShareAfterTheOther) {
  const ToyInstrInfo Isa;
  const Kernel K = linearLoop(Isa, "", 8, 1);
  const Lowered Code = llvm::cantFail(K.lowered(Isa));
  runOnce(K, Code);
  // As selected, each of the 32 XORs changes the share.
  const MBlock &Loop = *llvm::max_element(
      Code.Functions[0].Blocks, [](const MBlock &A, const MBlock &B) {
        return A.Ends != Block::Branch && B.Ends == Block::Branch;
      });
  EXPECT_LT(
      llvm::count_if(Loop.Insts,
                     [](const MInst &I) { return I.Code == MOp::Separator; }),
      8);
}

TEST(Lower, SpillsAndSeparatesLinearCode) {
  for (bool Tied : {false, true}) {
    const ToyInstrInfo Isa(Tied);
    for (unsigned Seed = 0; Seed < 4; ++Seed) {
      const size_t Words = 4 + 7 * Seed;
      SCOPED_TRACE(std::to_string(Words) + (Tied ? " words, tied" : " words"));
      for (bool Separated : {true, false}) {
        const Kernel K =
            linearLoop(Isa, Separated ? "" : "model=value", Words, Seed);
        const Lowered Code = llvm::cantFail(K.lowered(Isa));
        EXPECT_EQ(spillsOf(Code) > 0, Words > 14);
        EXPECT_EQ(leaks(K, Code), !Separated);
      }
    }
  }
}

TEST(Lower, SeparatesTheRoutines) {
  const ToyInstrInfo Isa;
  for (GadgetKind Kind : {GadgetKind::Isw, GadgetKind::Pini}) {
    for (std::string Rng : {"rng=fast", "rng=polling", "rng=call"}) {
      SCOPED_TRACE(Rng + " " + GadgetNames[unsigned(Kind)]);
      const Kernel K = product(Isa, Rng, Kind),
                   Control = product(Isa, Rng + ";model=value", Kind);
      EXPECT_FALSE(leaks(K, llvm::cantFail(K.lowered(Isa))));
      EXPECT_TRUE(leaks(Control, llvm::cantFail(Control.lowered(Isa))));
    }
  }
}

TEST(Lower, BuildsRoutinesWithAndWithoutLoops) {
  for (GadgetKind Kind : {GadgetKind::Isw, GadgetKind::Pini}) {
    for (const char *List : {"order=4;rng=call", "order=20",
                             "order=7;model=value", "order=17;model=value"}) {
      SCOPED_TRACE(List);
      const ToyInstrInfo Isa(llvm::StringRef(List).ends_with("value"));
      const Kernel K = product(Isa, List, Kind);
      runOnce(K, llvm::cantFail(K.lowered(Isa)));
    }
  }
}

TEST(Lower, RefusesATiedOperandThatMustNotBeOverwritten) {
  const ToyInstrInfo Isa(true);
  EXPECT_EQ(refusalOf(product(Isa, "order=3", GadgetKind::Isw), Isa),
            "internal error: the back end cannot keep two shares apart in a "
            "register");
}

TEST(Lower, RefusesASeparatorThatMissesASource) {
  struct Careless : ToyInstrInfo {
    Drives drives(const MInst &I) const override {
      Drives Words = ToyInstrInfo::drives(I);
      if (I.Code == MOp::Separator)
        Words[LeakEvent::ReadFirst] = None;
      return Words;
    }
  } const Isa;
  EXPECT_EQ(refusalOf(linearLoop(Isa, "order=3", 4, 1), Isa),
            "internal error: the back end cannot keep two shares apart in the "
            "first port");
}

TEST(Lower, RefusesAGadgetWithoutARoutine) {
  const ToyInstrInfo Isa;
  EXPECT_EQ(refusalOf(product(Isa, "order=3", GadgetKind::Frugal), Isa),
            "internal error: the gadget 'frugal' has no routine, and was not "
            "expanded");
}

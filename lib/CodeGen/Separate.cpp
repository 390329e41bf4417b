//===- Separate.cpp - Public words between harmful pairs ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The earlier steps avoid harmful pairs where that is free. This one is
/// the guarantee: it follows what each leakage source of the core holds through
/// the allocated code, and puts a public word in between wherever two words
/// must not meet. R2 and R3 last held share 0:
///
///   R0 = a0 ^ b0           R0 = a0 ^ b0
///   R2 = a1 ^ b1           separator, into R2      ports, result and R2
///   R3 = load c1     -->   R2 = a1 ^ b1
///                          R3 = load quiet word    the buses and R3
///                          R3 = load c1
///
/// At the start of a block, a source holds what any predecessor may have left.
/// That only ever grows, so the blocks are separated again until it is stable.
/// In both models the registers are also cleared before foreign code.
#include "Separate.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Debug.h"

#include <array>

#define DEBUG_TYPE "codegen"

STATISTIC(NumSeparators, "Instructions that only separate shares");

using namespace maskpass;
using namespace maskpass::codegen;

namespace {

/// The last word in each register, and in each source that the core has once.
struct Residue {
  std::array<VReg, MaxRegs> Regs;
  std::array<VReg, NumLeakSources> Latches;

  explicit Residue(VReg Everywhere) {
    Regs.fill(Everywhere);
    Latches.fill(Everywhere);
  }
};

/// The sources that a core has once, by the events that drive them.
class LatchTable {
public:
  explicit LatchTable(const TargetInfo &Core) {
    for (auto [Source, Info] : llvm::enumerate(Core.Sources))
      for (unsigned Event = 0; Event < NumLeakEvents; ++Event)
        if (Info.Instances == LeakSourceInfo::Single &&
            Core.drives(LeakEvent(Event), LeakSource(Source)))
          ByEvent[Event].push_back(Source);
  }

  /// Calls Visit with each of Events and each source that it drives.
  template <class Visitor> void forEach(unsigned Events, Visitor Visit) const {
    for (; Events; Events &= Events - 1)
      for (uint8_t Source : ByEvent[llvm::countr_zero(Events)])
        Visit(LeakEvent(llvm::countr_zero(Events)), Source);
  }

  void makePublic(unsigned Events, Residue &In) const {
    forEach(Events, [&](LeakEvent, unsigned Source) {
      In.Latches[Source] = AnyPublic;
    });
  }

private:
  llvm::SmallVector<uint8_t, NumLeakSources> ByEvent[NumLeakEvents];
};

constexpr unsigned AllEvents = (1u << NumLeakEvents) - 1,
                   PortEvents =
                       eventSet(LeakEvent::ReadFirst, LeakEvent::ReadSecond),
                   LoadEvent = eventSet(LeakEvent::Load),
                   StoreEvent = eventSet(LeakEvent::Store);

/// What is known of two words if it is not known which is there.
VReg join(VReg A, VReg B) {
  return A == AnyPublic ? B : B == AnyPublic || A == B ? A : AnyWord;
}

/// Separates the words of one block.
class Separator {
public:
  /// Stored is what each spill word may hold at the start; if it is empty,
  /// words like those that are stored there next.
  Separator(const MFunction &F, const InstrInfo &Isa, Hazards &Rules,
            RegSet Usable, Residue &Now, llvm::ArrayRef<VReg> Stored)
      : F(F), Isa(Isa), Core(Isa.Core), Latches(Core), Rules(Rules),
        Usable(Usable), Now(Now), Stored(Stored) {
    Touched.fill(0);
  }

  std::vector<MInst> run(llvm::ArrayRef<MInst> Code);
  /// The same, unless two words meet after all.
  llvm::Expected<std::vector<MInst>> runChecked(llvm::ArrayRef<MInst> Code);

private:
  bool clashes(const Drives &Words, unsigned Events);
  bool isDirty(unsigned Events) const;
  void overwrite(VReg &Held, VReg Word, LeakSource In);
  bool wouldHarmRegister(const MInst &I);
  bool mustClear(const MInst &I);
  bool clearEarlier(Reg R);
  void separateAlu(Reg Clear);
  void separateLoad(Reg Into);
  void separateStore(const MInst *Over);
  void orient(MInst &I, const MInst *Next, bool Separated);
  void beforeAlu(MInst &I, const MInst *Next);
  void beforeLoad(const MInst &I, const Drives &Words);
  void beforeStore(const MInst &I, const Drives &Words);
  void beforeAccess(const MInst &I);
  void beforeForeignCall(const MInst &I);
  void afterCall(const MInst &I, bool DrawFollows);
  void append(MInst I);

  const MFunction &F;
  const InstrInfo &Isa;
  const TargetInfo &Core;
  LatchTable Latches;
  Hazards &Rules;
  RegSet Usable;
  Residue &Now;
  llvm::ArrayRef<VReg> Stored;
  /// The spill words that this block has written.
  llvm::DenseMap<uint32_t, VReg> Written;
  std::vector<MInst> Out;
  LocId Loc = 0;
  /// For each register, the size of Out after its last read or write.
  std::array<size_t, MaxRegs> Touched;
  /// The separators that could still clear a register.
  llvm::SmallVector<size_t> Idle;
  bool Checks = false;
  /// The first place where two words meet after all.
  std::optional<std::pair<LocId, LeakSource>> Missed;
};

} // namespace

bool Separator::clashes(const Drives &Words, unsigned Events) {
  bool Clashes = false;
  Latches.forEach(Events, [&](LeakEvent Event, unsigned Source) {
    Clashes = Clashes || (Words[Event] != None &&
                          Rules.harmful(Now.Latches[Source], Words[Event]));
  });
  return Clashes;
}

bool Separator::isDirty(unsigned Events) const {
  bool Dirty = false;
  Latches.forEach(Events, [&](LeakEvent, unsigned Source) {
    Dirty |= !F.Values[Now.Latches[Source]].isPublic();
  });
  return Dirty;
}

void Separator::overwrite(VReg &Held, VReg Word, LeakSource In) {
  if (Checks && !Missed && Core.has(In) && Rules.harmful(Held, Word))
    Missed = {Loc, In};
  Held = Word;
}

void Separator::append(MInst I) {
  I.Loc = Loc;
  if (I.Code == MOp::Poll) {
    Latches.makePublic(LoadEvent, Now);
    Now.Regs[I.RDst] = AnyPublic;
  }
  const Drives Words = Isa.drives(I);
  Latches.forEach(AllEvents, [&](LeakEvent Event, unsigned Source) {
    if (Words[Event] != None)
      overwrite(Now.Latches[Source], Words[Event], LeakSource(Source));
  });
  // It is the callee that writes the result of a call.
  if (I.RDst != NoReg && I.Code != MOp::Call)
    overwrite(Now.Regs[I.RDst], I.Dst, LeakSource::Register);
  Out.push_back(I);
  for (Reg R : {I.RDst, I.RA, I.RB})
    if (R != NoReg)
      Touched[R] = Out.size();
}

void Separator::separateAlu(Reg Clear) {
  if (Clear == NoReg)
    Idle.push_back(Out.size());
  append(Isa.aluSeparator(Clear));
}

void Separator::separateLoad(Reg Into) {
  append(Isa.loadSeparator(F.Stack, Into));
}

void Separator::separateStore(const MInst *Over) {
  append(Isa.storeSeparator(F.Stack, Over));
}

/// R is about to be written, so it has been dead since it was last touched.
bool Separator::clearEarlier(Reg R) {
  auto It = llvm::lower_bound(Idle, Touched[R]);
  if (It == Idle.end())
    return false;
  const LocId At = Out[*It].Loc;
  Out[*It] = Isa.aluSeparator(R);
  Out[*It].Loc = At;
  Idle.erase(It);
  Now.Regs[R] = AnyPublic;
  return true;
}

/// A register that holds an operand cannot be cleared, so it does not count.
bool Separator::wouldHarmRegister(const MInst &I) {
  return I.RDst != NoReg && I.RDst != I.RA && I.RDst != I.RB &&
         Core.has(LeakSource::Register) &&
         Rules.harmful(Now.Regs[I.RDst], I.Dst);
}

bool Separator::mustClear(const MInst &I) {
  return wouldHarmRegister(I) && !clearEarlier(I.RDst);
}

static MInst commuted(MInst I) {
  std::swap(I.A, I.B);
  std::swap(I.RA, I.RB);
  return I;
}

/// Swaps I's operands if that suits the ports, for I or for the next
/// instruction in its better orientation.
void Separator::orient(MInst &I, const MInst *Next, bool Separated) {
  auto Meets = [&](const MInst &First, const MInst &Second) {
    return (Second.A != None && Rules.harmful(First.A, Second.A)) ||
           (Second.B != None && Rules.harmful(First.B, Second.B));
  };
  auto Cost = [&](const MInst &Way) {
    bool Later = Next && Meets(Way, *Next) &&
                 (!Next->maySwapOperands() || Meets(Way, commuted(*Next)));
    return 3 * (!Separated && clashes(Isa.drives(Way), PortEvents)) + 2 * Later;
  };
  if (Cost(commuted(I)) < Cost(I))
    I = commuted(I);
}

void Separator::beforeAlu(MInst &I, const MInst *Next) {
  const bool Forced =
      clashes(Isa.drives(I), AluEvents & ~PortEvents) || mustClear(I);
  if (I.maySwapOperands())
    orient(I, Next, Forced);
  if (Forced || clashes(Isa.drives(I), PortEvents))
    separateAlu(wouldHarmRegister(I) ? I.RDst : NoReg);
}

void Separator::beforeLoad(const MInst &I, const Drives &Words) {
  if (clashes(Words, LoadEvent))
    return separateLoad(I.RDst);
  if (!mustClear(I))
    return;
  if (!Out.empty() && Out.back().Code == MOp::Load)
    separateLoad(I.RDst);
  else
    separateAlu(I.RDst);
}

/// The program's own memory keeps one share index in each word.
void Separator::beforeStore(const MInst &I, const Drives &Words) {
  const bool IsRandom = F.Values[I.B].Shows.What == Exposure::Random;
  // Nothing tells which wire such a store lands on.
  const bool Untracked = I.isSpill() ? IsRandom : F.Values[I.B].isWire();
  if (Untracked && !Rules.randomsMayMeet() && Core.has(LeakSource::MemoryWord))
    return separateStore(&I);
  if (I.isSpill() && Core.has(LeakSource::MemoryWord)) {
    VReg AtStart = !Stored.empty() ? Stored[I.Slot]
                   : IsRandom      ? AnyPublic
                                   : Rules.afterEdge(I.B);
    VReg Old =
        std::exchange(Written.try_emplace(I.Slot, AtStart).first->second, I.B);
    if (Rules.harmful(Old, I.B))
      return separateStore(&I);
  }
  if (clashes(Words, StoreEvent))
    separateStore(nullptr);
}

void Separator::beforeAccess(const MInst &I) {
  const Drives Words = Isa.drives(I);
  if (I.Code == MOp::Load)
    beforeLoad(I, Words);
  else
    beforeStore(I, Words);
  // On some cores the data passes a port or the result too.
  if (clashes(Words, AluEvents))
    separateAlu(NoReg);
}

/// The callee may save any register anywhere, so none may hold a share.
void Separator::beforeForeignCall(const MInst &I) {
  RegSet Left = Usable & ~regBit(Core.Abi.ReturnAddress);
  for (unsigned Position = 0; Position < F.Calls[I.Imm].Args.size(); ++Position)
    Left &= ~regBit(Isa.argument(Position));
  for (; Left; Left &= Left - 1) {
    const Reg R = llvm::countr_zero(Left);
    if (F.Values[Now.Regs[R]].isPublic())
      continue;
    if (Rules.matter() && isDirty(LoadEvent))
      separateLoad(R);
    else if (!clearEarlier(R))
      separateAlu(R);
  }
  if (!Rules.matter())
    return;
  if (isDirty(StoreEvent))
    separateStore(nullptr);
  if (isDirty(LoadEvent))
    separateLoad(Core.Abi.Scratch);
  if (isDirty(AluEvents))
    separateAlu(NoReg);
}

void Separator::afterCall(const MInst &I, bool DrawFollows) {
  Idle.clear();
  if (!F.Calls[I.Imm].Foreign) {
    Now = Residue(AnyWord);
    Latches.makePublic(Isa.clearedByEpilogue(), Now);
  } else {
    // The generator leaves its words about, and none has been used yet.
    VReg Left = !I.Draws ? AnyPublic : DrawFollows ? I.Dst : AnyWord;
    Now.Latches.fill(Left);
    for (Reg R = 0; R < MaxRegs; ++R)
      if (Core.Abi.CallerSaved & regBit(R))
        Now.Regs[R] = Left;
  }
  if (I.Dst != None)
    Now.Regs[Core.Abi.Result] = I.Dst;
}

std::vector<MInst> Separator::run(llvm::ArrayRef<MInst> Code) {
  constexpr size_t LookAhead = 8;
  Out.reserve(Code.size() * 3 / 2);
  bool InBatch = false;
  for (size_t At = 0; At < Code.size(); ++At) {
    MInst I = Code[At];
    Loc = I.Loc ? I.Loc : Loc;
    auto NextThat = [&](auto Test) -> const MInst * {
      llvm::ArrayRef<MInst> Rest =
          Code.drop_front(At + 1).take_front(LookAhead);
      const MInst *It = llvm::find_if(Rest, Test);
      return It == Rest.end() ? nullptr : It;
    };
    if (I.A != None)
      Now.Regs[I.RA] = I.A;
    if (I.B != None)
      Now.Regs[I.RB] = I.B;

    if (I.Code == MOp::Call) {
      if (F.Calls[I.Imm].Foreign && !InBatch)
        beforeForeignCall(I);
      if (InBatch && !Rules.randomsMayMeet())
        separateLoad(Core.Abi.Result);
      append(I);
      const MInst *Next = NextThat([](const MInst &N) { return !N.isSpill(); });
      InBatch = I.Draws && Next && Next->Code == MOp::Call && Next->Draws;
      afterCall(I, InBatch);
      continue;
    }
    if (Rules.matter() && I.usesAlu())
      beforeAlu(I, NextThat([](const MInst &N) { return N.usesAlu(); }));
    else if (Rules.matter() && I.isMemory())
      beforeAccess(I);
    append(I);
  }
  return std::move(Out);
}

llvm::Expected<std::vector<MInst>>
Separator::runChecked(llvm::ArrayRef<MInst> Code) {
  Checks = true;
  std::vector<MInst> Separated = run(Code);
  if (!Missed)
    return Separated;
  return llvm::make_error<MaskError>(
      Missed->first,
      "internal error: the back end cannot keep two shares apart in " +
          llvm::StringRef(Core[Missed->second].Description));
}

std::vector<MInst> codegen::separateAlone(const MFunction &F,
                                          const InstrInfo &Isa, Hazards &Rules,
                                          llvm::ArrayRef<MInst> Code) {
  if (!Rules.matter())
    return Code;
  Residue Now(AnyWord);
  return Separator(F, Isa, Rules, Isa.Core.Registers.Allocatable, Now, {})
      .run(Code);
}

/// What each spill word may hold at the start of a block. Random words follow
/// each other or are cleared, so a word that only they use counts as public.
static std::vector<VReg> storedWords(const MFunction &F, const Hazards &Rules) {
  std::vector<VReg> Stored(F.Stack[Area::Spill] / 4, AnyPublic);
  std::vector<bool> OnlyRandom(Stored.size(), true);
  for (const MBlock &B : F.Blocks) {
    for (const MInst &I : B.Insts) {
      if (!I.isSpill())
        continue;
      Stored[I.Slot] = join(Stored[I.Slot], Rules.afterEdge(I.B));
      if (F.Values[I.B].Shows.What != Exposure::Random)
        OnlyRandom[I.Slot] = false;
    }
  }
  for (size_t Slot = 0; Slot < Stored.size(); ++Slot)
    if (OnlyRandom[Slot])
      Stored[Slot] = AnyPublic;
  return Stored;
}

static Residue atEntry(const MFunction &F, const InstrInfo &Isa) {
  Residue Start(F.IsEntry ? AnyPublic : AnyWord);
  LatchTable(Isa.Core).makePublic(Isa.clearedByPrologue(), Start);
  Start.Regs[Isa.Core.Abi.ReturnAddress] = AnyPublic;
  return Start;
}

/// Widens Start by what an edge brings. Returns whether that changed it.
static bool mergeInto(Residue &Start, const Residue &Brought,
                      const Hazards &Rules) {
  bool Changed = false;
  auto Merge = [&](auto &Into, const auto &From) {
    for (auto [Known, Word] : llvm::zip(Into, From)) {
      const VReg Both = join(Known, Rules.afterEdge(Word));
      Changed |= std::exchange(Known, Both) != Both;
    }
  };
  Merge(Start.Regs, Brought.Regs);
  Merge(Start.Latches, Brought.Latches);
  return Changed;
}

llvm::Error codegen::separate(MFunction &F, const InstrInfo &Isa,
                              const Settings &Options, RegSet Usable) {
  Hazards Rules(F, Options);
  if (!Rules.matter() &&
      llvm::none_of(F.Calls, [](const CallSite &C) { return C.Foreign; }))
    return llvm::Error::success();
  const std::vector<VReg> Stored = storedWords(F, Rules);
  // Every function wipes its frame in the transition model.
  const std::vector<VReg> Wiped(Stored.size(), AnyPublic);
  std::vector<Residue> Starts(F.Blocks.size(), Residue(AnyPublic));
  std::vector<std::vector<MInst>> Separated(F.Blocks.size());
  std::vector<bool> Stale(F.Blocks.size(), true);
  Starts[0] = atEntry(F, Isa);
  while (llvm::is_contained(Stale, true)) {
    for (BlockId Id = 0; Id < F.Blocks.size(); ++Id) {
      if (!Stale[Id])
        continue;
      Stale[Id] = false;
      Residue Now = Starts[Id];
      if (llvm::Error Problem =
              Separator(F, Isa, Rules, Usable, Now, Id ? Stored : Wiped)
                  .runChecked(F.Blocks[Id].Insts)
                  .moveInto(Separated[Id]))
        return Problem;
      for (const MEdge &E : F.Blocks[Id].Edges)
        if (mergeInto(Starts[E.To], Now, Rules))
          Stale[E.To] = true;
    }
  }
  for (BlockId Id = 0; Id < F.Blocks.size(); ++Id) {
    const size_t Added = Separated[Id].size() - F.Blocks[Id].Insts.size();
    NumSeparators += Added;
    LLVM_DEBUG(llvm::dbgs() << F.Name << ", block " << Id << ": " << Added
                            << " separators\n");
    F.Blocks[Id].Insts = std::move(Separated[Id]);
  }
  return llvm::Error::success();
}

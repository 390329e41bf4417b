//===- Separate.cpp - Public words between harmful pairs ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Separate.h"

#include "maskpass/Target/Cores.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

using namespace maskpass;
using namespace maskpass::thumb;

namespace {

constexpr const TargetInfo &Chip = CortexM4;
constexpr RegSet ForeignScratch = 0xf | regBit(12) | regBit(LR);

/// The last word in each register, and in each source that the core has once.
struct Residue {
  std::array<VReg, NumRegs> Regs;
  std::array<VReg, NumLeakSources> Latches;

  explicit Residue(VReg Everywhere) {
    Regs.fill(Everywhere);
    Latches.fill(Everywhere);
  }
};

template <class Visitor> void forEachLatch(LeakEvent Event, Visitor Visit) {
  for (unsigned Source = 0; Source < NumLeakSources; ++Source)
    if (Chip.Sources[Source].Instances == LeakSourceInfo::Single &&
        Chip.drives(Event, LeakSource(Source)))
      Visit(Source);
}

/// What is known of two words if it is not known which is there.
VReg join(VReg A, VReg B) {
  return A == AnyPublic ? B : B == AnyPublic || A == B ? A : AnyWord;
}

/// Separates the words of one block.
class Separator {
public:
  /// Stored is what each spill word may hold at the start; if it is empty,
  /// words like those that are stored there next.
  Separator(const MFunction &F, Hazards &Rules, RegSet Usable, Residue &Now,
            llvm::ArrayRef<VReg> Stored)
      : F(F), Rules(Rules), Usable(Usable), Now(Now), Stored(Stored) {
    Touched.fill(0);
  }

  std::vector<MInst> run(llvm::ArrayRef<MInst> Code);

private:
  bool clashes(LeakEvent Event, VReg V);
  bool isDirty(LeakEvent Event) const;
  void drive(LeakEvent Event, VReg V);
  void quietAlu();
  unsigned portClashes(const MInst &I);
  bool mustClear(const MInst &I);
  bool clearEarlier(Reg R);
  void separateAlu(Reg Clear);
  void separateLoad(Reg Into);
  void separateStore(const MInst *Over);
  void beforeAlu(MInst &I, const MInst *Next);
  void beforeLoad(const MInst &I);
  void beforeStore(const MInst &I);
  void beforeForeignCall(const MInst &I);
  void afterCall(const MInst &I, bool DrawFollows);
  void append(MInst I);

  const MFunction &F;
  Hazards &Rules;
  RegSet Usable;
  Residue &Now;
  llvm::ArrayRef<VReg> Stored;
  llvm::DenseMap<uint32_t, VReg> Words;
  std::vector<MInst> Out;
  LocId Loc = 0;
  /// For each register, the size of Out after its last read or write.
  std::array<size_t, NumRegs> Touched;
  /// The separators that could still clear a register.
  llvm::SmallVector<size_t> Idle;
};

} // namespace

bool Separator::clashes(LeakEvent Event, VReg V) {
  bool Clashes = false;
  if (V != None)
    forEachLatch(Event, [&](unsigned Source) {
      Clashes = Clashes || Rules.harmful(Now.Latches[Source], V);
    });
  return Clashes;
}

bool Separator::isDirty(LeakEvent Event) const {
  bool Dirty = false;
  forEachLatch(Event, [&](unsigned Source) {
    Dirty |= !F.Values[Now.Latches[Source]].isPublic();
  });
  return Dirty;
}

void Separator::drive(LeakEvent Event, VReg V) {
  forEachLatch(Event, [&](unsigned Source) { Now.Latches[Source] = V; });
}

void Separator::quietAlu() {
  for (LeakEvent Event :
       {LeakEvent::ReadFirst, LeakEvent::ReadSecond, LeakEvent::Compute})
    drive(Event, AnyPublic);
}

void Separator::append(MInst I) {
  I.Loc = Loc;
  if (I.Code == Opc::Separator)
    quietAlu();
  // The test of the status may be a shift, which leaves the first port alone.
  if (I.Code == Opc::Poll)
    for (LeakEvent Event : {LeakEvent::ReadSecond, LeakEvent::Compute})
      drive(Event, AnyPublic);
  if (I.usesAlu()) {
    if (I.A != None)
      drive(LeakEvent::ReadFirst, I.A);
    drive(LeakEvent::ReadSecond, I.B == None ? AnyPublic : I.B);
    drive(LeakEvent::Compute, I.Dst == None ? AnyPublic : I.Dst);
  } else if (I.Code == Opc::Load || I.Code == Opc::Poll) {
    drive(LeakEvent::Load, I.Dst);
  } else if (I.Code == Opc::Store) {
    drive(LeakEvent::Store, I.B);
  }
  if (I.RDst != NoReg)
    Now.Regs[I.RDst] = I.Dst;
  Out.push_back(I);
  for (Reg R : {I.RDst, I.RA, I.RB})
    if (R != NoReg)
      Touched[R] = Out.size();
}

void Separator::separateAlu(Reg Clear) {
  MInst I(Opc::Separator, AnyPublic, None, None);
  I.RDst = Clear;
  if (Clear == NoReg)
    Idle.push_back(Out.size());
  append(I);
}

static MInst quietAccess(const MFunction &F, Opc Code) {
  MInst I(Code, None, None, None, F.Stack.start(Area::Quiet));
  I.RA = SP;
  return I;
}

void Separator::separateLoad(Reg Into) {
  MInst I = quietAccess(F, Opc::Load);
  I.Dst = AnyPublic;
  I.RDst = Into;
  append(I);
}

/// Stores SP, in the place of the store Over or else in the quiet word.
void Separator::separateStore(const MInst *Over) {
  MInst I = Over ? *Over : quietAccess(F, Opc::Store);
  I.B = AnyPublic;
  I.RB = SP;
  append(I);
}

/// R is about to be written, so it has been dead since it was last touched.
bool Separator::clearEarlier(Reg R) {
  auto It = llvm::lower_bound(Idle, Touched[R]);
  if (It == Idle.end())
    return false;
  Out[*It].RDst = R;
  Idle.erase(It);
  Now.Regs[R] = AnyPublic;
  return true;
}

bool Separator::mustClear(const MInst &I) {
  if (I.RDst == NoReg || !Chip.has(LeakSource::Register) ||
      !Rules.harmful(Now.Regs[I.RDst], I.Dst))
    return false;
  assert(I.RDst != I.RA && I.RDst != I.RB && "harmful overwrite of an operand");
  return !clearEarlier(I.RDst);
}

unsigned Separator::portClashes(const MInst &I) {
  return clashes(LeakEvent::ReadFirst, I.A) ||
         clashes(LeakEvent::ReadSecond, I.B);
}

static MInst commuted(MInst I) {
  std::swap(I.A, I.B);
  std::swap(I.RA, I.RB);
  return I;
}

void Separator::beforeAlu(MInst &I, const MInst *Next) {
  bool Forced = clashes(LeakEvent::Compute, I.Dst);
  Forced = Forced || mustClear(I);
  if (I.commutes()) {
    // Looks at the next instruction too, in its better orientation.
    auto Meets = [&](const MInst &First, const MInst &Second) {
      return (Second.A != None && Rules.harmful(First.A, Second.A)) ||
             (Second.B != None && Rules.harmful(First.B, Second.B));
    };
    auto Cost = [&](const MInst &Way) {
      bool Later = Next && Meets(Way, *Next) &&
                   (!Next->commutes() || Meets(Way, commuted(*Next)));
      return 3 * (!Forced && portClashes(Way)) + 2 * Later;
    };
    if (Cost(commuted(I)) < Cost(I))
      I = commuted(I);
  }
  if (Forced || portClashes(I)) {
    bool Clear = I.RDst != NoReg && Rules.harmful(Now.Regs[I.RDst], I.Dst);
    separateAlu(Clear ? I.RDst : NoReg);
  }
}

void Separator::beforeLoad(const MInst &I) {
  if (clashes(LeakEvent::Load, I.Dst))
    return separateLoad(I.RDst);
  if (!mustClear(I))
    return;
  if (!Out.empty() && Out.back().Code == Opc::Load)
    separateLoad(I.RDst);
  else
    separateAlu(I.RDst);
}

/// The program's own memory keeps one share index in each word.
void Separator::beforeStore(const MInst &I) {
  const bool IsRandom = F.Values[I.B].Shows.What == Exposure::Random;
  // Nothing tells which wire such a store lands on.
  const bool Untracked = I.isSpill() ? IsRandom : F.Values[I.B].isWire();
  if (Untracked && !Rules.randomsMayMeet() && Chip.has(LeakSource::MemoryWord))
    return separateStore(&I);
  if (I.isSpill() && Chip.has(LeakSource::MemoryWord)) {
    VReg AtStart = !Stored.empty() ? Stored[I.Slot]
                   : IsRandom      ? AnyPublic
                                   : Rules.afterEdge(I.B);
    VReg Old =
        std::exchange(Words.try_emplace(I.Slot, AtStart).first->second, I.B);
    if (Rules.harmful(Old, I.B))
      return separateStore(&I);
  }
  if (clashes(LeakEvent::Store, I.B))
    separateStore(nullptr);
}

void Separator::beforeForeignCall(const MInst &I) {
  for (Reg R = F.Calls[I.Imm].Args.size(); R < NumRegs; ++R) {
    if (R == LR || !(Usable & regBit(R)) || F.Values[Now.Regs[R]].isPublic())
      continue;
    if (Rules.matter() && isDirty(LeakEvent::Load))
      separateLoad(R);
    else if (!clearEarlier(R))
      separateAlu(R);
  }
  if (!Rules.matter())
    return;
  if (isDirty(LeakEvent::Store))
    separateStore(nullptr);
  if (isDirty(LeakEvent::Load))
    separateLoad(12);
  if (isDirty(LeakEvent::ReadFirst) || isDirty(LeakEvent::ReadSecond) ||
      isDirty(LeakEvent::Compute))
    separateAlu(NoReg);
}

void Separator::afterCall(const MInst &I, bool DrawFollows) {
  Idle.clear();
  if (!F.Calls[I.Imm].Foreign) {
    // In the transition model every function has a frame to give back.
    Now = Residue(AnyWord);
    quietAlu();
  } else {
    // The generator leaves its words about, and none has been used yet.
    VReg Left = !I.Draws ? AnyPublic : DrawFollows ? I.Dst : AnyWord;
    Now.Latches.fill(Left);
    for (Reg R = 0; R < NumRegs; ++R)
      if (ForeignScratch & regBit(R))
        Now.Regs[R] = Left;
  }
  if (I.Dst != None)
    Now.Regs[0] = I.Dst;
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

    if (I.Code == Opc::Call) {
      if (F.Calls[I.Imm].Foreign && !InBatch)
        beforeForeignCall(I);
      if (InBatch && !Rules.randomsMayMeet())
        separateLoad(0);
      append(I);
      const MInst *Next = NextThat([](const MInst &N) { return !N.isSpill(); });
      InBatch = I.Draws && Next && Next->Code == Opc::Call && Next->Draws;
      afterCall(I, InBatch);
      continue;
    }
    if (Rules.matter() && I.usesAlu())
      beforeAlu(I, NextThat([](const MInst &N) { return N.usesAlu(); }));
    else if (Rules.matter() && I.Code == Opc::Load)
      beforeLoad(I);
    else if (Rules.matter() && I.Code == Opc::Store)
      beforeStore(I);
    append(I);
  }
  return std::move(Out);
}

std::vector<MInst> thumb::separateAlone(const MFunction &F, Hazards &Rules,
                                        llvm::ArrayRef<MInst> Code) {
  if (!Rules.matter())
    return Code;
  Residue Now(AnyWord);
  return Separator(F, Rules, RegSet(~regBit(SP)), Now, {}).run(Code);
}

/// What each spill word may hold at the start of a block. Random words follow
/// each other or are cleared, so a word that only they use counts as public.
static std::vector<VReg> storedWords(const MFunction &F, const Hazards &Rules) {
  std::vector<VReg> Stored(F.Stack.Size[unsigned(Area::Spill)] / 4, AnyPublic);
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

static Residue atEntry(const MFunction &F) {
  Residue Start(F.IsEntry ? AnyPublic : AnyWord);
  // The prologue has moved SP and written the quiet word.
  for (LeakEvent Event : {LeakEvent::ReadFirst, LeakEvent::ReadSecond,
                          LeakEvent::Compute, LeakEvent::Store})
    forEachLatch(Event,
                 [&](unsigned Source) { Start.Latches[Source] = AnyPublic; });
  Start.Regs[LR] = AnyPublic;
  return Start;
}

void thumb::separate(MFunction &F, const Settings &Options, RegSet Usable) {
  Hazards Rules(F, Options);
  if (!Rules.matter() &&
      llvm::none_of(F.Calls, [](const CallSite &C) { return C.Foreign; }))
    return;
  const std::vector<VReg> Stored = storedWords(F, Rules);
  // Every function wipes its frame in the transition model.
  const std::vector<VReg> Wiped(Stored.size(), AnyPublic);
  std::vector<Residue> Starts(F.Blocks.size(), Residue(AnyPublic));
  std::vector<std::vector<MInst>> Separated(F.Blocks.size());
  std::vector<bool> Stale(F.Blocks.size(), true);
  Starts[0] = atEntry(F);
  while (llvm::is_contained(Stale, true)) {
    for (BlockId Id = 0; Id < F.Blocks.size(); ++Id) {
      if (!Stale[Id])
        continue;
      Stale[Id] = false;
      Residue Now = Starts[Id];
      Separated[Id] = Separator(F, Rules, Usable, Now, Id ? Stored : Wiped)
                          .run(F.Blocks[Id].Insts);
      for (const MEdge &E : F.Blocks[Id].Edges) {
        auto Merge = [&](auto &Into, const auto &From) {
          for (auto [Known, Word] : llvm::zip(Into, From))
            if (VReg Both = join(Known, Rules.afterEdge(Word)); Both != Known) {
              Known = Both;
              Stale[E.To] = true;
            }
        };
        Merge(Starts[E.To].Regs, Now.Regs);
        Merge(Starts[E.To].Latches, Now.Latches);
      }
    }
  }
  for (auto [B, Code] : llvm::zip(F.Blocks, Separated))
    B.Insts = std::move(Code);
}

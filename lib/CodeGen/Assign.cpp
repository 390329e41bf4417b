//===- Assign.cpp - Registers and spill words for a block -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The spiller has made sure that a register is free for each result, so
/// this only chooses among the free ones. It prefers a register whose last word
/// the new one may follow, and the one in which the value has to leave:
///
///   x0 = a0 ^ b0          R0 = R0 ^ R2     R0 and R2 last held share 0,
///   x1 = a1 ^ b1    -->   R1 = R1 ^ R3     and R1 and R3 share 1,
///   y1 = load p           R3 = load R4     so R2 would need a separator
#include "Assign.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <array>

using namespace maskpass;
using namespace maskpass::codegen;

uint32_t SpillWords::kindOf(VReg V) const {
  const WordLabel &Label = F->Values[V];
  if (!ByKind || Label.isPublic())
    return 0;
  if (Label.hasFixedShare())
    return 3 + Label.Shows.Index;
  return Label.Shows.What == Exposure::Random ? 1 : 2;
}

void SpillWords::reset(std::initializer_list<const Homes *> Taken) {
  std::vector<bool> IsTaken(size());
  for (const Homes *Each : Taken)
    for (const Home &H : *Each)
      if (H.Slot != None)
        IsTaken[H.Slot] = true;
  Free.clear();
  for (uint32_t Slot = size(); Slot--;)
    if (!IsTaken[Slot])
      release(Slot);
}

uint32_t SpillWords::take(VReg For) {
  std::vector<uint32_t> &Pool = freeFor(For);
  if (Pool.empty()) {
    Kinds.push_back(kindOf(For));
    return size() - 1;
  }
  uint32_t Slot = Pool.back();
  Pool.pop_back();
  return Slot;
}

namespace {

class Assigner {
public:
  Assigner(const AllocationContext &Context, SpilledBlock &Block,
           SpillWords &Words)
      : Context(Context), F(Context.F), Isa(Context.Isa), Block(Block),
        Words(Words) {}

  Homes run(const Boundary &Ends, const Homes &Entry, const Homes &Hints);

private:
  /// The time that a value spends in a register after a definition.
  struct Stay {
    uint32_t End = 0;
    Reg Hint = NoReg;
  };

  void lookAhead(const Boundary &Ends, const Homes &Hints);
  void enter(const Homes &Entry);
  Reg registerOf(VReg V) const;
  Reg choose(const MInst &I, uint32_t At);
  uint32_t slotForSpill(VReg V);
  uint32_t slotByResidue(VReg V);
  void releaseSlotAfter(VReg V, uint32_t At);
  void passArguments(MInst &Call, uint32_t At);
  void copyTiedOperand(MInst &I);
  void step(MInst I, uint32_t At);

  const AllocationContext &Context;
  const MFunction &F;
  const InstrInfo &Isa;
  SpilledBlock &Block;
  SpillWords &Words;
  std::vector<MInst> Out;
  std::vector<Stay> Stays;
  /// What each register holds now, and what it held last.
  std::array<VReg, MaxRegs> Holds, Residue;
  /// From where each register is wanted for the value that leaves in it.
  std::array<uint32_t, MaxRegs> ReservedFrom;
  llvm::DenseSet<VReg> ReadFromRegister;
  llvm::DenseMap<VReg, uint32_t> SlotOf, HintedSlot, LastReload;
  /// The hinted words, and whether each is in use.
  llvm::DenseMap<uint32_t, bool> Reserved;
  /// When the value that is to leave in such a word is spilled, and which.
  std::map<uint32_t, std::pair<uint32_t, VReg>> Claims;
  /// What the words last held, as far as this block knows.
  llvm::DenseMap<uint32_t, VReg> SlotResidue;
};

} // namespace

/// Finds how long each result stays in its register, and where it is wanted.
void Assigner::lookAhead(const Boundary &Ends, const Homes &Hints) {
  const std::vector<MInst> &Code = Block.Code;
  const uint32_t Size = Code.size();
  llvm::DenseMap<VReg, Stay> Open;
  for (VReg V : Block.InRegisters)
    Open[V] = {Size, NoReg};
  for (const Home &H : Hints) {
    if (H.R != NoReg && Open.count(H.Value))
      Open[H.Value].Hint = H.R;
    if (H.Slot != None) {
      HintedSlot[H.Value] = H.Slot;
      Reserved[H.Slot] = false;
      Claims[H.Slot] = {Size, H.Value};
    }
  }
  for (auto [V, Distance] : Ends.Wanted)
    LastReload[V] = Size;

  Stays.resize(Size);
  ReservedFrom.fill(None);
  for (uint32_t At = Size; At--;) {
    const MInst &I = Code[At];
    if (I.Dst != None) {
      Stay &Own = Stays[At] = I.DeadDst ? Stay{At, NoReg} : Open[I.Dst];
      Open.erase(I.Dst);
      if (Own.End == Size && Own.Hint != NoReg)
        ReservedFrom[Own.Hint] = At;
    }
    if (I.isReload())
      LastReload.try_emplace(I.Dst, At);
    if (I.isSpill() && HintedSlot.count(I.B))
      Claims[HintedSlot[I.B]] = {At, I.B};
    if (I.KillsA)
      Open[I.A] = {At, NoReg};
    if (I.KillsB)
      Open[I.B] = {At, NoReg};
    if (I.Code != MOp::Call)
      continue;
    for (auto [Position, Arg] : llvm::enumerate(F.Calls[I.Imm].Args)) {
      if (I.HeldArgs >> Position & 1)
        Open[Arg] = {At, Isa.argument(Position)};
      else
        LastReload.try_emplace(Arg, At);
    }
  }
  for (VReg V : Ends.InRegisters)
    if (Open.count(V))
      ReadFromRegister.insert(V);
}

void Assigner::enter(const Homes &Entry) {
  Holds.fill(None);
  Residue.fill(AnyWord);
  for (const Home &H : Entry) {
    if (H.R != NoReg) {
      Residue[H.R] = H.Value;
      if (ReadFromRegister.count(H.Value))
        Holds[H.R] = H.Value;
    }
    if (H.Slot == None)
      continue;
    SlotOf[H.Value] = H.Slot;
    if (auto It = Reserved.find(H.Slot); It != Reserved.end())
      It->second = true;
    if (!LastReload.count(H.Value)) {
      LastReload[H.Value] = 0;
      releaseSlotAfter(H.Value, 0);
    }
  }
}

Reg Assigner::registerOf(VReg V) const {
  if (V == None)
    return NoReg;
  auto It = llvm::find(Holds, V);
  return It == Holds.end() ? NoReg : Reg(It - Holds.begin());
}

Reg Assigner::choose(const MInst &I, uint32_t At) {
  // In sixteenths of a cycle, as InstrInfo::registerCost().
  constexpr int Cycle = 16, Missed = Cycle + 2;
  const Stay &Own = Stays[At];
  Reg Best = NoReg;
  int Least = 0;
  for (RegSet Left = Context.Usable; Left; Left &= Left - 1) {
    const Reg R = llvm::countr_zero(Left);
    bool IsSource = R == I.RA || R == I.RB;
    if (Holds[R] != None ||
        (IsSource && !Context.Rules.mayOverwrite(I, R == I.RA ? I.A : I.B)))
      continue;
    if (R == I.RDst) // As tighten() has proposed.
      return R;
    int Cost = Isa.registerCost(I, R) + (I.Tied && R != I.RA ? Cycle : 0);
    if (I.Code != MOp::Poll && Context.Rules.harmful(Residue[R], I.Dst))
      Cost += Cycle;
    else if (Context.Rules.matter() && F.Values[Residue[R]].isPublic())
      Cost += F.Values[I.Dst].isPublic() ? 6 : 3;
    if (R == Own.Hint)
      Cost -= Missed;
    else if (ReservedFrom[R] > At && ReservedFrom[R] < Own.End)
      Cost += Missed;
    if (Best == NoReg || Cost < Least) {
      Best = R;
      Least = Cost;
    }
  }
  assert(Best != NoReg && "the spiller left no register");
  return Best;
}

uint32_t Assigner::slotForSpill(VReg V) {
  if (auto It = HintedSlot.find(V); It != HintedSlot.end())
    if (!std::exchange(Reserved[It->second], true))
      return It->second;
  return F.Ranks ? slotByResidue(V) : Words.take(V);
}

/// With linear masks, it matters which value of its kind a word last held. A
/// hinted word will do if V is gone before the value that it is kept for.
uint32_t Assigner::slotByResidue(VReg V) {
  Hazards &Rules = Context.Rules;
  auto ResidueOf = [&](uint32_t Slot) {
    const auto Known = SlotResidue.find(Slot);
    return Known == SlotResidue.end() ? Rules.afterEdge(V) : Known->second;
  };
  std::vector<uint32_t> &Free = Words.freeFor(V);
  uint32_t Best = None;
  int Least = 2;
  auto Consider = [&](uint32_t Slot, int Later) {
    const int Cost = Rules.harmful(ResidueOf(Slot), V) + Later;
    if (Cost < Least)
      std::tie(Least, Best) = std::pair(Cost, Slot);
  };
  for (auto [Slot, Claim] : Claims) {
    const auto [At, Owner] = Claim;
    if (!Reserved[Slot] && Words.suits(Slot, V) && LastReload.lookup(V) < At)
      Consider(Slot, int(Rules.harmful(V, Owner)) -
                         Rules.harmful(ResidueOf(Slot), Owner));
  }
  for (uint32_t Slot : llvm::reverse(Free))
    Consider(Slot, 0);
  if (Best == None)
    return Words.take(V);
  if (Reserved.count(Best))
    Reserved[Best] = true;
  else
    llvm::erase(Free, Best);
  return Best;
}

void Assigner::releaseSlotAfter(VReg V, uint32_t At) {
  auto It = SlotOf.find(V);
  if (It == SlotOf.end() || LastReload.lookup(V) != At)
    return;
  if (auto Hinted = Reserved.find(It->second); Hinted != Reserved.end())
    Hinted->second = false;
  else
    Words.release(It->second);
  SlotOf.erase(It);
}

void Assigner::passArguments(MInst &Call, uint32_t At) {
  Homes From, To;
  llvm::ArrayRef<VReg> Args = F.Calls[Call.Imm].Args;
  for (auto [Position, Arg] : llvm::enumerate(Args)) {
    auto Slot = SlotOf.find(Arg);
    From.push_back(
        {Arg, registerOf(Arg), Slot == SlotOf.end() ? None : Slot->second});
    To.push_back({Arg, Isa.argument(Position), None});
  }
  shuffle(Context, From, To, Words, Out);
  for (VReg Arg : Args)
    releaseSlotAfter(Arg, At);
  Holds.fill(None);
  Residue.fill(F.Calls[Call.Imm].Foreign ? AnyPublic : AnyWord);
}

void Assigner::copyTiedOperand(MInst &I) {
  MInst &Copy = Out.emplace_back(Isa.move(I.A));
  Copy.RB = std::exchange(I.RA, I.RDst);
  Copy.RDst = I.RDst;
  Copy.Loc = I.Loc;
}

void Assigner::step(MInst I, uint32_t At) {
  I.RA = registerOf(I.A);
  I.RB = registerOf(I.B);
  if (I.KillsA)
    Holds[I.RA] = None;
  if (I.KillsB)
    Holds[I.RB] = None;
  if (I.Code == MOp::Call) {
    passArguments(I, At);
  } else if (I.isSpill()) {
    I.Slot = SlotOf[I.B] = slotForSpill(I.B);
    SlotResidue[I.Slot] = I.B;
  } else if (I.isReload()) {
    I.Slot = SlotOf.find(I.Dst)->second;
    SlotResidue[I.Slot] = I.Dst;
    releaseSlotAfter(I.Dst, At);
  }
  if (I.Dst != None) {
    I.RDst = I.Code == MOp::Call ? Isa.Core.Abi.Result : choose(I, At);
    if (I.Tied && I.RDst != I.RA)
      copyTiedOperand(I);
    Residue[I.RDst] = I.Dst;
    if (!I.DeadDst)
      Holds[I.RDst] = I.Dst;
  }
  Out.push_back(I);
}

Homes Assigner::run(const Boundary &Ends, const Homes &Entry,
                    const Homes &Hints) {
  Words.reset({&Entry, &Hints});
  lookAhead(Ends, Hints);
  enter(Entry);
  Out.reserve(Block.Code.size());
  for (uint32_t At = 0; At < Block.Code.size(); ++At)
    step(Block.Code[At], At);
  Block.Code = std::move(Out);

  Homes Exit;
  llvm::DenseSet<VReg> Seen;
  for (auto [V, Distance] : Ends.Wanted) {
    auto Slot = SlotOf.find(V);
    Home H{V, registerOf(V), Slot == SlotOf.end() ? None : Slot->second};
    if (Seen.insert(V).second && (H.R != NoReg || H.Slot != None))
      Exit.push_back(H);
  }
  return Exit;
}

Homes codegen::assign(const AllocationContext &Context, SpilledBlock &Block,
                      const Boundary &Ends, const Homes &Entry,
                      const Homes &Hints, SpillWords &Words) {
  return Assigner(Context, Block, Words).run(Ends, Entry, Hints);
}

//===- Spill.cpp - Which values are in registers when ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file When the registers are full, the value whose next use is furthest is
/// given up. Its store goes back to where it was last in use. With three
/// registers, which hold a, b and c:
///
///   d = a ^ b          spill c       c is needed last
///   e = d & a          d = a ^ b
///   f = e ^ b    -->   e = d & a
///   g = f ^ c          f = e ^ b
///                      reload c
///                      g = f ^ c
///
/// A constant or an address is made again instead. Last, each load moves up to
/// the one before it if a register is free all the way, since a core may
/// overlap the two.
#include "Spill.h"

#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

constexpr uint32_t Never = ~0u;

Spiller::Spiller(const AllocationContext &Context)
    : F(Context.F), Rules(Context.Rules), Registers(Context.registers()),
      LoadsOverlap(Context.Isa.Core.Cycles.OverlappedLoad <
                   Context.Isa.Core.Cycles.Load),
      Next(F.Values.size(), Never), HasCopy(F.Values.size()),
      Live(F.Values.size()) {}

void Spiller::findNextUses(llvm::ArrayRef<MInst> Code, const Boundary &Ends) {
  for (auto [V, Distance] : Ends.Wanted)
    Next[V] = std::min<uint32_t>(Next[V], Code.size() + Distance);
  for (uint32_t At = Code.size(); At--;) {
    const MInst &I = Code[At];
    llvm::SmallVector<VReg, CallingConvention::MostArguments> Operands;
    F.forEachUse(I, [&](VReg V) { Operands.push_back(V); });
    for (VReg V : llvm::reverse(Operands))
      Later.push_back(std::exchange(Next[V], At));
    if (I.Dst != None)
      HasCopy[I.Dst] = false;
  }
}

Spiller::Held *Spiller::find(VReg V) {
  for (Held &Each : File)
    if (Each.Value == V)
      return &Each;
  return nullptr;
}

void Spiller::evict(Held &Victim) {
  VReg V = Victim.Value;
  if (Next[V] != Never && !HasCopy[V] && !F.isRepeatable(V)) {
    Spills.emplace_back(Victim.SpillAt, V);
    HasCopy[V] = true;
  }
  if (Victim.CameIn && Next[V] != Never) {
    Out.Displaced.push_back(V);
    if (!Victim.Read)
      Out.Unread.push_back(V);
  }
  Victim = File.back();
  File.pop_back();
}

void Spiller::makeRoom(const MInst &For, uint32_t Now) {
  if (File.size() < Registers)
    return;
  Held *Victim = nullptr;
  uint64_t Best = 0;
  for (Held &Each : File) {
    VReg V = Each.Value;
    if (V == For.A || V == For.B)
      continue;
    // Giving up a value that needs no store is cheaper.
    uint64_t Score =
        uint64_t(Next[V] - Now) * (HasCopy[V] || F.isRepeatable(V) ? 3 : 2);
    if (Score > Best) {
      Best = Score;
      Victim = &Each;
    }
  }
  evict(*Victim);
}

void Spiller::fetch(VReg V, const MInst &For, uint32_t Now) {
  if (V == None || find(V))
    return;
  makeRoom(For, Now);
  MInst I = F.isRepeatable(V) ? F.recipe(V) : MInst::reload(V);
  I.Loc = For.Loc;
  Out.Code.push_back(I);
  File.push_back({V, 0, false, false});
}

void Spiller::stepOverCall(MInst I) {
  for (auto [Position, Arg] : llvm::enumerate(F.Calls[I.Imm].Args)) {
    if (Held *Place = find(Arg)) {
      I.HeldArgs |= 1 << Position;
      Place->Read = true;
    }
    Next[Arg] = Later.back();
    Later.pop_back();
  }
  while (!File.empty())
    evict(File.back());
  Out.Code.push_back(I);
}

void Spiller::step(MInst I, uint32_t Now) {
  if (I.Code == MOp::Call) {
    stepOverCall(I);
  } else {
    fetch(I.A, I, Now);
    fetch(I.B, I, Now);
    F.forEachUse(I, [&](VReg V) {
      Next[V] = Later.back();
      Later.pop_back();
      Held &Place = *find(V);
      Place.SpillAt = Out.Code.size();
      Place.Read = true;
    });
    bool InPlace = I.Dst == None;
    F.forEachUse(I, [&](VReg V) {
      InPlace = InPlace || (Next[V] == Never && Rules.mayOverwrite(I, V));
    });
    if (!InPlace)
      makeRoom(I, Now);
    llvm::erase_if(File, [&](const Held &H) { return Next[H.Value] == Never; });
    Out.Code.push_back(I);
  }
  if (I.Dst != None && Next[I.Dst] != Never)
    File.push_back({I.Dst, uint32_t(Out.Code.size()), false, false});
}

/// A spill stands at the last instruction that had the value in its register,
/// which is free from then on.
void Spiller::mergeSpills() {
  llvm::sort(Spills);
  std::vector<MInst> Merged;
  Merged.reserve(Out.Code.size() + Spills.size());
  auto Spill = Spills.begin();
  for (uint32_t At = 0; At <= Out.Code.size(); ++At) {
    for (; Spill != Spills.end() && Spill->first == At; ++Spill) {
      Merged.push_back(MInst::spill(Spill->second));
      Merged.back().Loc = Out.Code.empty() ? 0 : Out.Code[At ? At - 1 : 0].Loc;
    }
    if (At < Out.Code.size())
      Merged.push_back(Out.Code[At]);
  }
  Out.Code = std::move(Merged);
  Spills.clear();
}

void Spiller::markLastUses() {
  for (VReg V : Out.InRegisters)
    Live[V] = true;
  for (MInst &I : llvm::reverse(Out.Code)) {
    if (I.Dst != None)
      I.DeadDst = !std::exchange(Live[I.Dst], false);
    if (I.A != None)
      I.KillsA = !std::exchange(Live[I.A], true);
    if (I.B != None)
      I.KillsB = !std::exchange(Live[I.B], true);
    if (I.Code == MOp::Call)
      for (auto [Position, Arg] : llvm::enumerate(F.Calls[I.Imm].Args))
        Live[Arg] |= I.HeldArgs >> Position & 1;
  }
}

unsigned Spiller::registersDuring(const MInst &I, unsigned Before) {
  bool InPlace = I.Dst == None || (I.KillsA && Rules.mayOverwrite(I, I.A)) ||
                 (I.KillsB && Rules.mayOverwrite(I, I.B));
  return Before + !InPlace;
}

/// Whether Load has to stay after Earlier.
static bool dependsOn(const MInst &Load, const MInst &Earlier) {
  if (Earlier.Dst != None && (Earlier.Dst == Load.A || Earlier.Dst == Load.B))
    return true;
  if (Earlier.A == Load.Dst || Earlier.B == Load.Dst)
    return true;
  if (Earlier.Code != MOp::Store || Earlier.isSpill() || Load.isReload() ||
      Load.ReadOnly || Load.Draws || Earlier.Region != Load.Region)
    return false;
  bool Comparable =
      Earlier.A == Load.A && Earlier.In == Load.In && Load.B == None;
  return !Comparable || Earlier.Imm - Load.Imm < Load.Width ||
         Load.Imm - Earlier.Imm < Earlier.Width;
}

/// Moves each load up to the previous one if a register is free all the way.
void Spiller::gatherLoads(unsigned AtEntry) {
  constexpr size_t Reach = 48;
  std::vector<MInst> &Code = Out.Code;
  // The instructions since the last load start at Since.
  size_t Since = 0;
  bool Open = false;
  unsigned Held = AtEntry, Peak = 0;
  for (size_t At = 0; At < Code.size(); ++At) {
    const MInst I = Code[At];
    unsigned During = registersDuring(I, Held);
    Held = (I.Code == MOp::Call ? 0 : Held - I.KillsA - I.KillsB) +
           (I.Dst != None && !I.DeadDst);
    if (I.Code != MOp::Load) {
      Open &= I.Code != MOp::Call && I.Code != MOp::Poll && At - Since < Reach;
      Peak = std::max(Peak, During);
      continue;
    }
    auto First = Code.begin() + Since, Here = Code.begin() + At;
    if (Open && First != Here && Peak < Registers && !I.Volatile &&
        std::none_of(
            First, Here,
            [&](const MInst &Other) { return dependsOn(I, Other); })) {
      std::rotate(First, Here, Here + 1);
      ++Since;
      Peak = std::max(Peak + 1, Held);
    } else {
      Since = At + 1;
      Peak = 0;
      Open = true;
    }
  }
}

SpilledBlock Spiller::run(llvm::ArrayRef<MInst> Code, const Boundary &Ends) {
  Out = {};
  Out.Code.reserve(Code.size() * 3 / 2);
  for (VReg V : Ends.InRegisters)
    HasCopy[V] = false;
  for (VReg V : Ends.InMemory)
    HasCopy[V] = true;
  findNextUses(Code, Ends);
  File.clear();
  for (VReg V : Ends.InRegisters)
    if (Next[V] != Never)
      File.push_back({V, 0, true, false});
  for (uint32_t At = 0; At < Code.size(); ++At)
    step(Code[At], At);
  while (!File.empty()) {
    if (Next[File.back().Value] - Code.size() >= Boundary::ToMemory)
      evict(File.back());
    else
      Out.InRegisters.push_back(File.pop_back_val().Value);
  }
  for (auto [V, Distance] : Ends.Wanted)
    Next[V] = Never;

  mergeSpills();
  auto CountEntry = [&] {
    return llvm::count_if(Ends.InRegisters, [&](VReg V) {
      return std::exchange(Live[V], false);
    });
  };
  if (LoadsOverlap) {
    markLastUses();
    gatherLoads(CountEntry());
  }
  markLastUses();
  CountEntry();
  return std::move(Out);
}

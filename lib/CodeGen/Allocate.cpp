//===- Allocate.cpp - Scheduling and register allocation of a function ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Blocks are allocated in reverse post-order. Each takes its values
/// where its hottest predecessor left them, except that a loop chooses what it
/// keeps in registers. Moves on the edges make up for any difference.
///
/// Here the loop never reads k, so k waits in a spill word. The loop starts
/// with x where it leaves y, and so its back edge needs no move:
///
///   entry: k = ...; a = ...        entry: R0 = ...; R1 = ...
///          jump loop(a)                   word0 = R0
///   loop(x):                  -->  loop:  R1 = f(R1)
///          y = f(x)                       branch loop, exit
///          branch loop(y), exit    exit:  R0 = word0
///   exit:  use k, y                       use R0, R1
///
/// An attempt takes one order of a block through spilling, assignment and
/// separation, and counts the cycles. The cheapest attempt stays.
#include "Allocate.h"
#include "Assign.h"
#include "Liveness.h"
#include "Perturb.h"
#include "Polish.h"
#include "Schedule.h"
#include "Separate.h"
#include "Tighten.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "codegen"

STATISTIC(NumAttempts, "Attempts to allocate a block");
STATISTIC(NumEdgeMoves, "Instructions that move values along edges");

using namespace maskpass;
using namespace maskpass::codegen;

namespace {

using RegValues = llvm::SmallVector<VReg, MaxRegs>;

/// One way to allocate the current block.
struct Attempt {
  std::vector<MInst> Order, Code;
  Homes Entry, Exit;
  SpillWords Words;
  unsigned Cycles = 0;
};

class Allocator {
public:
  Allocator(MFunction &F, const InstrInfo &Isa, const Settings &Options,
            RegSet Usable)
      : F(F), Isa(Isa), Rules(F, Options), Context{F, Isa, Rules, Usable},
        Live(F), Registers(llvm::popcount(Usable)),
        RngPeriod(Options.RngPeriod), Spill(Context), Words(F, Rules.matter()),
        Entries(F.Blocks.size()), Exits(F.Blocks.size()) {}

  void run(double Effort);

private:
  void begin(BlockId Id);
  Homes sentAlong(const MEdge &E, const Homes &Entry) const;
  void want(const MEdge &E, const FirstUses &Uses, const Homes *Entry,
            uint32_t Delay, llvm::MapVector<VReg, uint32_t> &Wanted) const;
  Boundary boundary(const RegValues &Held, const FirstUses &Uses,
                    const Homes *Entry) const;
  RegValues inherited() const;
  RegValues soonestUsed(const FirstUses &Uses) const;
  RegValues heldAtBackEdge(const SpilledBlock &Spilled) const;
  Homes place(const RegValues &Held, SpillWords &From) const;
  void tryEntry(const std::vector<MInst> &Order, const FirstUses &Uses,
                Homes Entry, SpillWords With, double Effort = 0);
  void tryAssigning(Attempt Try, SpilledBlock Spilled, const Boundary &Ends,
                    const Homes &Hints);
  void tryOrder(std::vector<MInst> Order);
  void tryOtherRegisters();
  void tryPolishing(double Effort);
  void tryNeighbours(double Effort);
  void allocateBlock(BlockId Id, double Effort);
  std::vector<MInst> movesFor(const Homes &From, const Homes &To);
  void connect();

  MFunction &F;
  const InstrInfo &Isa;
  Hazards Rules;
  AllocationContext Context;
  Liveness Live;
  unsigned Registers, RngPeriod;
  Spiller Spill;
  SpillWords Words;
  std::vector<Homes> Entries, Exits;

  // About the current block.
  BlockId Current = 0;
  bool IsHeader = false;
  /// The edge that makes it a whole loop by itself, if it is one.
  const MEdge *SelfEdge = nullptr;
  /// Its parameters and live values, where the hottest predecessor has them.
  Homes Arriving;
  std::optional<Attempt> Best;
  /// Attempts are compared without their separators.
  bool Roughly = false;
};

} // namespace

/// Effort is the number of moves for each instruction.
static llvm::SmallVector<SearchEffort> sweepsFor(double Effort) {
  constexpr double Least = 3, PerSweep = 40, Most = 10;
  llvm::SmallVector<SearchEffort> Sweeps;
  if (Effort >= Least)
    for (unsigned Seed :
         llvm::seq(unsigned(std::clamp(Effort / PerSweep, 1.0, Most))))
      Sweeps.push_back({unsigned(std::min(Effort, PerSweep)), Seed});
  return Sweeps;
}

/// Finds where the values of block Id arrive.
void Allocator::begin(BlockId Id) {
  Current = Id;
  const MBlock &B = F.Blocks[Id];
  Context.Generator = Pacing(B.Insts, Isa, RngPeriod);
  Best.reset();
  Arriving.clear();
  SelfEdge = nullptr;
  unsigned BackEdges = 0;
  BlockId Hottest = None;
  for (BlockId From : Live.Predecessors[Id]) {
    if (From >= Id)
      ++BackEdges;
    else if (Hottest == None ||
             F.Blocks[From].Weight > F.Blocks[Hottest].Weight)
      Hottest = From;
  }
  IsHeader = BackEdges;
  for (const MEdge &E : B.Edges)
    if (E.To == Id && BackEdges == 1)
      SelfEdge = &E;
  if (Hottest == None) {
    for (auto [Position, Param] : llvm::enumerate(B.Params))
      Arriving.push_back({Param, Isa.argument(Position), None});
    return;
  }

  llvm::DenseMap<VReg, Home> Left;
  for (const Home &H : Exits[Hottest])
    Left[H.Value] = H;
  auto Arrive = [&](VReg V, VReg As) {
    Arriving.push_back(Left.lookup(V));
    Arriving.back().Value = As;
  };
  for (VReg V : Live.LiveIn[Id])
    Arrive(V, V);
  const MEdge &In = *llvm::find_if(F.Blocks[Hottest].Edges,
                                   [&](const MEdge &E) { return E.To == Id; });
  for (auto [Arg, Param] : llvm::zip(In.Args, B.Params))
    Arrive(Arg, Param);
  for (auto [V, Distance] : Live.Uses[Id])
    if (F.isRepeatable(V) && (IsHeader || Live.Predecessors[Id].size() == 1))
      Arrive(V, V);
}

/// The entry of E's target, in terms of the values before E.
Homes Allocator::sentAlong(const MEdge &E, const Homes &Entry) const {
  llvm::DenseMap<VReg, VReg> Passed;
  for (auto [Arg, Param] : llvm::zip(E.Args, F.Blocks[E.To].Params))
    Passed[Param] = Arg;
  Homes Sent = Entry;
  for (Home &H : Sent)
    if (auto It = Passed.find(H.Value); It != Passed.end())
      H.Value = It->second;
  return Sent;
}

/// Adds what E's target reads to Wanted, with how soon. If the target has its
/// Entry already, a value that is in no register there is wanted in memory.
void Allocator::want(const MEdge &E, const FirstUses &Uses, const Homes *Entry,
                     uint32_t Delay,
                     llvm::MapVector<VReg, uint32_t> &Wanted) const {
  llvm::DenseSet<VReg> InRegister;
  if (Entry)
    for (const Home &H : *Entry)
      if (H.R != NoReg)
        InRegister.insert(H.Value);
  auto Want = [&](VReg V, VReg As) {
    auto Use = Uses.find(As);
    uint32_t Distance = Delay + (Use == Uses.end() ? FarAway : Use->second);
    if (Entry)
      Distance = InRegister.count(As) ? Distance : Boundary::ToMemory;
    auto [It, IsNew] = Wanted.insert({V, Distance});
    if (!Delay)
      It->second = std::min(It->second, Distance);
  };
  for (VReg V : Live.LiveIn[E.To])
    Want(V, V);
  for (auto [Arg, Param] : llvm::zip(E.Args, F.Blocks[E.To].Params))
    Want(Arg, Param);
  for (auto [V, Distance] : Uses)
    if (F.isRepeatable(V))
      Want(V, V);
}

/// Entry is that of the current block, once it has been chosen.
Boundary Allocator::boundary(const RegValues &Held, const FirstUses &Uses,
                             const Homes *Entry) const {
  const MBlock &B = F.Blocks[Current];
  Boundary Ends;
  Ends.InRegisters = Held;
  if (Entry) {
    for (const Home &H : *Entry)
      if (H.Slot != None)
        Ends.InMemory.push_back(H.Value);
  } else {
    for (const Home &H : Arriving)
      if (!llvm::is_contained(Held, H.Value))
        Ends.InMemory.push_back(H.Value);
    llvm::append_range(Ends.InMemory, Live.LiveIn[Current]);
  }

  llvm::MapVector<VReg, uint32_t> Wanted;
  for (const MEdge &E : B.Edges) {
    if (E.To == Current)
      want(E, Uses, Entry, 0, Wanted);
    else if (E.To < Current)
      want(E, Live.Uses[E.To], &Entries[E.To], 0, Wanted);
  }
  bool Loops = !Wanted.empty();
  for (const MEdge &E : B.Edges)
    if (E.To > Current)
      want(E, Live.Uses[E.To], nullptr, Loops ? 2 * FarAway : 0, Wanted);
  if (B.Result != None)
    Wanted[B.Result] = 0;
  Ends.Wanted.assign(Wanted.begin(), Wanted.end());
  return Ends;
}

/// What a block that heads no loop holds in registers: what it is given there.
RegValues Allocator::inherited() const {
  RegValues Held;
  for (const Home &H : Arriving)
    if (H.R != NoReg && Held.size() < Registers)
      Held.push_back(H.Value);
  for (const Home &H : Arriving)
    if (H.R == NoReg && H.Slot == None && !F.isRepeatable(H.Value) &&
        Held.size() < Registers)
      Held.push_back(H.Value);
  return Held;
}

/// A first guess at what a loop should hold in registers.
RegValues Allocator::soonestUsed(const FirstUses &Uses) const {
  constexpr unsigned Spare = 2;
  std::vector<std::pair<uint32_t, VReg>> Candidates;
  for (const Home &H : Arriving) {
    auto Use = Uses.find(H.Value);
    bool IsParam = llvm::is_contained(F.Blocks[Current].Params, H.Value);
    if (Use != Uses.end() && Use->second < FarAway)
      Candidates.emplace_back(Use->second, H.Value);
    else if (H.R != NoReg && (SelfEdge || IsParam))
      Candidates.emplace_back(FarAway, H.Value);
  }
  llvm::sort(Candidates);
  RegValues Held;
  for (auto [Distance, V] : Candidates)
    if (Held.size() + Spare < Registers)
      Held.push_back(V);
  return Held;
}

/// A better guess: what a pass leaves in registers, and the next reads there.
RegValues Allocator::heldAtBackEdge(const SpilledBlock &Spilled) const {
  RegValues Held;
  Homes Sent = sentAlong(*SelfEdge, Arriving);
  for (auto [Before, After] : llvm::zip(Sent, Arriving))
    if (llvm::is_contained(Spilled.InRegisters, Before.Value) &&
        !llvm::is_contained(Spilled.Unread, After.Value) &&
        Held.size() < Registers)
      Held.push_back(After.Value);
  return Held;
}

/// An entry with Held in registers, which moves as little as possible.
Homes Allocator::place(const RegValues &Held, SpillWords &From) const {
  Homes Entry;
  RegSet Free = Context.Usable;
  llvm::DenseSet<uint32_t> Taken;
  std::vector<bool> NeedsSlot;
  for (auto [Position, H] : llvm::enumerate(Arriving)) {
    bool InRegister = llvm::is_contained(Held, H.Value);
    if (!InRegister && F.isRepeatable(H.Value))
      continue;
    bool IsLiveIn = Position < Live.LiveIn[Current].size();
    NeedsSlot.push_back(!InRegister ||
                        (IsLiveIn && (IsHeader || H.Slot != None)));
    Home Own{H.Value, NoReg, None};
    if (InRegister && H.R != NoReg && (Free & regBit(H.R)))
      Free &= ~regBit(Own.R = H.R);
    if (NeedsSlot.back() && H.Slot != None && From.suits(H.Slot, H.Value) &&
        Taken.insert(H.Slot).second)
      Own.Slot = H.Slot;
    Entry.push_back(Own);
  }
  From.reset({&Entry, &Arriving});
  for (auto [Position, H] : llvm::enumerate(Entry)) {
    if (H.R == NoReg && llvm::is_contained(Held, H.Value))
      Free &= ~regBit(H.R = llvm::countr_zero(Free));
    if (H.Slot == None && NeedsSlot[Position])
      H.Slot = From.take(H.Value);
  }
  return Entry;
}

/// Finishes an attempt. Its cost includes the moves back to the head of a loop.
void Allocator::tryAssigning(Attempt Try, SpilledBlock Spilled,
                             const Boundary &Ends, const Homes &Hints) {
  Try.Exit = assign(Context, Spilled, Ends, Try.Entry, Hints, Try.Words);
  std::vector<MInst> Whole = Spilled.Code;
  SpillWords Scratch = Try.Words;
  Scratch.reset({&Try.Exit, &Hints});
  shuffle(Context, Try.Exit, Hints, Scratch, Whole);
  if (!Roughly)
    Whole = separateAlone(F, Isa, Rules, Whole);
  Try.Cycles = Isa.countCycles(Whole) +
               Context.Generator.waitIn(Whole, SelfEdge != nullptr);
  Try.Code = std::move(Spilled.Code);
  ++NumAttempts;
  if (!Best || Try.Cycles < Best->Cycles)
    Best = std::move(Try);
}

/// Makes one attempt, or with an Effort one after each sweep of tightening.
void Allocator::tryEntry(const std::vector<MInst> &Order, const FirstUses &Uses,
                         Homes Entry, SpillWords With, double Effort) {
  const MBlock &B = F.Blocks[Current];
  RegValues Held;
  for (const Home &H : Entry)
    if (H.R != NoReg)
      Held.push_back(H.Value);
  Boundary Ends = boundary(Held, Uses, &Entry);
  SpilledBlock Spilled = Spill.run(Order, Ends);
  // What stays in its register all through the loop needs no copy.
  if (SelfEdge)
    for (size_t I = 0; I < Live.LiveIn[Current].size(); ++I)
      if (Entry[I].R != NoReg && Arriving[I].Slot == None &&
          !llvm::is_contained(Spilled.Displaced, Entry[I].Value))
        Entry[I].Slot = None;

  Homes Hints;
  for (const MEdge &E : B.Edges)
    if (E.To <= Current)
      Hints = sentAlong(E, E.To == Current ? Entry : Entries[E.To]);
  if (B.Result != None)
    Hints = {{B.Result, Isa.Core.Abi.Result, None}};
  Attempt Try{Order, {}, std::move(Entry), {}, std::move(With)};
  if (!Effort)
    return tryAssigning(std::move(Try), std::move(Spilled), Ends, Hints);
  for (SearchEffort How : sweepsFor(Effort)) {
    tighten(Context, Spilled, Try.Entry, Hints, How);
    tryAssigning(Try, Spilled, Ends, Hints);
  }
}

void Allocator::tryOrder(std::vector<MInst> Order) {
  constexpr unsigned Refinements = 3;
  batchDraws(Order);
  FirstUses Uses = firstUses(F, Order);
  auto Try = [&](const RegValues &Held) {
    SpillWords With = Words;
    Homes Entry = place(Held, With);
    tryEntry(Order, Uses, std::move(Entry), std::move(With));
  };
  if (!IsHeader)
    return Try(inherited());

  RegValues Held = soonestUsed(Uses);
  if (!SelfEdge) {
    SpilledBlock Spilled = Spill.run(Order, boundary(Held, Uses, nullptr));
    llvm::erase_if(
        Held, [&](VReg V) { return llvm::is_contained(Spilled.Unread, V); });
    return Try(Held);
  }
  for (unsigned Round = 0; Round < Refinements; ++Round) {
    RegValues Next =
        heldAtBackEdge(Spill.run(Order, boundary(Held, Uses, nullptr)));
    if (Round && Next == Held)
      return;
    Try(Held = Next);
  }
}

/// A loop may need fewer moves if it starts where its values happened to end.
void Allocator::tryOtherRegisters() {
  constexpr unsigned Rounds = 4;
  Attempt Last = *Best;
  FirstUses Uses = firstUses(F, Last.Order);
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    Homes Entry = Last.Entry;
    const Homes Sent = sentAlong(*SelfEdge, Last.Entry);
    unsigned Mismatches = 0;
    for (size_t I = 0; I < Entry.size(); ++I) {
      if (Entry[I].R == NoReg)
        continue;
      auto Ended = llvm::find_if(
          Last.Exit, [&](const Home &H) { return H.Value == Sent[I].Value; });
      if (Ended == Last.Exit.end() || Ended->R == NoReg ||
          Ended->R == Entry[I].R || (Round && Mismatches++ != Round - 1))
        continue;
      for (Home &Other : Entry)
        if (Other.R == Ended->R)
          Other.R = Entry[I].R;
      Entry[I].R = Ended->R;
    }
    tryEntry(Last.Order, Uses, std::move(Entry), Last.Words);
  }
}

void Allocator::tryPolishing(double Effort) {
  std::vector<MInst> Order = Best->Order;
  for (SearchEffort How : sweepsFor(Effort)) {
    RegValues Held;
    for (const Home &H : Best->Entry)
      if (H.R != NoReg)
        Held.push_back(H.Value);
    Boundary Ends = boundary(Held, firstUses(F, Order), &Best->Entry);
    Order = polish(Context, Order, Ends, How);
    tryOrder(Order);
  }
}

/// Looks for an order with fewer spills and moves, by small steps that cost no
/// more. Each is a whole attempt, so it sees the back edge, which polish() does
/// not. Separators would only blur the count: they are left to tighten().
void Allocator::tryNeighbours(double Effort) {
  constexpr size_t StepsPerEffort = 10, Patience = 20, NewEntryEvery = 50,
                   Shortest = 32;
  const size_t Size = Best->Order.size(), Steps = Effort * StepsPerEffort;
  if (Size < Shortest || Steps < 2 * Size)
    return;
  auto Retry = [&](const Attempt &Like, const std::vector<MInst> &Order,
                   double Tightening) {
    tryEntry(Order, firstUses(F, Order), Like.Entry, Like.Words, Tightening);
  };
  Attempt Known = *std::exchange(Best, std::nullopt);
  Roughly = true;
  Retry(Known, Known.Order, 0);
  for (size_t Step = 0, Stop = Patience * Size; Step < std::min(Steps, Stop);
       ++Step) {
    Attempt Last = *std::exchange(Best, std::nullopt);
    std::vector<MInst> Order = perturb(Last.Order, Step);
    batchDraws(Order);
    if (SelfEdge && Step % NewEntryEvery == 0) {
      tryOrder(std::move(Order));
      tryOtherRegisters();
    } else {
      Retry(Last, Order, 0);
    }
    if (Best->Cycles < Last.Cycles)
      Stop = Step + Patience * Size;
    else if (Best->Cycles > Last.Cycles)
      Best = std::move(Last);
  }
  Roughly = false;
  const Attempt Found = *std::exchange(Best, std::move(Known));
  Retry(Found, Found.Order, Effort);
}

/// Fewer for long blocks, so that time stays close to linear.
static size_t ordersToTry(size_t Instructions) {
  constexpr size_t Budget = 30000, Tiny = 6;
  return Instructions < Tiny ? 1 : std::max<size_t>(2, Budget / Instructions);
}

void Allocator::allocateBlock(BlockId Id, double Effort) {
  begin(Id);
  MBlock &B = F.Blocks[Id];
  llvm::DenseSet<VReg> LiveOut;
  for (auto [V, Distance] : boundary({}, Live.Uses[Id], nullptr).Wanted)
    LiveOut.insert(V);
  auto LivesOn = [&](VReg V) { return LiveOut.contains(V); };

  if (B.Ordered)
    tryOrder(B.Insts);
  else
    for (Strategy How : strategies().take_front(ordersToTry(B.Insts.size())))
      tryOrder(schedule(F, B.Insts, LivesOn, How));
  [[maybe_unused]] const unsigned Unpolished = Best->Cycles;
  tryPolishing(Effort);
  if (SelfEdge && ordersToTry(B.Insts.size()) > 4)
    tryOtherRegisters();
  if (!sweepsFor(Effort).empty()) {
    const Attempt Polished = *Best;
    tryEntry(Polished.Order, firstUses(F, Polished.Order), Polished.Entry,
             Polished.Words, Effort);
  }
  // With linear masks, spills are most of what is left to gain.
  if (F.Ranks && !B.Ordered && B.Weight > 1)
    tryNeighbours(Effort);
  LLVM_DEBUG(llvm::dbgs() << F.Name << ", block " << Id << ": "
                          << B.Insts.size() << " instructions take "
                          << Unpolished << " cycles as scheduled, and "
                          << Best->Cycles << " as polished\n");

  B.Insts = std::move(Best->Code);
  Entries[Id] = std::move(Best->Entry);
  Exits[Id] = std::move(Best->Exit);
  Words = std::move(Best->Words);
}

std::vector<MInst> Allocator::movesFor(const Homes &From, const Homes &To) {
  std::vector<MInst> Moves;
  Words.reset({&From, &To});
  shuffle(Context, From, To, Words, Moves);
  NumEdgeMoves += Moves.size();
  return Moves;
}

/// Moves on a branch get a block of their own. That of a back edge stands just
/// before the loop, so that an iteration still takes one branch.
void Allocator::connect() {
  const BlockId Count = F.Blocks.size();
  std::vector<MBlock> Added;
  std::vector<BlockId> Preceding(Count, None), Last;
  for (BlockId Id = 0; Id < Count; ++Id) {
    MBlock &B = F.Blocks[Id];
    if (B.Result != None)
      llvm::append_range(
          B.Insts,
          movesFor(Exits[Id], {{B.Result, Isa.Core.Abi.Result, None}}));
    for (MEdge &E : B.Edges) {
      std::vector<MInst> Moves =
          movesFor(Exits[Id], sentAlong(E, Entries[E.To]));
      if (B.Ends == Block::Jump || Moves.empty()) {
        llvm::append_range(B.Insts, Moves);
        continue;
      }
      BlockId New = Count + Added.size();
      if (E.To <= Id + 1) {
        if (Preceding[E.To] != None)
          Last.push_back(Preceding[E.To]);
        Preceding[E.To] = New;
      } else {
        Last.push_back(New);
      }
      MBlock &Between = Added.emplace_back();
      Between.Insts = std::move(Moves);
      Between.Ends = Block::Jump;
      Between.Edges.push_back({std::exchange(E.To, New), {}});
      Between.Weight = std::min(B.Weight, F.Blocks[Between.Edges[0].To].Weight);
    }
  }

  std::vector<BlockId> Order, Position(Count + Added.size());
  for (BlockId Id = 0; Id < Count; ++Id) {
    if (Preceding[Id] != None)
      Order.push_back(Preceding[Id]);
    Order.push_back(Id);
  }
  llvm::append_range(Order, Last);
  std::vector<MBlock> LaidOut;
  for (BlockId Id : Order) {
    Position[Id] = LaidOut.size();
    LaidOut.push_back(std::move(Id < Count ? F.Blocks[Id] : Added[Id - Count]));
  }
  for (MBlock &B : LaidOut)
    for (MEdge &E : B.Edges)
      E = {Position[E.To], {}};
  F.Blocks = std::move(LaidOut);
}

void Allocator::run(double Effort) {
  for (BlockId Id = 0; Id < F.Blocks.size(); ++Id)
    allocateBlock(Id, Effort * F.Blocks[Id].Weight);
  connect();
  F.Stack[Area::Spill] = 4 * Words.size();
}

void codegen::allocate(MFunction &F, const InstrInfo &Isa,
                       const Settings &Options, RegSet Usable, double Effort) {
  Allocator(F, Isa, Options, Usable).run(Effort);
}

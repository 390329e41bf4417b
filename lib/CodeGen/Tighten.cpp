//===- Tighten.cpp - A cheaper order and registers after spilling ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Polishing has to guess where the spills will be and which registers
/// will be taken. Here spills and reloads are instructions that move like any
/// other, and the registers that the search takes are those that are used. The
/// spill of x0 moves to where share 0 has the ports and the bus anyway:
///
///   x0 = a0 ^ b0             x0 = a0 ^ b0
///   separator                spill x0
///   x1 = a1 ^ b1             separator
///   separator        -->     x1 = a1 ^ b1
///   spill x0                 y1 = x1 ^ c1
///   separator
///   y1 = x1 ^ c1
///
/// An order that needs more registers than there are is never kept.
#include "Tighten.h"
#include "QuickPorts.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

using namespace maskpass;
using namespace maskpass::codegen;

namespace {

/// Costs are in sixteenths of a cycle, as InstrInfo::registerCost(). A value
/// that leaves in the wrong register costs a move, and often a separator.
constexpr int Cycle = 16, Misplaced = 24;
constexpr unsigned Impossible = 1u << 24;

struct CoreState {
  struct Register {
    /// A dead value stays as the register's residue.
    VReg Value = AnyWord;
    /// One past the position of its last read or write.
    uint32_t Touched = 0;
  };
  Register File[MaxRegs];
  RegSet Free = 0;
  QuickPorts Ports;
  Pacing Generator;
  /// One past the positions of the last separators that clear no register, the
  /// older first; 0 for none.
  uint32_t Spares[2] = {0, 0};
  VReg JustLoaded = None;
  unsigned Cost = 0;
};

/// What is known of the result of an instruction, whatever the order.
struct Result {
  std::array<int8_t, MaxRegs> Bias = {};
  /// The old contents of its register reach a port, if that or the base of its
  /// address is one of these.
  RegSet ReadsOld = 0;
  Reg Hint = NoReg;
  bool OverA = false, OverB = false, Tied = false;
  /// What the bus carries.
  VReg Whole = None;
  /// The position of its last use, in the old order and in the current one.
  uint32_t FirstEnd = 0, End = 0;
  Reg Chosen = NoReg;
};

class Tightener final : public WindowSearch {
public:
  Tightener(const AllocationContext &Context, SearchEffort How)
      : WindowSearch(Context.F, How), Context(Context), F(Context.F),
        Rules(Context.Rules),
        LoneLoad(Cycle * (Context.Isa.Core.Cycles.Load -
                          Context.Isa.Core.Cycles.OverlappedLoad)),
        Place(F.Values.size()), LastUse(F.Values.size(), None) {}

  /// Code has no call. It finds Start in registers, and other words like
  /// Elsewhere. It has to leave Leaves in registers, the given ones if any.
  void run(llvm::MutableArrayRef<MInst> Code, const Dependences &G,
           const Homes &Start, VReg Elsewhere, const Homes &Leaves);

private:
  using Item = SearchItem;

  void describe(const Dependences &G, const Homes &Leaves);
  void findEnds(uint32_t Begin, uint32_t End);
  uint32_t *spareFor(Reg R);
  bool readsOld(const Item &It, Reg R) const;
  Reg choose(const Item &It, bool Separated);
  bool clearByAlu(const Item &It, Reg R, bool Separated, bool Cleared);
  void execute(const Item &It);
  unsigned simulate(uint32_t Begin, uint32_t End, uint32_t Stop,
                    unsigned Limit) override;
  void commit(uint32_t, uint32_t) override { Fixed = State; }

  const AllocationContext &Context;
  const MFunction &F;
  Hazards &Rules;
  /// What a load adds if it cannot join the one before.
  unsigned LoneLoad;
  // By value.
  std::vector<Reg> Place;
  std::vector<uint32_t> LastUse;
  /// By node.
  std::vector<Result> Results;
  /// From where each register is wanted for the value that leaves in it.
  std::array<uint32_t, MaxRegs> ReservedFrom;
  uint32_t Now = 0;
  CoreState Fixed, State;
};

} // namespace

void Tightener::describe(const Dependences &G, const Homes &Leaves) {
  Results.assign(G.size(), {});
  ReservedFrom.fill(None);
  llvm::DenseMap<VReg, std::pair<uint32_t, Reg>> Open;
  for (const Home &H : Leaves)
    Open[H.Value] = {G.size(), H.R};
  for (uint32_t Node = G.size(); Node--;) {
    MInst I = G.Nodes[Node];
    if (I.Dst != None) {
      Result &Own = Results[Node];
      std::tie(Own.End, Own.Hint) =
          Open.try_emplace(I.Dst, Node, NoReg).first->second;
      Open.erase(I.Dst);
      Own.FirstEnd = Own.End;
      if (Own.Hint != NoReg)
        ReservedFrom[Own.Hint] = Node;
      Own.OverA = I.A != None && Rules.mayOverwrite(I, I.A);
      Own.OverB = I.B != None && Rules.mayOverwrite(I, I.B);
      Own.Tied = I.Tied;
      Own.Whole = I.wholeWord();
      for (RegSet Left = Context.Usable; Left; Left &= Left - 1) {
        MInst Tried = I;
        const Reg R = Tried.RDst = llvm::countr_zero(Left);
        Own.Bias[R] = Context.Isa.registerCost(I, R);
        Tried.RA = I.A == None ? NoReg : R;
        Tried.RB = I.B == None ? NoReg : R;
        if (Rules.matter() &&
            Context.Isa.drives(Tried)[LeakEvent::ReadDestination] != None)
          Own.ReadsOld |= regBit(R);
      }
    }
    F.forEachUse(I, [&](VReg V) { Open.try_emplace(V, Node, NoReg); });
  }
}

/// A last use that lies beyond the window has not moved.
void Tightener::findEnds(uint32_t Begin, uint32_t End) {
  for (uint32_t At = End; At-- > Begin;) {
    const Item &It = Items[At];
    if (It.Dst != None) {
      Result &Own = Results[It.Node];
      const uint32_t Last = std::exchange(LastUse[It.Dst], None);
      Own.End = It.NextDst == Never ? At : Last != None ? Last : Own.FirstEnd;
      if (Own.Hint != NoReg)
        ReservedFrom[Own.Hint] = At;
    }
    if (It.A != None && It.NextA == Never)
      LastUse[It.A] = At;
    if (It.B != None && It.NextB == Never)
      LastUse[It.B] = At;
  }
  for (RegSet Left = Context.Usable & ~Fixed.Free; Left; Left &= Left - 1)
    LastUse[Fixed.File[llvm::countr_zero(Left)].Value] = None;
}

/// The oldest separator that could have cleared R, if any.
uint32_t *Tightener::spareFor(Reg R) {
  for (uint32_t &Spare : State.Spares)
    if (State.File[R].Touched < Spare)
      return &Spare;
  return nullptr;
}

bool Tightener::readsOld(const Item &It, Reg R) const {
  const RegSet Long = Results[It.Node].ReadsOld;
  return Long &&
         (Long & (regBit(R) | (It.A == None ? 0 : regBit(Place[It.A]))));
}

/// Separated says that It has a separator anyway, which clears its register for
/// free. That is the time to take one whose word would do harm.
Reg Tightener::choose(const Item &It, bool Separated) {
  const Result &Own = Results[It.Node];
  const Reg RA = It.A == None ? NoReg : Place[It.A],
            RB = It.B == None ? NoReg : Place[It.B];
  const bool Loads = It.What == Item::Load;
  Reg Best = NoReg;
  int Least = 0;
  for (RegSet Left = State.Free; Left; Left &= Left - 1) {
    const Reg R = llvm::countr_zero(Left);
    if ((R == RA && !Own.OverA) || (R == RB && R != RA && !Own.OverB))
      continue;
    int Cost = Own.Bias[R] - 2 * (R == RA) - (R == RB) +
               (Own.Tied && R != RA ? Cycle : 0);
    const VReg Old = State.File[R].Value;
    if (Rules.matter() && F.Values[Old].isPublic()) {
      Cost += F.Values[It.Dst].isPublic() ? 6 : 4;
    } else if (Rules.matter()) {
      if (It.What != Item::Poll && Rules.harmful(Old, It.Dst))
        Cost += Separated ? -4 : spareFor(R) ? 2 : Cycle;
      if (readsOld(It, R))
        Cost +=
            (Loads || !Separated) && State.Ports.destinationClashes(Rules, Old)
                ? Cycle
                : 4;
    }
    if (R == Own.Hint)
      Cost -= Misplaced;
    else if (ReservedFrom[R] > Now && ReservedFrom[R] < Own.End)
      Cost += Misplaced;
    if (Best == NoReg || Cost < Least) {
      Best = R;
      Least = Cost;
    }
  }
  return Best;
}

/// Deals with what R holds, before It writes there. It has an ALU separator
/// anyway if Separated, and another that clears R if Cleared. Returns whether
/// it has an ALU separator now.
bool Tightener::clearByAlu(const Item &It, Reg R, bool Separated,
                           bool Cleared) {
  VReg Old = State.File[R].Value;
  const bool Reads = readsOld(It, R);
  bool Clears = (!Cleared && Rules.harmful(Old, It.Dst)) ||
                (Reads && State.Ports.destinationClashes(Rules, Old));
  if (uint32_t *Spare = Clears ? spareFor(R) : nullptr) {
    *Spare = 0;
    Old = AnyPublic;
    Clears = false;
  }
  if (Clears || Separated) {
    State.Cost += Cycle;
    if (!Clears) {
      State.Spares[0] = State.Spares[1] ? State.Spares[1] : State.Spares[0];
      State.Spares[1] = Now + 1;
    }
    State.Ports.separate();
    return true;
  }
  if (Reads) {
    State.Ports.readDestination(Rules, Old);
    if (Cleared)
      State.Ports.readDestination(Rules, AnyPublic);
  }
  return false;
}

void Tightener::execute(const Item &It) {
  if (It.What == Item::Nothing)
    return;
  for (auto [V, Later] : {std::pair(It.A, It.NextA), {It.B, It.NextB}}) {
    if (V == None)
      continue;
    State.File[Place[V]].Touched = Now + 1;
    if (Later == Never)
      State.Free |= regBit(Place[V]);
  }
  const VReg Previous = std::exchange(State.JustLoaded, None);
  if (It.What == Item::Store) {
    State.Cost += Cycle * (Rules.matter() && State.Ports.store(Rules, It.B));
    return;
  }

  Result &Own = Results[It.Node];
  const bool Loads = It.What == Item::Load, Polls = It.What == Item::Poll,
             Commutes = It.What == Item::Commuting;
  QuickPorts::Ways Ways;
  if (!Loads && !Polls)
    Ways = State.Ports.waysFor(Rules, It.Dst, It.A, It.B, Commutes);
  const bool Separated =
      Loads ? State.Ports.loadClashes(Rules, Own.Whole) : !Polls && !Ways.Count;
  const Reg R = Own.Chosen = choose(It, Separated);
  if (R == NoReg) {
    State.Cost += Impossible;
    return;
  }

  if (Loads) {
    const bool Breaks = clearByAlu(It, R, false, Separated);
    // A load's own separator costs as much as one from the ALU, and overlaps.
    const bool Joins = Previous != None && Previous != It.A &&
                       Previous != It.B && (!Breaks || !readsOld(It, R));
    State.Cost += Separated * Cycle + !Joins * LoneLoad;
    State.Ports.load(Own.Whole);
    State.JustLoaded = It.Dst;
  } else if (Polls) {
    const bool Breaks = clearByAlu(It, R, false, true);
    const bool Joins = Previous != None && Previous != It.B && !Breaks;
    State.Cost += Own.Bias[R] / Cycle * Cycle + !Joins * LoneLoad +
                  Cycle * State.Generator.poll(Now);
    State.Ports.poll(It.Dst);
  } else {
    if (clearByAlu(It, R, Separated, false))
      Ways.Count = 0;
    State.Ports.compute(Ways, It.Dst, It.A, It.B, Commutes);
  }
  if (Own.Hint != NoReg && Own.Hint != R)
    State.Cost += Misplaced;
  Place[It.Dst] = R;
  State.File[R] = {It.Dst, Now + 1};
  if (It.NextDst != Never)
    State.Free &= ~regBit(R);
}

unsigned Tightener::simulate(uint32_t Begin, uint32_t End, uint32_t Stop,
                             unsigned Limit) {
  State = Fixed;
  State.Cost = 0;
  linkWindow(Begin, End, {});
  findEnds(Begin, End);
  for (RegSet Left = Context.Usable & ~State.Free; Left; Left &= Left - 1)
    Place[State.File[llvm::countr_zero(Left)].Value] = llvm::countr_zero(Left);
  Limit = std::min(Limit, Impossible - 1);
  for (Now = Begin; Now < Stop && State.Cost <= Limit; ++Now)
    execute(Items[Now]);
  return State.Cost;
}

void Tightener::run(llvm::MutableArrayRef<MInst> Code, const Dependences &G,
                    const Homes &Start, VReg Elsewhere, const Homes &Leaves) {
  for (const Home &H : Leaves)
    setUseBeyond(H.Value, G.size());
  load(G);
  describe(G, Leaves);
  Fixed = CoreState();
  Fixed.Generator = Context.Generator;
  Fixed.Free = Context.Usable;
  Fixed.Ports = QuickPorts(Elsewhere);
  for (CoreState::Register &Each : Fixed.File)
    Each.Value = Elsewhere;
  for (const Home &H : Start) {
    if (H.R == NoReg)
      continue;
    Fixed.File[H.R].Value = H.Value;
    if (Beyond[H.Value] != Never)
      Fixed.Free &= ~regBit(H.R);
  }
  search(G);
  for (const Home &H : Leaves)
    setUseBeyond(H.Value, Never);

  MInst *Out = Code.begin();
  for (const Item &It : Items) {
    if (It.What == Item::Nothing)
      continue;
    *Out = G.Nodes[It.Node];
    Out->RDst = Results[It.Node].Chosen;
    Out->KillsA = It.A != None && It.NextA == Never;
    Out->KillsB = It.B != None && It.B != It.A && It.NextB == Never;
    ++Out;
  }
}

/// A value is in one register at a time, so it comes back only once it has
/// gone. And a spill word that is wanted for a value has to be read first.
static void addSpillOrder(Dependences &G, const Homes &Entry,
                          const Homes &Hints) {
  auto Order = [&](uint32_t First, uint32_t Second) {
    G.After[First].push_back(Second);
    G.Before[Second].push_back(First);
  };
  llvm::DenseMap<uint32_t, VReg> Tenants;
  for (const Home &H : Entry)
    if (H.Slot != None)
      Tenants[H.Slot] = H.Value;
  llvm::DenseMap<VReg, VReg> Replaces;
  for (const Home &H : Hints)
    if (H.Slot != None && Tenants.count(H.Slot))
      Replaces[H.Value] = Tenants[H.Slot];

  llvm::DenseMap<VReg, llvm::SmallVector<uint32_t, 2>> Touches;
  llvm::DenseMap<VReg, uint32_t> LastReload;
  for (uint32_t Node = 0; Node < G.size(); ++Node) {
    const MInst &I = G.Nodes[Node];
    if (I.Dst != None)
      for (uint32_t Earlier : std::exchange(Touches[I.Dst], {}))
        Order(Earlier, Node);
    for (VReg V : {I.Dst, I.A, I.B})
      if (V != None)
        Touches[V].push_back(Node);
    if (I.isReload())
      LastReload[I.Dst] = Node;
    if (I.isSpill() && Replaces.count(I.B) && LastReload.count(Replaces[I.B]))
      Order(LastReload[Replaces[I.B]], Node);
  }
}

/// What has to be in registers when Stop is reached, or else the block's end.
static Homes leaving(const AllocationContext &Context, const MInst *Stop,
                     const SpilledBlock &Block, const Homes &Hints) {
  Homes Leaves;
  if (Stop && Stop->Code == MOp::Call) {
    for (auto [Position, Arg] :
         llvm::enumerate(Context.F.Calls[Stop->Imm].Args))
      if (Stop->HeldArgs >> Position & 1)
        Leaves.push_back({Arg, Context.Isa.argument(Position), None});
    return Leaves;
  }
  if (Stop)
    Context.F.forEachUse(*Stop, [&](VReg V) { Leaves.push_back({V}); });
  for (VReg V : Block.InRegisters) {
    auto Hint = llvm::find_if(
        Hints, [&](const Home &H) { return H.Value == V && H.R != NoReg; });
    Leaves.push_back({V, Hint == Hints.end() ? NoReg : Hint->R, None});
  }
  return Leaves;
}

void codegen::tighten(const AllocationContext &Context, SpilledBlock &Block,
                      const Homes &Entry, const Homes &Hints,
                      SearchEffort How) {
  constexpr size_t Shortest = 4;
  Tightener Each(Context, How);
  Homes Start = Entry;
  VReg Elsewhere = AnyWord;
  for (llvm::MutableArrayRef<MInst> Rest = Block.Code; !Rest.empty();) {
    const llvm::MutableArrayRef<MInst> Run =
        Rest.take_until([](const MInst &I) {
          return I.Code == MOp::Call || I.Code == MOp::Compare;
        });
    const MInst *Stop = Run.size() < Rest.size() ? Run.end() : nullptr;
    if (Run.size() >= Shortest) {
      Dependences G(Run);
      addSpillOrder(G, Entry, Hints);
      Each.run(Run, G, Start, Elsewhere, leaving(Context, Stop, Block, Hints));
    }
    if (!Stop || Stop->Code == MOp::Compare)
      return;
    Rest = Rest.drop_front(Run.size() + 1);
    Start.clear();
    if (Stop->Dst != None)
      Start.push_back({Stop->Dst, Context.Isa.Core.Abi.Result, None});
    Elsewhere = Context.F.Calls[Stop->Imm].Foreign && !Stop->Draws ? AnyPublic
                                                                   : AnyWord;
  }
}

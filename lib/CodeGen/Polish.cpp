//===- Polish.cpp - Local search for a cheaper order ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A window slides over the block. Within it instructions are moved at
/// random, and a move is kept unless it costs cycles in a quick model of the
/// later steps: spills, loads that cannot overlap, and separators. Here moving
/// y0 up saves two of the three changes of share:
///
///   x0 = a0 ^ b0            x0 = a0 ^ b0
///   x1 = a1 ^ b1            y0 = x0 ^ c0
///   y0 = x0 ^ c0     -->    x1 = a1 ^ b1
///   y1 = x1 ^ c1            y1 = x1 ^ c1
///
/// The model has two operand ports, a result and the data buses, whatever the
/// core. It only proposes an order: the allocator counts the true cycles, and
/// separate() follows the true sources. The search is seeded and bounded by its
/// moves, so the same input gives the same order.
#include "Polish.h"
#include "Dependences.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>
#include <random>

using namespace maskpass;
using namespace maskpass::codegen;

namespace {

constexpr uint32_t Never = ~0u;
/// Instructions that may move, that are costed after them, and that are fixed
/// each time the window slides.
constexpr unsigned Window = 32, Horizon = 10, Slide = 8;
/// Costs are in fractions of a cycle.
constexpr unsigned Cycle = 4;

/// An instruction, with the next use of each of its values.
struct Item {
  enum Kind : uint8_t { Nothing, Alu, Commuting, Load, Store };
  Kind What;
  uint32_t Node;
  VReg Dst, A, B;
  uint32_t NextDst, NextA, NextB;
};

/// The core as the search imagines it.
struct CoreState {
  struct Register {
    /// A dead value stays as the register's residue.
    VReg Value = AnyWord;
    uint32_t Next = Never, Touched = 0;
    bool Unsaved = false;
  };
  /// The ports after the last instruction, for each way round of its operands.
  struct Ports {
    VReg A = AnyWord, B = AnyWord;
    unsigned Cost = 0;
  };
  Register File[MaxRegs];
  Ports Ways[2];
  VReg Result = AnyWord, Loaded = AnyWord, Stored = AnyWord, Bus = AnyWord;
  uint32_t LastLoad = 0, IdleSeparator = 0;
  unsigned Cost = 0;
};

class Polisher {
public:
  Polisher(const AllocationContext &Context, PolishEffort How)
      : F(Context.F), Rules(Context.Rules), Registers(Context.registers()),
        LoneLoad(Cycle * (Context.Isa.Core.Cycles.Load -
                          Context.Isa.Core.Cycles.OverlappedLoad)),
        How(How), Random(How.Seed + 1), Beyond(F.Values.size(), Never),
        Next(F.Values.size(), Never), Place(F.Values.size()) {}

  /// The next use of V that lies beyond the code being polished.
  void setUseBeyond(VReg V, uint32_t At) { Beyond[V] = At; }
  std::vector<MInst> run(llvm::ArrayRef<MInst> Code, llvm::ArrayRef<VReg> Held);

private:
  unsigned pickRegister(const Item &For, VReg V, bool Loads);
  void load(unsigned R, VReg V);
  void fetch(const Item &For, VReg V);
  void drivePorts(const Item &It, bool Separated);
  void execute(const Item &It);
  static void linkUses(llvm::MutableArrayRef<Item> Items, uint32_t First,
                       std::vector<uint32_t> &Uses);
  unsigned simulate(const CoreState &From, uint32_t Begin, uint32_t End,
                    uint32_t Stop, unsigned Limit);
  bool move(const Dependences &G, uint32_t Begin, uint32_t End);

  const MFunction &F;
  Hazards &Rules;
  unsigned Registers;
  /// What a load adds if it cannot join the one before.
  unsigned LoneLoad;
  PolishEffort How;
  std::minstd_rand Random;
  std::vector<uint32_t> Beyond, Next;
  /// A value's register, if that still holds it.
  std::vector<uint8_t> Place;
  std::vector<Item> Items;
  /// The move that last took each node along.
  std::vector<uint32_t> MovedBy;
  uint32_t Moves = 0, Now = 0;
  CoreState State;
};

} // namespace

/// A load wants the register that has been free longest, so that it can join
/// the loads before it. An eviction is charged with the reload that it causes.
unsigned Polisher::pickRegister(const Item &For, VReg V, bool Loads) {
  unsigned Best = MaxRegs, Victim = 0;
  uint64_t Merit = 0, Distance = 0;
  for (unsigned R = 0; R < Registers; ++R) {
    const CoreState::Register &Each = State.File[R];
    if (Each.Next != Never) {
      uint64_t Own = uint64_t(Each.Next - Now) * (Each.Unsaved ? 2 : 3);
      if (Own > Distance && Each.Value != For.A && Each.Value != For.B) {
        Distance = Own;
        Victim = R;
      }
      continue;
    }
    bool Harmful = Rules.harmful(Each.Value, V);
    if (Harmful && Each.Touched == Now + 1)
      continue;
    uint64_t Own = uint64_t(!Harmful) << 32 |
                   (Loads ? Never - Each.Touched : Each.Touched + 1);
    if (Own > Merit) {
      Merit = Own;
      Best = R;
    }
  }
  if (Best != MaxRegs)
    return Best;
  State.Cost += Cycle;
  if (State.File[Victim].Unsaved)
    State.Cost += Cycle + Rules.matter();
  return Victim;
}

void Polisher::load(unsigned R, VReg V) {
  bool Separated = Rules.harmful(State.Loaded, V) ||
                   Rules.harmful(State.Bus, V) ||
                   Rules.harmful(State.File[R].Value, V);
  State.Cost += Separated * Cycle;
  if (State.File[R].Touched >= State.LastLoad) {
    State.Cost += LoneLoad;
    State.LastLoad = Now + 1;
  }
  State.Loaded = State.Bus = V;
}

void Polisher::fetch(const Item &For, VReg V) {
  if (V == None)
    return;
  if (const CoreState::Register &Own = State.File[Place[V]];
      Own.Value == V && Own.Next != Never)
    return;
  bool Loads = !F.isRepeatable(V);
  unsigned R = Place[V] = pickRegister(For, V, Loads);
  if (Loads)
    load(R, V);
  else
    State.Cost += Cycle;
  State.File[R] = {V, Now, Now, false};
}

/// Which way round commuting operands go is left open for one instruction.
void Polisher::drivePorts(const Item &It, bool Separated) {
  VReg Result = It.Dst == None ? AnyPublic : It.Dst;
  VReg B = It.B == None ? AnyPublic : It.B;
  bool Forced = Separated || Rules.harmful(State.Result, Result);
  State.Result = Result;
  auto Drive = [&](VReg First, VReg Second) {
    CoreState::Ports Best{First, Second, Never};
    for (const CoreState::Ports &Old : State.Ways) {
      if (Old.Cost >= Best.Cost)
        continue;
      bool Clash = Forced || Rules.harmful(Old.B, Second) ||
                   (First != None && Rules.harmful(Old.A, First));
      if (unsigned Cost = Old.Cost + Clash * Cycle; Cost < Best.Cost)
        Best = {First != None ? First
                : Clash       ? AnyPublic
                              : Old.A,
                Second, Cost};
    }
    return Best;
  };
  CoreState::Ports Straight = Drive(It.A, B);
  CoreState::Ports Swapped =
      It.What == Item::Commuting ? Drive(B, It.A) : Straight;
  unsigned Least = std::min(Straight.Cost, Swapped.Cost);
  Straight.Cost -= Least;
  Swapped.Cost -= Least;
  State.Ways[0] = Straight;
  State.Ways[1] = Swapped;
  State.Cost += Least;
  if (Least && !Separated)
    State.IdleSeparator = Now + 1;
}

void Polisher::execute(const Item &It) {
  if (It.What == Item::Nothing)
    return;
  fetch(It, It.A);
  fetch(It, It.B);
  for (auto [V, Later] :
       {std::pair(It.A, It.NextA), std::pair(It.B, It.NextB)}) {
    if (V != None) {
      State.File[Place[V]].Next = Later;
      State.File[Place[V]].Touched = Now + 1;
    }
  }
  bool Separated = false;
  if (It.Dst != None) {
    unsigned R = Place[It.Dst] =
        pickRegister(It, It.Dst, It.What == Item::Load);
    if (It.What == Item::Load) {
      load(R, It.Dst);
    } else if (Rules.harmful(State.File[R].Value, It.Dst)) {
      Separated = State.File[R].Touched >= State.IdleSeparator;
      State.IdleSeparator *= Separated;
    }
    State.File[R] = {It.Dst, It.NextDst, Now + 1, true};
  }
  if (!Rules.matter() || It.What == Item::Load)
    return;
  if (It.What != Item::Store)
    return drivePorts(It, Separated);
  if (Rules.harmful(State.Stored, It.B) || Rules.harmful(State.Bus, It.B))
    State.Cost += Cycle;
  State.Stored = State.Bus = It.B;
}

/// Uses has each value's first use after Items, and gets that from their start.
void Polisher::linkUses(llvm::MutableArrayRef<Item> Items, uint32_t First,
                        std::vector<uint32_t> &Uses) {
  for (uint32_t At = Items.size(); At--;) {
    Item &It = Items[At];
    if (It.Dst != None)
      It.NextDst = Uses[It.Dst];
    if (It.B != None)
      It.NextB = std::exchange(Uses[It.B], First + At);
    if (It.A != None)
      It.NextA =
          It.A == It.B ? It.NextB : std::exchange(Uses[It.A], First + At);
  }
}

/// The cost up to Stop, when the window is [Begin, End). Gives up past Limit.
unsigned Polisher::simulate(const CoreState &From, uint32_t Begin, uint32_t End,
                            uint32_t Stop, unsigned Limit) {
  State = From;
  State.Cost = 0;
  for (unsigned R = 0; R < Registers; ++R)
    Next[State.File[R].Value] = Beyond[State.File[R].Value];
  for (uint32_t At = Begin; At < End; ++At)
    for (VReg V : {Items[At].Dst, Items[At].A, Items[At].B})
      if (V != None)
        Next[V] = Beyond[V];
  linkUses(llvm::MutableArrayRef(Items).slice(Begin, End - Begin), Begin, Next);
  for (unsigned R = 0; R < Registers; ++R) {
    if (CoreState::Register &Each = State.File[R]; Each.Next != Never) {
      Each.Next = Next[Each.Value];
      Place[Each.Value] = R;
    }
  }
  for (Now = Begin; Now < Stop && State.Cost <= Limit; ++Now)
    execute(Items[Now]);
  return State.Cost;
}

/// Moves a few neighbours up or down, with whatever then has to move too.
bool Polisher::move(const Dependences &G, uint32_t Begin, uint32_t End) {
  constexpr unsigned Lengths[] = {1, 1, 1, 1, 2, 2, 3, 5};
  uint32_t From = Begin + Random() % (End - Begin);
  uint32_t Span = 1 + Random() % (Random() % 2 ? 5 : Window);
  uint32_t Last = std::min(End, From + Lengths[Random() % std::size(Lengths)]);
  bool Down = Random() % 2;
  // An instruction keeps the loads that were left until it needed them.
  while (Down && From > Begin && Items[From - 1].What == Item::Load)
    --From;
  uint32_t Low = Down ? From : From - std::min(Span, From - Begin);
  uint32_t High = Down ? std::min(End, Last + Span) : Last;

  ++Moves;
  Item Moved[Window], Stayed[Window];
  unsigned MovedCount = 0, StayedCount = 0;
  for (uint32_t Count = 0; Count < High - Low; ++Count) {
    uint32_t At = Down ? Low + Count : High - 1 - Count;
    uint32_t Node = Items[At].Node;
    if ((At >= From && At < Last) ||
        llvm::any_of(Down ? G.Before[Node] : G.After[Node],
                     [&](uint32_t Other) { return MovedBy[Other] == Moves; })) {
      MovedBy[Node] = Moves;
      Moved[MovedCount++] = Items[At];
    } else {
      Stayed[StayedCount++] = Items[At];
    }
  }
  for (uint32_t Count = 0; Count < High - Low; ++Count)
    Items[Down ? Low + Count : High - 1 - Count] =
        Count < StayedCount ? Stayed[Count] : Moved[Count - StayedCount];
  return StayedCount != 0;
}

static Item itemFor(const MInst &I, uint32_t Node) {
  // The generator's calls are batched, and their words spilled.
  if (I.Code == MOp::Fence || I.Code == MOp::Call)
    return {Item::Nothing, Node, None, None, None, Never, Never, Never};
  Item::Kind What = I.maySwapOperands()    ? Item::Commuting
                    : I.usesAlu()          ? Item::Alu
                    : I.Code == MOp::Store ? Item::Store
                                           : Item::Load;
  return {What, Node, I.Dst, I.A, I.B, Never, Never, Never};
}

std::vector<MInst> Polisher::run(llvm::ArrayRef<MInst> Code,
                                 llvm::ArrayRef<VReg> Held) {
  const Dependences G(Code);
  const uint32_t Size = G.size();
  Items.clear();
  for (uint32_t Node = 0; Node < Size; ++Node)
    Items.push_back(itemFor(G.Nodes[Node], Node));
  MovedBy.assign(Size, 0);
  linkUses(Items, 0, Beyond);
  CoreState Fixed;
  for (auto [R, V] : llvm::enumerate(Held))
    Fixed.File[R] = {V, Beyond[V], 0, true};

  uint32_t End = 0;
  for (uint32_t Begin = 0; Begin + 1 < Size; Begin += Slide) {
    for (; End < std::min(Size, Begin + Window); ++End) {
      if (Items[End].A != None)
        Beyond[Items[End].A] = Items[End].NextA;
      if (Items[End].B != None)
        Beyond[Items[End].B] = Items[End].NextB;
    }
    const uint32_t Stop = std::min(Size, End + Horizon);
    unsigned Least = simulate(Fixed, Begin, End, Stop, Never);
    Item Kept[Window];
    std::copy(&Items[Begin], Items.data() + End, Kept);
    for (unsigned Left = Slide * How.MovesPerInstruction; Left && Least;
         --Left) {
      if (!move(G, Begin, End))
        continue;
      if (unsigned Cost = simulate(Fixed, Begin, End, Stop, Least);
          Cost <= Least) {
        Least = Cost;
        std::copy(&Items[Begin], Items.data() + End, Kept);
      } else {
        std::copy_n(Kept, End - Begin, &Items[Begin]);
      }
    }
    simulate(Fixed, Begin, End, std::min(End, Begin + Slide), Never);
    Fixed = State;
  }
  std::vector<uint32_t> Order;
  Order.reserve(Size);
  for (const Item &It : Items)
    Order.push_back(It.Node);
  return G.arrange(Order);
}

std::vector<MInst> codegen::polish(const AllocationContext &Context,
                                   llvm::ArrayRef<MInst> Code,
                                   const Boundary &Ends, PolishEffort How) {
  const MFunction &F = Context.F;
  Polisher Each(Context, How);
  llvm::DenseMap<VReg, size_t> LastUse;
  for (size_t At = 0; At < Code.size(); ++At)
    F.forEachUse(Code[At], [&](VReg V) { LastUse[V] = At; });
  for (auto [V, Distance] : Ends.Wanted)
    LastUse[V] = Code.size() + Distance;
  return reorderRuns(Code, [&](llvm::ArrayRef<MInst> Run, size_t End) {
    auto Note = [&](VReg V) {
      size_t Last = LastUse.lookup(V);
      Each.setUseBeyond(V, Last >= End ? 2 * Run.size() + Last - End : Never);
    };
    llvm::ArrayRef<VReg> Held;
    if (Run.data() == Code.data())
      Held = Ends.InRegisters;
    llvm::for_each(Held, Note);
    for (const MInst &I : Run) {
      F.forEachUse(I, Note);
      if (I.Dst != None)
        Note(I.Dst);
    }
    return Each.run(Run, Held);
  });
}

//===- Polish.cpp - A cheaper order before spilling -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Searches with a quick model of all the later steps: spills, loads that
/// cannot overlap, and separators. Here moving y0 up saves two of the three
/// changes of share:
///
///   x0 = a0 ^ b0            x0 = a0 ^ b0
///   x1 = a1 ^ b1            y0 = x0 ^ c0
///   y0 = x0 ^ c0     -->    x1 = a1 ^ b1
///   y1 = x1 ^ c1            y1 = x1 ^ c1
///
/// It only proposes an order: the allocator counts the true cycles, and
/// separate() follows the true sources.
#include "Polish.h"
#include "QuickPorts.h"

#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

namespace {

/// Costs are in fractions of a cycle.
constexpr unsigned Cycle = 4;

/// The core as the search imagines it.
struct CoreState {
  struct Register {
    /// A dead value stays as the register's residue.
    VReg Value = AnyWord;
    uint32_t Next = SearchItem::Never, Touched = 0;
    bool Unsaved = false;
  };
  Register File[MaxRegs];
  QuickPorts Ports;
  Pacing Generator;
  uint32_t LastLoad = 0, IdleSeparator = 0;
  unsigned Cost = 0;
};

class Polisher final : public WindowSearch {
public:
  Polisher(const AllocationContext &Context, SearchEffort How)
      : WindowSearch(Context.F, How), F(Context.F), Rules(Context.Rules),
        Generator(Context.Generator), Registers(Context.registers()),
        LoneLoad(Cycle * (Context.Isa.Core.Cycles.Load -
                          Context.Isa.Core.Cycles.OverlappedLoad)),
        Place(F.Values.size()) {}

  std::vector<MInst> run(llvm::ArrayRef<MInst> Code, llvm::ArrayRef<VReg> Held);

private:
  using Item = SearchItem;

  unsigned pickRegister(const Item &For, VReg V, bool Loads);
  void loadInto(unsigned R, VReg V);
  void fetch(const Item &For, VReg V);
  void compute(const Item &It, unsigned R);
  void execute(const Item &It);
  unsigned simulate(uint32_t Begin, uint32_t End, uint32_t Stop,
                    unsigned Limit) override;
  void commit(uint32_t, uint32_t) override { Fixed = State; }

  const MFunction &F;
  Hazards &Rules;
  Pacing Generator;
  unsigned Registers;
  /// What a load adds if it cannot join the one before.
  unsigned LoneLoad;
  /// A value's register, if that still holds it.
  std::vector<uint8_t> Place;
  uint32_t Now = 0;
  CoreState Fixed, State;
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

void Polisher::loadInto(unsigned R, VReg V) {
  if (State.Ports.loadClashes(Rules, V) ||
      Rules.harmful(State.File[R].Value, V))
    State.Cost += Cycle;
  if (State.File[R].Touched >= State.LastLoad) {
    State.Cost += LoneLoad;
    State.LastLoad = Now + 1;
  }
  State.Ports.load(V);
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
    loadInto(R, V);
  else
    State.Cost += Cycle;
  State.File[R] = {V, Now, Now, false};
}

/// R is for its result, if it has one.
void Polisher::compute(const Item &It, unsigned R) {
  const bool Commutes = It.What == Item::Commuting;
  QuickPorts::Ways Ways =
      State.Ports.waysFor(Rules, It.Dst, It.A, It.B, Commutes);
  bool Clears = It.Dst != None && Rules.harmful(State.File[R].Value, It.Dst);
  if (Clears && Ways.Count && State.File[R].Touched < State.IdleSeparator) {
    State.IdleSeparator = 0;
  } else if (Clears || !Ways.Count) {
    Ways.Count = 0;
    State.Cost += Cycle;
    if (!Clears)
      State.IdleSeparator = Now + 1;
  }
  State.Ports.compute(Ways, It.Dst, It.A, It.B, Commutes);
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
  const bool Loads = It.What == Item::Load || It.What == Item::Poll;
  unsigned R = 0;
  if (It.Dst != None)
    R = Place[It.Dst] = pickRegister(It, It.Dst, Loads);
  if (It.What == Item::Poll) {
    State.Cost += Cycle * State.Generator.poll(Now);
    State.Ports.poll(It.Dst);
  } else if (Loads) {
    loadInto(R, It.Dst);
  } else if (Rules.matter() && It.What == Item::Store) {
    State.Cost += Cycle * State.Ports.store(Rules, It.B);
  } else if (Rules.matter()) {
    compute(It, R);
  }
  if (It.Dst != None)
    State.File[R] = {It.Dst, It.NextDst, Now + 1, true};
}

unsigned Polisher::simulate(uint32_t Begin, uint32_t End, uint32_t Stop,
                            unsigned Limit) {
  State = Fixed;
  State.Cost = 0;
  VReg Held[MaxRegs];
  for (unsigned R = 0; R < Registers; ++R)
    Held[R] = State.File[R].Value;
  linkWindow(Begin, End, llvm::ArrayRef(Held, Registers));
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

std::vector<MInst> Polisher::run(llvm::ArrayRef<MInst> Code,
                                 llvm::ArrayRef<VReg> Held) {
  const Dependences G(Code);
  load(G);
  Fixed = CoreState();
  Fixed.Generator = Generator;
  for (auto [R, V] : llvm::enumerate(Held))
    Fixed.File[R] = {V, Beyond[V], 0, true};
  search(G);
  std::vector<uint32_t> Order;
  Order.reserve(Items.size());
  for (const Item &It : Items)
    Order.push_back(It.Node);
  return G.arrange(Order);
}

std::vector<MInst> codegen::polish(const AllocationContext &Context,
                                   llvm::ArrayRef<MInst> Code,
                                   const Boundary &Ends, SearchEffort How) {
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
      Each.setUseBeyond(V, Last >= End ? 2 * Run.size() + Last - End
                                       : SearchItem::Never);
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

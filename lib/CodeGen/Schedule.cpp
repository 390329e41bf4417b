//===- Schedule.cpp - Orders that need few registers ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The source's order computes each operation on all its shares, which
/// keeps many words live and puts different shares side by side. A scheduler
/// instead picks a goal and computes only what that needs, loads last. With the
/// stores as goals, one share after the other:
///
///   a0 = load; a1 = load            a0 = load; b0 = load
///   b0 = load; b1 = load            x0 = a0 ^ b0
///   x0 = a0 ^ b0              -->   store x0
///   x1 = a1 ^ b1                    a1 = load; b1 = load
///   store x0; store x1              x1 = a1 ^ b1
///                                   store x1
///
/// That needs two registers, not four, and changes the share once. No operand
/// ever changes, so a gadget keeps its brackets.
#include "Schedule.h"
#include "Dependences.h"

#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

namespace {

/// Orders one run of instructions.
class Scheduler {
public:
  Scheduler(const MFunction &F, llvm::ArrayRef<MInst> Code,
            llvm::function_ref<bool(VReg)> LivesOn, Strategy How);
  std::vector<MInst> run();

private:
  struct Usage {
    llvm::SmallVector<uint32_t, 2> Users;
    uint32_t UsersLeft = 0;
    /// When it was last read or written, from 1.
    uint32_t Touched = 0;
    bool LivesOn = false;
  };

  bool isLazy(uint32_t Node) const;
  unsigned shareOf(uint32_t Node) const;
  void sortByShare(std::vector<uint32_t> &Nodes) const;
  void reach(uint32_t Goal);
  void startGadget(uint32_t Gadget, std::vector<uint32_t> &Stack);
  void place(uint32_t Node);
  bool freesRegister(uint32_t Node);
  void finishWhatIsCheap();

  const MFunction &F;
  Dependences G;
  Strategy How;
  llvm::DenseMap<VReg, Usage> Usages;
  /// The members of each gadget that has not been started.
  llvm::DenseMap<uint32_t, std::vector<uint32_t>> Gadgets;
  std::vector<bool> Done;
  std::vector<uint32_t> Order, Candidates;
};

} // namespace

Scheduler::Scheduler(const MFunction &F, llvm::ArrayRef<MInst> Code,
                     llvm::function_ref<bool(VReg)> LivesOn, Strategy How)
    : F(F), G(Code), How(How), Done(G.size()) {
  for (uint32_t Node = 0; Node < G.size(); ++Node) {
    const MInst &I = G.Nodes[Node];
    F.forEachUse(I, [&](VReg V) {
      Usage &U = Usages[V];
      U.Users.push_back(Node);
      ++U.UsersLeft;
      U.LivesOn = F.isRepeatable(V) || LivesOn(V);
    });
    if (I.Gadget && How.Goals != Strategy::EachInstruction && !isLazy(Node))
      Gadgets[I.Gadget].push_back(Node);
  }
}

/// Whether it is best left until something needs it.
bool Scheduler::isLazy(uint32_t Node) const {
  const MInst &I = G.Nodes[Node];
  return I.Code == MOp::Fence || I.Code == MOp::Load || I.Draws || I.Lazy;
}

unsigned Scheduler::shareOf(uint32_t Node) const {
  const MInst &I = G.Nodes[Node];
  VReg V = I.Dst != None ? I.Dst : I.B;
  return V != None && F.Values[V].hasFixedShare() ? F.Values[V].Shows.Index
                                                  : None;
}

void Scheduler::sortByShare(std::vector<uint32_t> &Nodes) const {
  llvm::stable_sort(
      Nodes, [&](uint32_t A, uint32_t B) { return shareOf(A) < shareOf(B); });
}

void Scheduler::place(uint32_t Node) {
  constexpr size_t FewUsers = 8;
  Done[Node] = true;
  Order.push_back(Node);
  const MInst &I = G.Nodes[Node];
  F.forEachUse(I, [&](VReg V) {
    Usage &U = Usages[V];
    U.Touched = Order.size();
    if (--U.UsersLeft == 1 && !U.LivesOn)
      llvm::append_range(Candidates, U.Users);
  });
  if (I.Dst != None)
    Usages[I.Dst].Touched = Order.size();
  if (G.After[Node].size() <= FewUsers)
    llvm::append_range(Candidates, llvm::reverse(G.After[Node]));
}

/// Whether Node can run now, is the last user of a value in a register, and
/// brings no value into a register that would have to be loaded again.
bool Scheduler::freesRegister(uint32_t Node) {
  if (Done[Node] || isLazy(Node))
    return false;
  for (uint32_t Earlier : G.Before[Node]) {
    if (Done[Earlier])
      continue;
    bool Private = isLazy(Earlier) && !G.Nodes[Earlier].Draws &&
                   llvm::all_of(G.Before[Earlier],
                                [&](uint32_t First) { return Done[First]; });
    if (!Private)
      return false;
  }
  const MInst &I = G.Nodes[Node];
  bool Frees = false, Wasteful = false;
  F.forEachUse(I, [&](VReg V) {
    const Usage &U = Usages[V];
    bool Held = U.Touched && Order.size() - U.Touched < How.Lifetime;
    bool Last = !U.LivesOn && U.UsersLeft == 1u + (I.A == I.B);
    Frees |= Held && (Last || (I.Code == MOp::Store && V == I.B));
    Wasteful |= !Held && !Last && !F.Values[V].isPublic();
  });
  return Frees && !Wasteful;
}

void Scheduler::finishWhatIsCheap() {
  while (!Candidates.empty()) {
    uint32_t Node = Candidates.back();
    Candidates.pop_back();
    if (!How.Lifetime || !freesRegister(Node))
      continue;
    for (uint32_t Earlier : G.Before[Node])
      if (!Done[Earlier])
        place(Earlier);
    place(Node);
  }
}

/// A gadget is computed in one piece, once all its operands are.
void Scheduler::startGadget(uint32_t Gadget, std::vector<uint32_t> &Stack) {
  std::vector<uint32_t> Members = std::move(Gadgets[Gadget]), Operands;
  Gadgets.erase(Gadget);
  for (uint32_t Member : Members)
    for (uint32_t Earlier : G.Before[Member])
      if (G.Nodes[Earlier].Gadget != Gadget && !isLazy(Earlier))
        Operands.push_back(Earlier);
  sortByShare(Operands);
  llvm::append_range(Stack, llvm::reverse(Members));
  llvm::append_range(Stack, llvm::reverse(Operands));
}

/// Places Goal after all that it needs, depth first.
void Scheduler::reach(uint32_t Goal) {
  std::vector<uint32_t> Stack{Goal};
  while (!Stack.empty()) {
    uint32_t Node = Stack.back();
    if (Done[Node]) {
      Stack.pop_back();
      continue;
    }
    if (uint32_t Gadget = G.Nodes[Node].Gadget; Gadgets.count(Gadget)) {
      startGadget(Gadget, Stack);
      continue;
    }
    size_t Height = Stack.size();
    for (bool Lazy : {true, false})
      for (uint32_t Earlier : llvm::reverse(G.Before[Node]))
        if (!Done[Earlier] && isLazy(Earlier) == Lazy)
          Stack.push_back(Earlier);
    if (Stack.size() != Height)
      continue;
    place(Node);
    if (!isLazy(Node))
      finishWhatIsCheap();
  }
}

std::vector<MInst> Scheduler::run() {
  std::vector<uint32_t> Results;
  for (uint32_t Node = 0; Node < G.size(); ++Node) {
    if (isLazy(Node))
      continue;
    if (How.Goals == Strategy::EachInstruction ||
        (How.Goals == Strategy::GadgetsThenResults && G.Nodes[Node].Gadget))
      reach(Node);
    else if (G.After[Node].empty() || G.Nodes[Node].Code == MOp::Store)
      Results.push_back(Node);
  }
  if (How.ByShare)
    sortByShare(Results);
  for (uint32_t Node : Results)
    reach(Node);
  for (uint32_t Node = 0; Node < G.size(); ++Node)
    reach(Node);
  return G.arrange(Order);
}

llvm::ArrayRef<Strategy> codegen::strategies() {
  static const Strategy All[] = {
      {Strategy::GadgetsThenResults, false, 24},
      {Strategy::Results, false, 24},
      {Strategy::EachInstruction, false, 24},
      {Strategy::GadgetsThenResults, true, 24},
      {Strategy::Results, true, 24},
      {Strategy::EachInstruction, false, 0},
      {Strategy::GadgetsThenResults, true, 8},
      {Strategy::GadgetsThenResults, false, 0},
      {Strategy::Results, false, 8},
      {Strategy::GadgetsThenResults, true, 100},
  };
  return All;
}

std::vector<MInst> codegen::schedule(const MFunction &F,
                                     llvm::ArrayRef<MInst> Code,
                                     llvm::function_ref<bool(VReg)> LivesOn,
                                     Strategy How) {
  llvm::DenseMap<VReg, size_t> LastUse;
  for (size_t At = 0; At < Code.size(); ++At)
    F.forEachUse(Code[At], [&](VReg V) { LastUse[V] = At; });
  return reorderRuns(Code, [&](llvm::ArrayRef<MInst> Run, size_t End) {
    auto Outlives = [&](VReg V) { return LastUse[V] >= End || LivesOn(V); };
    return Scheduler(F, Run, Outlives, How).run();
  });
}

void codegen::batchDraws(std::vector<MInst> &Code) {
  constexpr size_t BatchWords = 48;
  auto IsDraw = [](const MInst &I) { return I.Code == MOp::Call && I.Draws; };
  if (llvm::none_of(Code, IsDraw))
    return;
  Code = reorderRuns(Code, [&](llvm::ArrayRef<MInst> Run, size_t) {
    std::vector<MInst> Result(Run.begin(), Run.end());
    size_t Draws = 0;
    auto Begin = Result.begin();
    for (auto It = Begin; It != Result.end(); ++It) {
      if (IsDraw(*It) && Draws++ == BatchWords) {
        std::stable_partition(Begin, It, IsDraw);
        Begin = It;
        Draws = 1;
      }
    }
    std::stable_partition(Begin, Result.end(), IsDraw);
    return Result;
  });
}

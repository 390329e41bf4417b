//===- Grouping.cpp - Orders a block in groups ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Takes the next batch of independent gadgets, puts the linear work that
/// they need into one region before them, and lets extendRegion() add more.

#include "Progress.h"

#include <deque>

using namespace llvm;

namespace maskpass {
namespace {

struct GroupingOptions : CutRules {
  /// A batch takes the independent ones among this many next gadgets.
  unsigned Window = 1;
  /// Off gives each linear operation a region of its own.
  bool Fuse = true;
  /// Whether a product's routine may take in an XOR.
  bool Accumulates = true;
};

class Grouper {
public:
  Grouper(const Function &F, const Graph &G, GroupingOptions Options)
      : F(F), G(G), Options(Options), So(G) {}
  std::vector<Group> run();

private:
  SmallVector<NodeId> nextBatch();
  void emitPublic(ValueId V);
  void emitRegion(ArrayRef<NodeId> Order);
  void emit(const NodeSet &Region);
  void emitGadget(NodeId N);
  std::optional<NodeId> sumWithStored(NodeId Product) const;

  const Function &F;
  const Graph &G;
  const GroupingOptions Options;
  Progress So;
  /// The gadgets and fences that remain, in the order of the source.
  std::deque<NodeId> Pending;
  NodeSet Recent;
  std::vector<Group> Groups;
};

SmallVector<NodeId> Grouper::nextBatch() {
  SmallVector<NodeId> Batch;
  const auto End =
      Pending.begin() + std::min<size_t>(Options.Window, Pending.size());
  auto IsReady = [&](NodeId N) { return So.isReady(N); };
  std::copy_if(Pending.begin(), End, std::back_inserter(Batch), IsReady);
  Pending.erase(std::remove_if(Pending.begin(), End, IsReady), End);
  return Batch;
}

void Grouper::emitPublic(ValueId V) {
  if (Groups.empty() || Groups.back().What != Group::Public)
    Groups.emplace_back();
  Groups.back().Insts.push_back(V);
}

void Grouper::emitRegion(ArrayRef<NodeId> Order) {
  std::vector<ValueId> Insts;
  DenseSet<ValueId> Repeated;
  for (NodeId N : Order) {
    for (ValueId Arg : F[G[N].Value].Args)
      if (G.isRepeated(Arg) && Repeated.insert(Arg).second)
        Insts.push_back(Arg);
    Insts.push_back(G[N].Value);
  }
  Groups.push_back(groupOf(F, std::move(Insts)));
}

void Grouper::emit(const NodeSet &Region) {
  std::vector<NodeId> Sorted(Region.begin(), Region.end());
  sort(Sorted);
  for (NodeId N : Sorted)
    if (G[N].What == Node::Public)
      emitPublic(G[N].Value);
  const std::vector<NodeId> Order = orderRegion(So, Region);
  if (!Options.Fuse)
    for (NodeId N : Order)
      emitRegion(N);
  else if (!Order.empty())
    emitRegion(Order);
  for (NodeId N : Sorted)
    So.finish(N);
}

/// The product's only user, if that XORs it into a secret that is in memory.
std::optional<NodeId> Grouper::sumWithStored(NodeId Product) const {
  const Node &N = G[Product];
  if (!F.isProduct(N.Value) || N.Escapes || N.Users.size() != 1)
    return std::nullopt;
  const Node &Sum = G[N.Users[0]];
  auto IsStored = [&](NodeId Operand) {
    return So.isDone(Operand) &&
           is_contained(F[Sum.Value].Args, G[Operand].Value);
  };
  if (F[Sum.Value].Code == Op::Xor && Sum.Operands.size() == 2 &&
      all_of(Sum.Operands, IsStored))
    return N.Users[0];
  return std::nullopt;
}

void Grouper::emitGadget(NodeId N) {
  std::vector<ValueId> Insts = {G[N].Value};
  Recent.insert(G[N].Operands.begin(), G[N].Operands.end());
  So.finish(N);
  if (auto Sum = sumWithStored(N); Sum && Options.Accumulates) {
    N = *Sum;
    Insts.push_back(G[N].Value);
    So.finish(N);
  }
  Groups.push_back(groupOf(F, std::move(Insts)));
  Recent.insert(N);
}

std::vector<Group> Grouper::run() {
  for (NodeId N = 0; N < G.size(); ++N)
    if (G[N].endsRegion())
      Pending.push_back(N);
  while (!Pending.empty()) {
    const SmallVector<NodeId> Batch = nextBatch();
    NodeSet Region;
    for (NodeId N : Batch)
      for (NodeId Earlier : G[N].Before)
        So.gather(Earlier, Region);
    extendRegion(So, Region, Batch, Recent, Options);
    emit(Region);
    Recent.clear();
    for (NodeId N : Batch) {
      if (G[N].What == Node::Gadget) {
        emitGadget(N);
        continue;
      }
      emitPublic(G[N].Value);
      So.finish(N);
    }
  }
  // Public work that no share needs goes last, to leave the registers free.
  for (Node::Kind What : {Node::Linear, Node::Public}) {
    NodeSet Rest;
    for (NodeId N = 0; N < G.size(); ++N)
      if (G[N].What == What)
        So.gather(N, Rest);
    emit(Rest);
  }
  return std::move(Groups);
}

} // namespace

std::vector<Group> chooseGroups(const Program &P, const Function &F,
                                const Block &B, const BitVector &Escaping,
                                BlockForm Form) {
  GroupingOptions Options;
  Options.InRegisters = Form == BlockForm::Unrolled;
  const MaskingCosts Costs(P.Options, P.Machine);
  Options.Cost = Costs.crossingCycles();
  Options.Fuse = P.Options.Fusion;
  Options.Accumulates =
      Options.Fuse && !Options.InRegisters && !Costs.tilesProducts();
  // With many shares a loop costs little beside a gadget, and RAM is scarce.
  Options.Window = Options.InRegisters ? 1 : P.shares() <= 16 ? 12 : 4;
  const Graph G(F, B, Escaping, Options.Fuse);
  return Grouper(F, G, Options).run();
}

} // namespace maskpass

//===- Fusion.cpp - Linear regions between batches of gadgets -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Progress.h"

#include <deque>

using namespace llvm;

namespace maskpass {
namespace {

class Scheduler {
public:
  Scheduler(const Function &F, const Graph &G, FusionOptions Options)
      : F(F), G(G), Options(Options), So(G) {}
  Schedule run();

private:
  SmallVector<NodeId> nextBatch();
  void emitPublic(ValueId V);
  void emitRegion(ArrayRef<NodeId> Order);
  void emit(const NodeSet &Region);
  void emitGadget(NodeId N);
  std::optional<NodeId> sumWithStored(NodeId Product) const;

  const Function &F;
  const Graph &G;
  const FusionOptions Options;
  Progress So;
  /// The gadgets and fences that remain, in the order of the source.
  std::deque<NodeId> Pending;
  NodeSet Recent;
  Schedule Steps;
};

SmallVector<NodeId> Scheduler::nextBatch() {
  SmallVector<NodeId> Batch;
  const auto End =
      Pending.begin() + std::min<size_t>(Options.Window, Pending.size());
  auto IsReady = [&](NodeId N) { return So.isReady(N); };
  std::copy_if(Pending.begin(), End, std::back_inserter(Batch), IsReady);
  Pending.erase(std::remove_if(Pending.begin(), End, IsReady), End);
  return Batch;
}

void Scheduler::emitPublic(ValueId V) {
  if (Steps.empty() || Steps.back().What != Step::Public)
    Steps.emplace_back();
  Steps.back().Insts.push_back(V);
}

void Scheduler::emitRegion(ArrayRef<NodeId> Order) {
  Step &S = Steps.emplace_back();
  S.What = Step::Region;
  DenseSet<ValueId> Seen;
  auto Read = [&](ValueId V) {
    if (F[V].isSecret() && Seen.insert(V).second)
      S.Reads.push_back(V);
  };
  for (NodeId N : Order) {
    const ValueId V = G[N].Value;
    for (ValueId Arg : F[V].Args) {
      Read(G.isRepeated(Arg) ? F[Arg].Args[0] : Arg);
      if (G.isRepeated(Arg) && Seen.insert(Arg).second)
        S.Insts.push_back(Arg);
    }
    Seen.insert(V);
    S.Insts.push_back(V);
  }
}

void Scheduler::emit(const NodeSet &Region) {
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
std::optional<NodeId> Scheduler::sumWithStored(NodeId Product) const {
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

void Scheduler::emitGadget(NodeId N) {
  const ValueId V = G[N].Value;
  Step &S = Steps.emplace_back();
  S.What = Step::Gadget;
  S.Call.Kind = *gadgetFor(F, V);
  S.Reads.assign(F[V].Args.begin(), F[V].Args.end());
  Recent.insert(G[N].Operands.begin(), G[N].Operands.end());
  So.finish(N);
  if (auto Sum = sumWithStored(N);
      Sum && Options.Fuse && !Options.InRegisters) {
    N = *Sum;
    const ArrayRef<ValueId> Terms = F[G[N].Value].Args;
    S.Call.Accumulate = true;
    S.Reads.push_back(Terms[Terms[0] == V]);
    So.finish(N);
  }
  S.Insts = {G[N].Value};
  Recent.insert(N);
}

Schedule Scheduler::run() {
  for (NodeId N = 0; N < G.size(); ++N)
    if (G[N].endsRegion())
      Pending.push_back(N);
  while (!Pending.empty()) {
    const SmallVector<NodeId> Batch = nextBatch();
    NodeSet Region;
    for (NodeId N : Batch)
      for (NodeId Earlier : G[N].Before)
        So.gather(Earlier, Region);
    extendRegion(So, Region, Batch, Recent, Options.InRegisters);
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
  return std::move(Steps);
}

} // namespace

Schedule fuse(const Function &F, const Block &B, const BitVector &Escaping,
              FusionOptions Options) {
  const Graph G(F, B, Escaping, Options.Fuse);
  return Scheduler(F, G, Options).run();
}

} // namespace maskpass

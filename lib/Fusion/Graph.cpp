//===- Graph.cpp - What must come before what in a block ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Graph.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {

Graph::Graph(const Function &F, const Block &B, const BitVector &Escaping,
             bool Repeat)
    : F(F), Escaping(Escaping) {
  if (Repeat)
    findRepeated(B);
  for (ValueId V : B.Insts)
    if (!isRepeated(V))
      addInst(V);
}

bool isFree(const Function &F, const Inst &I) {
  return I.isSecret() &&
         (I.Code == Op::Not ||
          (isShiftOrRotation(I.Code) && F.constant(I.Args[1]).has_value()));
}

void Graph::findRepeated(const Block &B) {
  DenseSet<ValueId> GadgetOperands;
  for (ValueId V : B.Insts)
    if (gadgetFor(F, V))
      GadgetOperands.insert(F[V].Args.begin(), F[V].Args.end());
  for (ValueId V : B.Insts)
    if (isFree(F, F[V]) && !Escaping[V] && !GadgetOperands.contains(V) &&
        !isRepeated(F[V].Args[0]))
      Repeated.insert(V);
}

NodeId Graph::add(Node::Kind What, ValueId V) {
  Node &N = Nodes.emplace_back();
  N.What = What;
  N.Value = V;
  N.Escapes = Escaping[V];
  return NodeOf[V] = size() - 1;
}

void Graph::order(NodeId First, NodeId Second) {
  if (!Nodes[First].After.empty() && Nodes[First].After.back() == Second)
    return;
  Nodes[First].After.push_back(Second);
  Nodes[Second].Before.push_back(First);
  if (Nodes[Second].What == Node::Public && Nodes[First].What == Node::Linear)
    Nodes[Second].What = Node::Fence;
}

void Graph::addInst(ValueId V) {
  SmallVector<ValueId, 3> Args;
  for (ValueId Arg : F[V].Args) {
    Args.push_back(isRepeated(Arg) ? F[Arg].Args[0] : Arg);
    if (F[Args.back()].isSecret() && !NodeOf.contains(Args.back()))
      add(Node::Input, Args.back());
  }
  const NodeId N = add(gadgetFor(F, V)     ? Node::Gadget
                       : isSharewise(F, V) ? Node::Linear
                                           : Node::Public,
                       V);
  for (ValueId Arg : Args) {
    auto Found = NodeOf.find(Arg);
    if (Found == NodeOf.end())
      continue;
    order(Found->second, N);
    if (F[Arg].isSecret() && !is_contained(Nodes[N].Operands, Found->second)) {
      Nodes[N].Operands.push_back(Found->second);
      Nodes[Found->second].Users.push_back(N);
    }
  }
  if (F[V].hasEffect() || (F[V].Code == Op::Load && !F[V].Mem.Constant))
    orderAccess(N);
}

/// Of two accesses to one region. Shares lie at least an object apart, so the
/// offsets within share 0 decide.
static bool conflict(const Inst &A, const Inst &B) {
  const bool AStores = A.Code == Op::Store, BStores = B.Code == Op::Store;
  if (!AStores && !BStores)
    return false;
  if (A.Args[AStores] != B.Args[BStores])
    return true;
  const int32_t Distance = B.Imm - A.Imm;
  return Distance < A.Mem.Bytes && Distance > -B.Mem.Bytes;
}

void Graph::orderAccess(NodeId N) {
  constexpr size_t MaxCompared = 512;
  auto OrderAll = [&](Accesses &Earlier) {
    if (Earlier.Barrier)
      order(*Earlier.Barrier, N);
    for (NodeId Other : Earlier.Since)
      order(Other, N);
    Earlier = {N, {}};
  };
  if (LastCall)
    order(*LastCall, N);
  const Inst &I = F[Nodes[N].Value];
  if ((I.Code != Op::Load && I.Code != Op::Store) || I.Mem.Volatile) {
    for (auto &Region : Regions)
      OrderAll(Region.second);
    Regions.clear();
    LastCall = N;
    return;
  }
  Accesses &Earlier = Regions[I.Mem.Region];
  if (Earlier.Since.size() >= MaxCompared)
    return OrderAll(Earlier);
  if (Earlier.Barrier)
    order(*Earlier.Barrier, N);
  for (NodeId Other : Earlier.Since)
    if (conflict(F[Nodes[Other].Value], I))
      order(Other, N);
  Earlier.Since.push_back(N);
}

} // namespace maskpass

//===- DescribedRoles.cpp - The roles of the nodes of matched gadgets -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Randoms.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

NodeRole wireOf(uint32_t Number, Role Is, uint32_t Index = None) {
  return {Is, Family::Described, false, true, 0, Index, Number};
}

void markWires(const Match &M, uint32_t Number, unsigned Shares, Roles &Found) {
  const Gadget &G = M.Of->Wiring;
  const auto Mark = [&](NodeId Id, Role Is, uint32_t Index = None) {
    Found.Nodes[Id] = wireOf(Number, Is, Index);
  };
  for (const NodeId Step : M.Steps)
    Mark(Step, Role::Bracket);
  for (const auto &[W, Word] : zip(G.Wires, M.Words))
    if (W.Code != Wire::Input)
      Mark(Word.node(), W.Code == Wire::Random ? Role::Random : Role::Bracket);
  for (const Match::Entrance &Each : M.Entrances)
    if (Each.IsDiagonal)
      Found.Nodes[Each.At] = {};

  for (const unsigned Share : seq(Shares)) {
    const uint32_t Label = labelOfMatch(Number, Share, Shares);
    if (!M.Of->RowStarts.empty())
      for (WireId Id = G.Outputs[Share]; Id != M.Of->RowStarts[Share];) {
        Id = G.Wires[Id].A;
        Mark(M.Words[Id].node(), Role::Partial, Label);
      }
    Mark(M.Words[G.Outputs[Share]].node(), Role::Share, Label);
  }
}

/// Whether a field operation on one share may be the start of a gadget.
bool hasLooseDiagonal(const Trace &Graph, const Roles &Found) {
  DenseSet<NodeId> Matched;
  for (const Match &M : Found.Matches)
    Matched.insert(M.DiagonalSteps.begin(), M.DiagonalSteps.end());
  return any_of(seq<NodeId>(1, Graph.size()), [&](NodeId Id) {
    const Node &N = Graph[Id];
    return N.Support != 0 && !N.Passing && Found[Id].Of != Family::Described &&
           (N.Op == NodeOp::Lookup || N.Op == NodeOp::Arithmetic ||
            (N.Op == NodeOp::And && !isLinearAnd(Graph, N))) &&
           !Matched.contains(Id);
  });
}

bool isOnRefresh(const Trace &Graph, const Roles &Found, const Match &M,
                 uint32_t Refresh, bool Swapped) {
  const auto IndexOf = [&](unsigned Share) {
    return Found[M.Words[M.Of->Wiring.Outputs[Share]]].Index;
  };
  return all_of(M.Entrances, [&](Match::Entrance Each) {
    if (Found[Each.A].Gadget == Refresh)
      std::swap(Each.A, Each.B);
    if (Swapped)
      std::swap(Each.I, Each.J);
    return Each.B.node() == Found.Gadgets[Refresh].Outputs[IndexOf(Each.J)] &&
           (Graph.isPublic(Each.A) || Found[Each.A].Index == IndexOf(Each.I)) &&
           !comesFrom(Graph, Found, Each.A, Refresh);
  });
}

} // namespace

bool hasRefreshOfItsOwn(const Trace &Graph, const Roles &Found,
                        const Match &M) {
  const Match::Entrance &Any = M.Entrances.front();
  return any_of(std::array{Any.A, Any.B}, [&](TracedWord W) {
    const uint32_t From = Found[W].Gadget;
    return From != None && Found.Gadgets[From].Of == Family::Refresh &&
           (isOnRefresh(Graph, Found, M, From, false) ||
            isOnRefresh(Graph, Found, M, From, true));
  });
}

void markDescribed(const Trace &Graph, const Users &Uses, Roles &Found) {
  Found.Matches = matchDescriptions(Graph, Uses);
  for (const auto &[Number, M] : enumerate(Found.Matches))
    markWires(M, Number, Graph.shares(), Found);
  if (Graph.Asked.Entry.Options.Tables == TableMethod::Bitslice)
    return;
  // What is computed from one wire alone shows no more than the wire.
  for (NodeId Id = 1; Id < Graph.size(); ++Id)
    if (const NodeRole &From = Found[soleOperand(Graph, Id)];
        From.isWire() && !Graph[Id].Passing && Found[Id].Is == Role::Public)
      Found.Nodes[Id] = wireOf(From.Gadget, Role::Bracket);
  Found.Provisional |= hasLooseDiagonal(Graph, Found);
}

} // namespace maskpass::verify

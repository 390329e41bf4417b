//===- Randoms.cpp - Which gadget family each random word serves ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A random word goes two ways. What is XORed onto it there tells the
/// gadget:
///
///   r ^ a0 b0             r ^ a0 b1 ^ a1 b0 ^ a1 b1     ISW
///   r ^ a0 b1 ^ a0 b0     r ^ a1 b0 ^ a1 b1             ISW, balanced
///   r ^ a0                r ^ a1                        a refresh
///
/// One that is itself an operand of an AND, as in ~a0 & r, is PINI1's.

#include "Randoms.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr uint8_t NoIndex = 255;

/// One of the two ways that a random word goes.
struct Way {
  /// The ANDs that are XORed onto it one after another, and what comes next.
  SmallVector<NodeId, 4> Products;
  NodeId Then = 0;
};

Way follow(const Trace &Graph, const Users &Uses, NodeId Random, NodeId Sum) {
  Way Result;
  for (NodeId Last = Random; Graph[Sum].Op == NodeOp::Xor;) {
    const Node &N = Graph[Sum];
    const NodeId Other = N.A.node() == Last ? N.B.node() : N.A.node();
    if (Graph[Other].Op != NodeOp::And || Result.Products.size() == 4) {
      Result.Then = Other;
      break;
    }
    Result.Products.push_back(Other);
    if (Uses.count(Sum) != 1)
      break;
    Last = std::exchange(Sum, Uses.first(Sum));
  }
  return Result;
}

/// A cross product has one operand in common with a diagonal one, but with the
/// other cross product none, or in x & rot(x) both.
bool isDiagonalAfter(const Node &Cross, const Node &Next) {
  const auto InNext = [&](TracedWord W) {
    return W.node() == Next.A.node() || W.node() == Next.B.node();
  };
  return InNext(Cross.A) != InNext(Cross.B);
}

/// Whether the ways can be those of a product with a constant operand.
bool fits(const Trace &Graph, const Way &Short, const Way &Long, Guess Assume) {
  const size_t Few = Short.Products.size(), Many = Long.Products.size();
  if (Assume == Guess::Isw)
    return Many >= 2 && (Graph.shares() > 2 || (Few >= 1 && Many > Few));
  if (Assume == Guess::Refresh || Few == 0)
    return false;
  if (Graph.shares() == 2)
    return Few >= 2;
  return Graph[Short.Then].Op != NodeOp::Random &&
         Graph[Long.Then].Op != NodeOp::Random;
}

/// The share index of each word that plainly has one: a share, or a sum that
/// starts with one.
std::vector<uint8_t> plainIndices(const Trace &Graph) {
  std::vector<uint8_t> Indices(Graph.size(), NoIndex);
  // In a product with a constant, a masked word may be of any index.
  std::vector<bool> IsBlinded(Graph.size());
  const auto MayBeCross = [&](TracedWord W) {
    const Node &N = Graph[W.node()];
    return N.Op == NodeOp::And &&
           (Indices[W.node()] == NoIndex || isLinearAnd(Graph, N));
  };
  for (NodeId Id = 1; Id < Graph.size(); ++Id) {
    const Node &N = Graph[Id];
    const auto [Low, High] =
        std::minmax(Indices[N.A.node()], Indices[N.B.node()]);
    if (N.Op == NodeOp::Random ||
        (N.Op == NodeOp::Xor && ((IsBlinded[N.A.node()] && MayBeCross(N.B)) ||
                                 (IsBlinded[N.B.node()] && MayBeCross(N.A)))))
      IsBlinded[Id] = true;
    else if (N.Op == NodeOp::Input)
      Indices[Id] = N.B.Flip;
    else if (N.Op == NodeOp::Carried)
      Indices[Id] = Graph.Carried[N.A.Flip].Means.Index;
    else if (Low == High || N.Op != NodeOp::And || Graph.isPublic(N.A) ||
             Graph.isPublic(N.B))
      Indices[Id] = Low;
  }
  return Indices;
}

} // namespace

Users::Users(const Trace &Graph) : Entries(Graph.size()) {
  for (NodeId Id = 1; Id < Graph.size(); ++Id) {
    const Node &N = Graph[Id];
    if (N.Passing)
      continue;
    for (const TracedWord Operand : {N.A, N.B}) {
      Entry &Used = Entries[Operand.node()];
      if (Used.Count < 2)
        (Used.Count == 0 ? Used.First : Used.Second) = Id;
      ++Used.Count;
    }
  }
}

bool isLinearAnd(const Trace &Graph, const Node &And) {
  return Graph.isPublic(And.A) || Graph.isPublic(And.B) ||
         Graph.disjoint(And.A.flipped(), And.B.flipped());
}

DenseSet<NodeId> partialSums(const Trace &Graph) {
  DenseSet<NodeId> Sums;
  for (NodeId Sum : Graph.Revealed)
    for (unsigned Terms = Graph.shares(); Terms >= 1; --Terms) {
      const Node &N = Graph[Sum];
      // A loop may start its sum from zero.
      if (Terms >= 2 ||
          (!Graph.isFreshlyMasked(TracedWord::of(Sum)) && N.Op == NodeOp::Xor))
        Sums.insert(Sum);
      Sum = (Graph.isFreshlyMasked(N.A) ? N.B : N.A).node();
    }
  return Sums;
}

bool classifyRandoms(const Trace &Graph, const Users &Uses, Guess Assume,
                     Roles &Found) {
  for (NodeId Id = 1; Id < Graph.size(); ++Id)
    if (Graph[Id].Op == NodeOp::And)
      for (const TracedWord Operand : {Graph[Id].A, Graph[Id].B})
        if (Graph[Operand.node()].Op == NodeOp::Random &&
            Found[Operand].Of != Family::Described)
          Found.Nodes[Operand.node()].Of = Family::Pini;

  const std::vector<uint8_t> Indices = plainIndices(Graph);
  bool Guessed = false;
  for (NodeId Id = 1; Id < Graph.size(); ++Id) {
    if (Graph[Id].Op != NodeOp::Random || Found[Id].Of != Family::Refresh)
      continue;
    Way Short = follow(Graph, Uses, Id, Uses.first(Id));
    Way Long = follow(Graph, Uses, Id, Uses.second(Id));
    if (Short.Products.size() > Long.Products.size())
      std::swap(Short, Long);
    if (Long.Products.empty())
      continue;

    const Node &Leading = Graph[Long.Products[0]];
    bool Balanced = Assume == Guess::IswBalanced;
    if (isLinearAnd(Graph, Leading)) {
      Guessed = true;
      if (!fits(Graph, Short, Long, Assume))
        continue;
    } else if (Indices[Long.Products[0]] != NoIndex &&
               Long.Products.size() == 1) {
      continue;
    } else {
      Balanced = Long.Products.size() < 2 ||
                 Indices[Long.Products[1]] != NoIndex ||
                 isDiagonalAfter(Leading, Graph[Long.Products[1]]);
    }
    Found.Nodes[Id].Of = Family::Isw;
    Found.Nodes[Long.Products[0]].Is = Role::Cross;
    if (!Balanced)
      Found.Nodes[Long.Products[1]].Is = Role::Cross;
    else if (!Short.Products.empty())
      Found.Nodes[Short.Products[0]].Is = Role::Cross;
  }
  return Guessed;
}

} // namespace maskpass::verify

//===- Results.cpp - Guesses which words are the shares of a product ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Results.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::verify::ranks {
namespace {

// Enough to tell the wires of a product of single bits apart.
constexpr unsigned Samples = 16;
constexpr size_t MaxVisited = 24, MaxPartnersTried = 8;

/// Each sample under the first masks, and then each under the second.
using Values = std::array<uint32_t, 2 * size_t(Samples)>;
using Products = SmallVector<NodeId, 8>;

class Guesser {
public:
  Guesser(const Trace &Graph, const Context &Known)
      : Graph(Graph), Known(Known), Reads(Graph.size()), Curved(Graph.size()) {}

  Guesses run() {
    Made.InResult.resize(Graph.size());
    for (NodeId Id = 1; Id < Graph.size(); ++Id) {
      ++Reads[Graph[Id].A.node()];
      ++Reads[Graph[Id].B.node()];
    }
    for (NodeId Id = 1; Id < Graph.size(); ++Id)
      if (Graph[Id].Support != 0)
        visit(Id);
    findSides();
    return std::move(Made);
  }

private:
  struct Candidate {
    NodeId Id;
    std::array<uint32_t, Samples> Change;
  };

  const Word *ownWord(const Node &N) const {
    return N.Op == NodeOp::Carried ? Known.find(Graph.Carried[N.A.Flip].Means)
                                   : nullptr;
  }

  Values valuesOf(TracedWord W) const {
    Values All;
    if (Graph.isPublic(W)) {
      All.fill(Graph.value(W));
      return All;
    }
    transform(Held.at(W.node()), All.begin(),
              [&](uint32_t Value) { return W.from(Value); });
    return All;
  }

  static Values valuesOf(const Word &W) {
    Values All = {};
    for (unsigned Index = 0; Index < 32; ++Index) {
      const Digest &Short = W[Index].Short;
      for (auto [Run, Out] : enumerate(All))
        Out |=
            uint32_t((Short.Masks[0] >> Run ^ Short.Rest >> Run % Samples) & 1)
            << Index;
    }
    return All;
  }

  /// What has no masks, or will lose them, is the same under both choices.
  Values evaluate(NodeId Id) const {
    const Node &N = Graph[Id];
    if (const Word *Own = ownWord(N))
      return valuesOf(
          Own->rotated(int(Graph.Carried[N.A.Flip].Means.Detail % 32))
              .only(N.Support));
    Values All;
    if (N.Op <= NodeOp::Random || isUnknownFunction(Graph, N)) {
      const unsigned Distinct = N.Op == NodeOp::Random ? All.size() : Samples;
      for (auto [Run, Out] : enumerate(All))
        Out = scramble(Make_64(Id, Run % Distinct)) & N.Support;
      return All;
    }
    All = valuesOf(N.A);
    for (auto [Out, B] : zip_equal(All, valuesOf(N.B)))
      Out = N.Op == NodeOp::Xor   ? Out ^ B
            : N.Op == NodeOp::And ? Out & B
                                  : Graph.Moves[N.B.Flip].apply(Out);
    return All;
  }

  void visit(NodeId Id) {
    const Node &N = Graph[Id];
    const Values All = evaluate(Id);
    Candidate Own = {Id, {}};
    for (auto [Run, Change] : enumerate(Own.Change))
      Change = All[Run] ^ All[Run + Samples];
    if (Reads[Id] != 0)
      Held[Id] = All;
    for (const TracedWord Operand : {N.A, N.B})
      if (--Reads[Operand.node()] == 0)
        Held.erase(Operand.node());

    if (N.Passing || count(Own.Change, 0) == Samples)
      return;
    if (N.Op == NodeOp::And)
      Curved[Id] = !Graph.isPublic(N.A) && !Graph.isPublic(N.B);
    if (N.Op != NodeOp::Xor)
      return;
    Curved.set(Id);
    if (productsOf(Id).empty())
      Curved.reset(Id);
    else
      pairUp(Own);
  }

  /// Those that it adds up, and that belong to no result yet. None if there are
  /// too many.
  Products productsOf(NodeId Id) const {
    Products Found;
    SmallVector<NodeId, 8> Work = {Id};
    for (size_t Visited = 0; !Work.empty(); ++Visited) {
      const NodeId Next = Work.pop_back_val();
      if (Visited == MaxVisited)
        return {};
      if (!Curved[Next])
        continue;
      if (Graph[Next].Op == NodeOp::And)
        Found.push_back(Next);
      else
        Work.append({Graph[Next].A.node(), Graph[Next].B.node()});
    }
    return Found;
  }

  void markAsResult(NodeId Id) {
    if (!Curved[Id] || Graph[Id].Op != NodeOp::Xor)
      return;
    Made.InResult.set(Id);
    markAsResult(Graph[Id].A.node());
    markAsResult(Graph[Id].B.node());
  }

  void pairUp(const Candidate &Own) {
    uint32_t Least = ~0u;
    for (int By = 0; By < 32; ++By)
      Least = std::min(Least, rotr(Own.Change[0], By));
    std::vector<Candidate> &Alike = Single[Least];
    const Products Mine = productsOf(Own.Id);
    for (const Candidate &Other : Alike) {
      const Products Theirs = productsOf(Other.Id);
      if (Theirs.empty() || any_of(Theirs, [&](NodeId Product) {
            return is_contained(Mine, Product);
          }))
        continue;
      for (int By = 0; By < 32; ++By) {
        if (!all_of(zip_equal(Own.Change, Other.Change), [&](auto Both) {
              return rotr(std::get<0>(Both), By) == std::get<1>(Both);
            }))
          continue;
        Made.Results.push_back({{Other.Id, Own.Id}, By});
        Terms.push_back({Theirs, Mine});
        markAsResult(Other.Id);
        markAsResult(Own.Id);
        Curved.reset(Other.Id);
        Curved.reset(Own.Id);
        return;
      }
    }
    if (Alike.size() == MaxPartnersTried)
      Alike.erase(Alike.begin());
    Alike.push_back(Own);
  }

  uint8_t sideOf(const Node &N) const {
    if (N.Support == 0)
      return 0;
    if (N.Op == NodeOp::Input)
      return 1u << N.B.Flip;
    if (const Word *Own = ownWord(N))
      return (Own->shares() & OfShare0) != 0 ? OfShare0 : OfShare1;
    if (N.Op == NodeOp::Carried) {
      const Meaning Means = Graph.Carried[N.A.Flip].Means;
      return Means.Is == Meaning::Share ? 1u << Means.Index : 0;
    }
    uint8_t A = Made.Sides[N.A.node()], B = Made.Sides[N.B.node()];
    if (N.Op != NodeOp::Xor)
      return A | B;
    // A product goes to the share that it is added to.
    if (Graph[N.A.node()].Op == NodeOp::And)
      std::swap(A, B);
    return A % OfBothShares != 0 ? A : B % OfBothShares;
  }

  /// Share I of a result has the product of the two shares I.
  void findSides() {
    DenseMap<NodeId, std::pair<size_t, unsigned>> Roles;
    for (const auto &[Index, Each] : enumerate(Made.Results))
      for (const unsigned Which : {0, 1})
        Roles[Each.Shares[Which]] = {Index, Which};
    Made.Sides.resize(Graph.size());
    BitVector Swapped(Made.Results.size());
    for (NodeId Id = 1; Id < Graph.size(); ++Id) {
      const auto Role = Roles.find(Id);
      if (Role == Roles.end()) {
        Made.Sides[Id] = sideOf(Graph[Id]);
        continue;
      }
      const auto [Index, Which] = Role->second;
      if (Which == 0)
        Swapped[Index] = none_of(Terms[Index][0], [&](NodeId Product) {
          return Made.Sides[Product] == OfShare0;
        });
      Made.Sides[Id] = (Which == 0) == Swapped[Index] ? OfShare1 : OfShare0;
    }
    for (const unsigned Index : Swapped.set_bits()) {
      ResultShares &Each = Made.Results[Index];
      Each = {{Each.Shares[1], Each.Shares[0]}, -Each.Rotation};
    }
  }

  const Trace &Graph;
  const Context &Known;
  std::vector<uint32_t> Reads;
  DenseMap<NodeId, Values> Held;
  /// Products with masks, and the sums of them that have no partner.
  BitVector Curved;
  /// Those sums, by the least rotation of their first change.
  DenseMap<uint64_t, std::vector<Candidate>> Single;
  /// By result, the products of its two shares.
  std::vector<std::array<Products, 2>> Terms;
  Guesses Made;
};

} // namespace

Guesses guessResults(const Trace &Graph, const Context &Known) {
  return Guesser(Graph, Known).run();
}

} // namespace maskpass::verify::ranks

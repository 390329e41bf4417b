//===- AnyShape.cpp - Proves probes in any code on two shares -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each bit is a polynomial in uniform masks and in secrets. Whenever
/// products pile up, the live words are given new masks as their basis, which
/// keeps the polynomials small.

#include "FirstOrder.h"

#include "Polynomials.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr uint64_t MaxSteps = 5'000'000'000;
constexpr size_t MaxFailures = 16, MaxProductTerms = 1 << 14;
constexpr size_t MaxBlurredRows = 512, LongRow = 48;

struct Bits {
  std::vector<Poly> Rows;
  /// The word is some function of Rows, rather than Rows themselves.
  bool Blurred = false;
};

/// Whether every lane computes the same, so that one stands for all.
bool lanesAreAlike(const Trace &Graph, ArrayRef<Probe> Probes) {
  const auto Plain = [&](TracedWord W) {
    const uint32_t Constant = Graph.isKnown(W) ? Graph.value(W) : W.Flip;
    return W.rotation() == 0 && (Constant == 0 || Constant == ~0u);
  };
  for (NodeId Id = 1; Id < Graph.size(); ++Id) {
    const Node &N = Graph[Id];
    if (N.Op == NodeOp::Unknown && N.Unsettled != ~0u)
      return false;
    if (!Graph.isKnown(TracedWord::of(Id)) && N.Op > NodeOp::Random &&
        (N.Op > NodeOp::And || !Plain(N.A) || !Plain(N.B)))
      return false;
  }
  return all_of(Probes,
                [&](const Probe &P) {
                  return Plain(P.Newer) && Plain(P.Older);
                }) &&
         all_of(Graph.Outputs, [&](const Output &Out) {
           return Out.Written == ~0u && Out.Shares[1].rotation() == 0;
         });
}

class BitProver {
public:
  BitProver(const Trace &Graph, std::vector<Probe> All, bool WithOutputs)
      : Graph(Graph), Probes(std::move(All)), WithOutputs(WithOutputs),
        Width(lanesAreAlike(Graph, Probes) ? 1 : 32), LastUse(Graph.size(), 0),
        Ring(MaxSteps) {
    sort(Probes,
         [](const Probe &A, const Probe &B) { return A.order() < B.order(); });
    // The run went on as if each of these showed no mask.
    Revealed.insert(Graph.Revealed.begin(), Graph.Revealed.end());
    findLastUses();
  }

  FirstOrderResult run() {
    auto Due = Probes.begin();
    for (NodeId Id = 1; Id < Graph.size(); ++Id) {
      if (LastUse[Id] == 0)
        continue;
      evaluate(Id);
      if (Revealed.contains(Id) && showsMask(Live[Id]))
        Result.Open.push_back(
            {TracedWord::of(Id), {}, Graph[Id].Site, std::nullopt});
      SmallVector<TracedWord, 8> Used = {Graph[Id].A, Graph[Id].B,
                                         TracedWord::of(Id)};
      for (; Due != Probes.end() && Due->time() <= Id && !Ring.isSpent();
           ++Due) {
        check(*Due);
        Used.append({Due->Newer, Due->Older});
      }
      for (const TracedWord W : Used)
        if (LastUse[W.node()] == Id)
          Live.erase(W.node());
      Result.GaveUp |= Ring.isSpent();
      if (Result.GaveUp || Failed.size() >= MaxFailures)
        return std::move(Result);
    }
    Result.OutputsUniform = WithOutputs && outputsAreUniform();
    return std::move(Result);
  }

private:
  bool showsMask(const Bits &Sum) const {
    return any_of(Sum.Rows, [&](const Poly &Row) {
      return any_of(Row, [&](Term T) { return Ring.hasMask(T); });
    });
  }

  void findLastUses() {
    const auto Use = [&](TracedWord W, NodeId At) {
      if (!Graph.isKnown(W))
        LastUse[W.node()] = std::max(LastUse[W.node()], At);
    };
    for (const Probe &P : Probes) {
      Use(P.Newer, P.time());
      Use(P.Older, P.time());
    }
    for (const NodeId Id : Graph.Revealed)
      Use(TracedWord::of(Id), Id);
    if (WithOutputs)
      for (const auto &[W, Written] : wordsThatMustBeUniform(Graph))
        Use(W, Graph.size());
    for (NodeId Id = Graph.size() - 1; Id > 0; --Id)
      if (LastUse[Id] != 0) {
        Use(Graph[Id].A, Id);
        Use(Graph[Id].B, Id);
      }
    Partners.assign(Graph.Inputs.size(), {0, 0});
    for (NodeId Id = 1; Id < Graph.size(); ++Id)
      if (Graph[Id].Op == NodeOp::Input && LastUse[Id] != 0)
        Partners[Graph[Id].A.Flip][Graph[Id].B.Flip] = Id;
  }

  Bits bitsOf(TracedWord W) {
    Bits Result{std::vector<Poly>(Width), false};
    uint32_t Constant = Graph.value(W);
    if (!Graph.isKnown(W)) {
      const Bits &Known = Live.find(W.node())->second;
      if (Known.Blurred)
        return Known;
      for (unsigned Bit = 0; Bit < Width; ++Bit)
        Result.Rows[Bit] = Known.Rows[(Bit + W.rotation()) % Width];
      Constant = W.Flip;
    }
    for (unsigned Bit = 0; Bit < Width; ++Bit)
      if ((Constant >> Bit & 1) != 0)
        Result.Rows[Bit] = Result.Rows[Bit] ^ Poly { 0 };
    Ring.Steps += 20 * Width;
    return Result;
  }

  Bits blur(Bits A, const Bits &B) {
    append_range(A.Rows, B.Rows);
    sort(A.Rows);
    A.Rows.erase(std::unique(A.Rows.begin(), A.Rows.end()), A.Rows.end());
    A.Blurred = true;
    Result.GaveUp |= A.Rows.size() > MaxBlurredRows;
    return A;
  }

  Bits sum(TracedWord X, TracedWord Y) {
    Bits A = bitsOf(X);
    const Bits B = bitsOf(Y);
    if (A.Blurred || B.Blurred)
      return blur(std::move(A), B);
    for (unsigned Bit = 0; Bit < Width; ++Bit)
      A.Rows[Bit] = A.Rows[Bit] ^ B.Rows[Bit];
    return A;
  }

  Bits product(TracedWord X, TracedWord Y) {
    Bits A = bitsOf(X);
    const Bits B = bitsOf(Y);
    if (A.Blurred || B.Blurred || any_of(seq(Width), [&](unsigned Bit) {
          return A.Rows[Bit].size() * B.Rows[Bit].size() > MaxProductTerms;
        }))
      return blur(std::move(A), B);
    for (unsigned Bit = 0; Bit < Width; ++Bit)
      A.Rows[Bit] = Ring.multiply(A.Rows[Bit], B.Rows[Bit]);
    return A;
  }

  Bits moved(const Node &N) {
    Bits A = bitsOf(N.A);
    if (A.Blurred)
      return A;
    Bits Result{std::vector<Poly>(Width), false};
    for (unsigned Bit = 0; Bit < Width; ++Bit)
      if (const int From = Graph.Moves[N.B.Flip].sourceOf(Bit); From >= 0)
        Result.Rows[Bit] = A.Rows[From];
    return Result;
  }

  Bits freshMasks() {
    Bits Result;
    for (unsigned Bit = 0; Bit < Width; ++Bit)
      Result.Rows.push_back({Ring.add(Variable::Mask)});
    return Result;
  }

  Bits publicBits(const Node &N) {
    Bits Result{std::vector<Poly>(Width), false};
    for (unsigned Bit = 0; Bit < Width; ++Bit) {
      if ((N.Unsettled >> Bit & 1) != 0)
        Result.Rows[Bit] = {Ring.add(Variable::Public)};
      else if ((N.Value >> Bit & 1) != 0)
        Result.Rows[Bit] = {0};
    }
    return Result;
  }

  /// Both shares come into being together, since they have their masks in
  /// common.
  void addInput(NodeId Id) {
    if (Live.contains(Id))
      return;
    const auto [Masked, Mask] = Partners[Graph[Id].A.Flip];
    Bits Share = freshMasks();
    if (Mask != 0)
      Live[Mask] = Share;
    for (Poly &Row : Share.Rows)
      Row.push_back(Ring.add(Variable::Secret));
    if (Masked != 0)
      Live[Masked] = std::move(Share);
  }

  /// Whether the word should get new variables before it is used.
  bool isUnwieldy(TracedWord W, bool InProduct) const {
    if (Graph.isKnown(W) || Stuck.contains(W.node()))
      return false;
    return any_of(Live.find(W.node())->second.Rows, [&](const Poly &Row) {
      return InProduct ? Ring.isCurved(Row) || Row.size() > 8
                       : Row.size() > LongRow;
    });
  }

  /// The words that come First are the likeliest to become single variables.
  void rebase(ArrayRef<NodeId> First) {
    std::vector<Poly *> Rows;
    for (const auto &[Index, Id] : enumerate(First))
      if (Live.contains(Id) && !is_contained(First.take_front(Index), Id))
        append_range(Rows, make_pointer_range(Live[Id].Rows));
    for (auto &[Id, Bits] : Live)
      if (!is_contained(First, Id))
        append_range(Rows, make_pointer_range(Bits.Rows));
    changeBasis(Ring, Rows);
  }

  void simplify(const Node &N) {
    const bool InProduct =
        N.Op == NodeOp::And && !Graph.isKnown(N.A) && !Graph.isKnown(N.B);
    if (!isUnwieldy(N.A, InProduct) && !isUnwieldy(N.B, InProduct))
      return;
    rebase({N.A.node(), N.B.node()});
    for (const TracedWord W : {N.A, N.B})
      if (isUnwieldy(W, InProduct))
        Stuck.insert(W.node());
  }

  void evaluate(NodeId Id) {
    const Node &N = Graph[Id];
    if (N.Op == NodeOp::Input)
      return addInput(Id);
    if (N.Op == NodeOp::Xor || N.Op == NodeOp::And)
      simplify(N);
    Bits Value = N.Op == NodeOp::Random    ? freshMasks()
                 : N.Op == NodeOp::Unknown ? publicBits(N)
                 : N.Op == NodeOp::Xor     ? sum(N.A, N.B)
                 : N.Op == NodeOp::And     ? product(N.A, N.B)
                 : N.Op == NodeOp::Move    ? moved(N)
                                           : blur(bitsOf(N.A), bitsOf(N.B));
    Live[Id] = std::move(Value);
  }

  /// Whether the operands of a product are harmless together, which is quicker
  /// to tell than whether the product is.
  bool factorsAreHarmless(const Probe &P) {
    const Node &N = Graph[P.Newer.node()];
    return !P.Source && N.Op == NodeOp::And &&
           dependenceOnSecrets(Ring, blur(bitsOf(N.A), bitsOf(N.B)).Rows) <=
               Dependence::None;
  }

  void check(const Probe &P) {
    if (Failed.contains(P.place()) || factorsAreHarmless(P))
      return;
    Bits Seen = sum(P.Newer, P.Older);
    const Dependence Found = dependenceOnSecrets(Ring, std::move(Seen.Rows));
    if (Found <= Dependence::None)
      return;
    Failed.insert(P.place());
    const bool Proved = Found == Dependence::Proved && !Seen.Blurred;
    (Proved ? Result.Leaks : Result.Open).push_back(P);
  }

  bool outputsAreUniform() {
    std::vector<Poly> Rows;
    for (const auto &[W, Written] : wordsThatMustBeUniform(Graph)) {
      Bits Masks = bitsOf(W);
      if (Masks.Blurred)
        return false;
      for (unsigned Bit = 0; Bit < Width; ++Bit)
        if ((Written >> Bit & 1) != 0)
          Rows.push_back(std::move(Masks.Rows[Bit]));
    }
    return dependenceOnSecrets(Ring, std::move(Rows)) == Dependence::Uniform;
  }

  const Trace &Graph;
  std::vector<Probe> Probes;
  const bool WithOutputs;
  const unsigned Width;
  /// 0 for a node that no probe depends on.
  std::vector<NodeId> LastUse;
  /// By input, the nodes of its two shares.
  std::vector<std::array<NodeId, 2>> Partners;
  Polynomials Ring;
  DenseMap<NodeId, Bits> Live;
  /// Words that a change of basis did not help.
  DenseSet<NodeId> Stuck;
  DenseSet<NodeId> Revealed;
  DenseSet<std::pair<SiteId, unsigned>> Failed;
  FirstOrderResult Result;
};

} // namespace

FirstOrderResult checkAnyShape(const Trace &Graph, std::vector<Probe> Probes,
                               bool WithOutputs) {
  assert(Graph.shares() == 2);
  return BitProver(Graph, std::move(Probes), WithOutputs).run();
}

} // namespace maskpass::verify

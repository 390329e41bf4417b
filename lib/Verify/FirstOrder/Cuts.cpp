//===- Cuts.cpp - Gives the result of each product a variable -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Cuts.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr unsigned MaxTerms = 8, LongForm = 96, MaxPartnersTried = 8;
constexpr uint64_t MaxSteps = 1'000'000'000, MaxBytes = 1 << 30;

template <typename T> void toggle(SmallVectorImpl<T> &Set, const T &Element) {
  if (auto *Known = find(Set, Element); Known != Set.end())
    Set.erase(Known);
  else
    Set.push_back(Element);
}

uint32_t leastRotation(uint32_t Bits) {
  uint32_t Least = Bits;
  for (int By = 1; By < 32; ++By)
    Least = std::min(Least, rotr(Bits, By));
  return Least;
}

} // namespace

void Terms::add(const Terms &Other, int Rotation) {
  for (const TracedWord W : Other.Addends)
    toggle(Addends, W.rotated(Rotation));
  for (const auto &[A, B] : Other.Products)
    toggle(Products, {A.rotated(Rotation), B.rotated(Rotation)});
  Constant ^= rotr(Other.Constant, Rotation & 31);
}

SmallVector<NodeId, 8> Terms::nodes() const {
  SmallVector<NodeId, 8> All;
  for (const TracedWord W : Addends)
    All.push_back(W.node());
  for (const auto &[A, B] : Products)
    All.append({A.node(), B.node()});
  return All;
}

Quadratic Terms::expanded(function_ref<Affine(TracedWord)> ValueOf) const {
  Quadratic Result;
  Result.Linear.Constant = Constant;
  for (const TracedWord W : Addends)
    Result.Linear ^= ValueOf(W);
  for (const auto &[A, B] : Products)
    Result.addProduct(ValueOf(A), ValueOf(B));
  return Result;
}

Cuts::Cuts(const Trace &Graph, Given Start)
    : Graph(Graph), Start(Start), States(Graph.size()), Twins(Graph.size()),
      FirstShares(Graph.Inputs.size()) {
  const BitVector Untraced =
      Start == Given::Sharings ? untracedNodes(Graph) : BitVector(Graph.size());
  while (FirstRandom < Graph.size() && Graph[FirstRandom].Op != NodeOp::Random)
    ++FirstRandom;
  const NodeId End = std::min(Graph.size(), MaxVariables / 2);
  for (NodeId Id = 0;
       Id < End && Steps < MaxSteps &&
       Tables[Mask].Forms.bytes() + Tables[Secret].Forms.bytes() < MaxBytes;
       ++Id) {
    if (Untraced[Id])
      continue;
    evaluate(Id);
    Twins[Id] = twinOf(Id);
    if (kindOf(Id) == Kind::Curved && Graph[Id].Op == NodeOp::Xor)
      pairUp(Id);
  }
  keepFreshOnly();
}

Affine Cuts::affineOf(TracedWord W) const {
  const State &S = States[W.node()];
  assert(S.Is == Kind::Linear);
  Affine Result = {{}, constantOf(W)};
  for (const auto &[Own, Handle] : zip_equal(Tables, S.Parts))
    Result.Pieces.append(rotated(Own.Forms.entry(Handle.entry()),
                                 Handle.rotation() + W.rotation()));
  return Result;
}

void Cuts::collect(TracedWord W, Terms &Sum) const {
  Sum.Constant ^= std::exchange(W.Flip, 0);
  const Node &N = Graph[W.node()];
  const TracedWord A = N.A.rotated(W.rotation()), B = N.B.rotated(W.rotation());
  if (Graph.isKnown(W)) {
    Sum.Constant ^= Graph.value(W);
  } else if (kindOf(W.node()) == Kind::Linear) {
    toggle(Sum.Addends, W);
  } else if (N.Op == NodeOp::And) {
    toggle(Sum.Products, {A, B});
  } else {
    collect(A, Sum);
    collect(B, Sum);
  }
}

Terms Cuts::termsOf(TracedWord W) const {
  Terms Sum;
  collect(W, Sum);
  return Sum;
}

Quadratic Cuts::quadraticOf(const Terms &Sum) const {
  return Sum.expanded([&](TracedWord W) { return affineOf(W); });
}

Form Cuts::apply(const Node &N, Form A, Form B) const {
  if (N.Op == NodeOp::Move)
    return moved(A, Graph.Moves[N.B.Flip]);
  if (N.Op == NodeOp::Xor)
    return A ^ B;
  return masked(std::move(A), constantOf(N.B)) ^
         masked(std::move(B), constantOf(N.A));
}

FormTable::Handle Cuts::store(NodeId Id, Part Which, ArrayRef<Piece> Pieces) {
  Table &Own = Tables[Which];
  const FormTable::Handle Whole = Own.Forms.add(Pieces);
  // The random word of a gadget must stay in sight.
  const auto IsRandom = [&](TracedWord W) {
    return Graph[W.node()].Op == NodeOp::Random;
  };
  if (Pieces.size() <= LongForm || IsRandom(Graph[Id].A) ||
      IsRandom(Graph[Id].B))
    return Whole;
  for (const Piece P : Pieces)
    if (P.isMask())
      States[P.variable()].Hidden = true;
  const VariableId Name =
      Own.Names.try_emplace(Whole.entry(), Which == Mask ? Id : Id | SecretFlag)
          .first->second;
  return Own.Forms.add(
      masked(rotated(Piece::of(Name), Whole.rotation()), supportOf(Pieces)));
}

void Cuts::setLinear(NodeId Id, const Form &Pieces, uint32_t Constant) {
  State &S = States[Id];
  Steps += Pieces.size();
  const ArrayRef<Piece> Masks =
      ArrayRef(Pieces).take_while([](Piece P) { return P.isMask(); });
  S.Parts = {store(Id, Mask, Masks),
             store(Id, Secret, ArrayRef(Pieces).drop_front(Masks.size()))};
  S.Is = Kind::Linear;
  S.Constant = Constant;
  S.Size = 1;
}

void Cuts::evaluateOperation(const Node &N, NodeId Id) {
  State &S = States[Id];
  const State &OfA = States[N.A.node()], &OfB = States[N.B.node()];
  S.Is = Kind::Unknown;
  if (OfA.Is == Kind::Unknown || OfB.Is == Kind::Unknown)
    return;
  if (OfA.Is == Kind::Curved || OfB.Is == Kind::Curved) {
    S.Size = OfA.Size + OfB.Size;
    if (N.Op == NodeOp::Xor && S.Size <= MaxTerms)
      S.Is = Kind::Curved;
    return;
  }
  Affine A = affineOf(N.A), B = affineOf(N.B);
  if (N.Op == NodeOp::And && (supportOf(A.Pieces) & supportOf(B.Pieces)) != 0) {
    S.Is = Kind::Curved;
    S.Size = 1;
    return;
  }
  setLinear(Id, apply(N, std::move(A.Pieces), std::move(B.Pieces)),
            N.Op == NodeOp::Move  ? Graph.Moves[N.B.Flip].apply(A.Constant)
            : N.Op == NodeOp::Xor ? A.Constant ^ B.Constant
                                  : A.Constant & B.Constant);
}

/// For a word that is not linear in the variables before it.
bool Cuts::isFreeOfMasks(const Node &N) const {
  if (N.Op == NodeOp::Carried)
    return !Graph.Carried[N.A.Flip].MayBeRecent ||
           Graph.Carried[N.A.Flip].Before <= FirstRandom;
  if (N.Op <= NodeOp::Random)
    return N.Op == NodeOp::Input;
  const auto HasNone = [&](TracedWord W) {
    return kindOf(W.node()) == Kind::Linear && maskOf(W.node()).empty();
  };
  return (N.isOpaque() || (N.Op == NodeOp::And && !Graph.isKnown(N.A) &&
                           !Graph.isKnown(N.B))) &&
         HasNone(N.A) && HasNone(N.B);
}

uint32_t Cuts::twinOf(NodeId Id) const {
  const Node &N = Graph[Id];
  if (Start == Given::Sharings || N.Op == NodeOp::Random)
    return N.Twin;
  if (isGiven(Id) || N.Op < NodeOp::Random || N.isOpaque())
    return N.Value;
  const uint32_t A = N.A.from(Twins[N.A.node()]);
  if (N.Op == NodeOp::Move)
    return Graph.Moves[N.B.Flip].apply(A);
  const uint32_t B = N.B.from(Twins[N.B.node()]);
  return N.Op == NodeOp::Xor ? A ^ B : A & B;
}

void Cuts::evaluate(NodeId Id) {
  const Node &N = Graph[Id];
  if (N.Support == 0 || (Start == Given::Anything && isFreeOfMasks(N))) {
    // What is independent of an unknown word is so for each of its values.
    const uint32_t Unknown = N.Support | N.Unsettled;
    States[Id].IsGiven = true;
    setLinear(Id, masked({Piece::of(Id | SecretFlag)}, Unknown),
              N.Value & ~Unknown);
  } else if (N.Op == NodeOp::Carried) {
    States[Id].Is = Kind::Unknown;
  } else if (N.Op == NodeOp::Input && FirstShares[N.A.Flip] != 0) {
    const NodeId First = FirstShares[N.A.Flip];
    setLinear(Id, {Piece::of(First), Piece::of(First | SecretFlag)}, 0);
  } else if (N.Op <= NodeOp::Random) {
    if (N.Op == NodeOp::Input)
      FirstShares[N.A.Flip] = Id;
    setLinear(Id, {Piece::of(Id)}, 0);
  } else if (!N.isOpaque()) {
    evaluateOperation(N, Id);
  }
}

bool Cuts::haveCommonProduct(NodeId A, NodeId B) const {
  if (kindOf(A) != Kind::Curved || kindOf(B) != Kind::Curved)
    return false;
  const auto [Low, High] = std::minmax(A, B);
  return A == B || haveCommonProduct(Low, Graph[High].A.node()) ||
         haveCommonProduct(Low, Graph[High].B.node());
}

/// The concrete values only suggest partners.
void Cuts::pairUp(NodeId Id) {
  const uint32_t Change = changeOf(Id);
  SmallVector<NodeId, 2> &Alike = Single[leastRotation(Change)];
  for (const NodeId First : Alike)
    for (int By = 0; By < 32; ++By)
      if (rotr(Change, By) == changeOf(First) &&
          kindOf(First) == Kind::Curved && !haveCommonProduct(First, Id) &&
          tryCut(First, TracedWord::of(Id).rotated(By)))
        return;
  while (Alike.size() >= MaxPartnersTried)
    Alike.erase(Alike.begin());
  Alike.push_back(Id);
}

bool Cuts::tryCut(NodeId First, TracedWord Second) {
  Cut New = {
      {First, Second.node()},
      {termsOf(TracedWord::of(First)), termsOf(TracedWord::of(Second.node()))}};
  const Quadratic Own = quadraticOf(New.Sums[0]);
  Quadratic Both = quadraticOf(termsOf(Second));
  Steps += 100 + 8 * Own.Linear.Pieces.size();
  Both.Linear ^= Own.Linear;
  for (const auto &[A, B] : Own.Products) {
    Steps += 8 * (A.Pieces.size() + B.Pieces.size());
    Both.addProduct(A, B);
  }
  if (Both.Linear.hasMask() || any_of(Both.Products, [](const auto &Pair) {
        return Pair[0].hasMask() || Pair[1].hasMask();
      }))
    return false;

  for (const NodeId Id : New.Sums[0].nodes())
    if (Graph[Id].Op == NodeOp::Random && States[Id].Owner == 0 &&
        Own.addsWhole(Id))
      New.Fresh = Id;
  for (const TracedWord W : New.Sums[0].Addends)
    if (supportOf(maskOf(W.node())) == ~0u)
      New.Pad = W.node();
  if (New.Fresh == 0 && New.Pad == 0)
    return false;

  if (New.Fresh != 0)
    States[New.Fresh].Owner = Found.size() + 1;
  Found.push_back(std::move(New));
  own(First);
  own(Second.node());
  setLinear(First, {Piece::of(First)}, 0);
  setLinear(Second.node(),
            rotated({Piece::of(First), Piece::of(First | SecretFlag)},
                    -Second.rotation()),
            0);
  reevaluate(First, Second.node());
  return true;
}

void Cuts::own(NodeId Id) {
  if (kindOf(Id) != Kind::Curved)
    return;
  States[Id].Owner = Found.size();
  own(Graph[Id].A.node());
  own(Graph[Id].B.node());
}

/// The first share may have been used before the second was computed. Linear
/// nodes never change.
void Cuts::reevaluate(NodeId First, NodeId Second) {
  Steps += Second - First;
  States[First].StaleAt = Second;
  for (NodeId Id = First + 1; Id < Second; ++Id) {
    const Node &N = Graph[Id];
    if (kindOf(Id) == Kind::Linear || (States[N.A.node()].StaleAt != Second &&
                                       States[N.B.node()].StaleAt != Second))
      continue;
    const Kind Before = kindOf(Id);
    States[Id].StaleAt = Second;
    evaluate(Id);
    if (Before == Kind::Unknown && kindOf(Id) == Kind::Curved &&
        N.Op == NodeOp::Xor)
      Single[leastRotation(changeOf(Id))].push_back(Id);
  }
}

/// A random word is not fresh if another cut is made of it, or may be.
void Cuts::keepFreshOnly() {
  for (Cut &Each : Found)
    if (Each.Fresh != 0 && States[Each.Fresh].Hidden)
      States[std::exchange(Each.Fresh, 0)].Owner = 0;
  for (const Cut &Each : Found)
    for (const Terms &Sum : Each.Sums)
      for (const NodeId Id : Sum.nodes())
        for (const Piece P : maskOf(Id)) {
          uint32_t &Owner = States[P.variable()].Owner;
          if (Graph[P.variable()].Op == NodeOp::Random && Owner != 0 &&
              &Found[Owner - 1] != &Each)
            Found[std::exchange(Owner, 0) - 1].Fresh = 0;
        }
}

} // namespace maskpass::verify

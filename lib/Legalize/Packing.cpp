//===- Packing.cpp - The pass pack-products -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Computes independent narrow products in one word. For bytes:
///
///   x = a & b           p = (a ^ c << 8) & (b ^ d << 8)
///   y = c & d    -->    x = p & 0xff
///                       y = (p & 0xff00) >> 8
///
/// A gadget costs the same for 1 bit as for 32. Its result has masks on
/// all 32, even where the value is zero, and such a share must not stray into
/// another lane. So this pass comes last and bypasses the builder, which would
/// drop the masks that prevent it.

#include "maskpass/Legalize/Legalize.h"

#include "Bits.h"
#include "CostModel.h"
#include "Grouping.h"
#include "PackPlan.h"
#include "RefreshEstimate.h"

#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "pack-products"

STATISTIC(NumPacked, "Products that share a word");
STATISTIC(NumWords, "Words that they take");

using namespace llvm;

namespace maskpass {
namespace {

class ProductPacking : public GroupingRewriter {
public:
  ProductPacking(Program &P, Function &F, const CostModel &Cost)
      : GroupingRewriter(P, F), Cost(Cost), Planner(Cost), Known(P, F),
        Demanded(demandedBits(F)) {}

private:
  using Digests = std::array<uint64_t, 32>;

  bool isCandidate(ValueId V) override;
  std::vector<Group> findGroups(const Block &From) override;
  void rewriteGroup(unsigned Number, const Group &Members) override;
  ValueId rewrite(ValueId V) override;

  uint32_t liveBits(ValueId V) { return possibleBits(Known, V) & Demanded[V]; }
  Digests digestsOf(ValueId V) const;
  void traceDigests(ValueId V);
  NarrowProduct describe(ValueId V, uint64_t Needs);
  ValueId emit(Op Code, ValueId X, ValueId Y);
  ValueId move(ValueId X, uint32_t Present, uint32_t Kept, unsigned Left);

  const CostModel &Cost;
  PackPlanner Planner;
  Builder Known;
  std::vector<uint32_t> Demanded;
  DenseMap<ValueId, Digests> Traced;
  std::vector<Pack> Packs;
};

} // namespace

bool ProductPacking::isCandidate(ValueId V) {
  if (!Old.isProduct(V) || !liveBits(V) || !~liveBits(V))
    return false;
  // The dead bits will change, so no other fact may rest on them.
  return all_of(Known.sources(V),
                [&](BitSource Bit) { return Bit.isZero() || Bit.From == V; });
}

ProductPacking::Digests ProductPacking::digestsOf(ValueId V) const {
  if (auto Found = Traced.find(V); Found != Traced.end())
    return Found->second;
  Digests Bits = {};
  for (unsigned I = 0; I < 32 && Old[V].isSecret(); ++I)
    Bits[I] = digestOf(uint64_t(V) << 5 | I);
  return Bits;
}

void ProductPacking::traceDigests(ValueId V) {
  const Inst &I = Old[V];
  if (!I.isSecret())
    return;
  Digests Bits = {};
  BitSources Sources = Known.sources(V);
  bool IsMove = none_of(Sources, [&](BitSource S) { return S.From == V; });
  if (!IsMove && (I.Code == Op::Xor || I.Code == Op::Not)) {
    for (ValueId Arg : I.Args)
      for (auto [Bit, Other] : zip(Bits, digestsOf(Arg)))
        Bit ^= Other;
  } else {
    ValueId Last = NoValue;
    Digests From;
    for (auto [Bit, Source] : zip(Bits, Sources)) {
      if (Source.isConstant())
        continue;
      if (std::exchange(Last, Source.From) != Source.From)
        From = digestsOf(Last);
      Bit = From[Source.Bit];
    }
  }
  Traced[V] = Bits;
}

NarrowProduct ProductPacking::describe(ValueId V, uint64_t Needs) {
  NarrowProduct Product = {liveBits(V), Needs, {}, 0};
  // An XOR into each operand, and a mask on the way out.
  double Operations = 3;
  for (auto [Digest, Arg] : zip(Product.Digests, Old[V].Args)) {
    Digest = digestsOf(Arg)[countr_zero(Product.Live)];
    Operations += (possibleBits(Known, Arg) & ~Product.Live) ? 1.5 : 0;
  }
  Product.Gain = Cost.Product - Operations * Cost.Linear;
  return Product;
}

std::vector<GroupingRewriter::Group>
ProductPacking::findGroups(const Block &From) {
  std::vector<Group> Groups;
  Packs.clear();
  Traced.clear();
  // A window of products at a time. Each needs only earlier windows.
  std::vector<NarrowProduct> Window;
  std::vector<ValueId> Values;
  DenseMap<ValueId, uint64_t> Needed;
  auto closeWindow = [&] {
    for (Pack &Lanes : Planner.plan(Window)) {
      Group &Members = Groups.emplace_back();
      for (Lane Member : Lanes)
        Members.push_back(Values[Member.Product]);
      Packs.push_back(std::move(Lanes));
    }
    Window.clear();
    Values.clear();
    Needed.clear();
  };
  for (ValueId V : From.Insts) {
    traceDigests(V);
    uint64_t Needs = 0;
    for (ValueId Before : needs(V))
      Needs |= Needed.lookup(Before);
    if (isCandidate(V)) {
      Window.push_back(describe(V, Needs));
      Needs |= uint64_t(1) << Values.size();
      Values.push_back(V);
    }
    if (Needs)
      Needed[V] = Needs;
    if (Window.size() == PackPlanner::MaxProducts)
      closeWindow();
  }
  closeWindow();
  if (all_of(Groups, [](const Group &G) { return G.size() == 1; }))
    Groups.clear();
  return Groups;
}

ValueId ProductPacking::emit(Op Code, ValueId X, ValueId Y) {
  Inst I;
  I.Code = Code;
  I.Domain = SharingDomain::Boolean;
  I.Args = {X, Y};
  return B.append(I);
}

/// The bits Kept of X, which has only the bits Present, rotated left.
ValueId ProductPacking::move(ValueId X, uint32_t Present, uint32_t Kept,
                             unsigned Left) {
  uint32_t Wrapping = ~lowBits(32 - Left);
  if (Left && (Present & Wrapping) == Kept)
    return emit(Op::LShr, X, B.constant(32 - Left));
  if (Left && (Present & ~Wrapping) == Kept)
    return emit(Op::Shl, X, B.constant(Left));
  if (Present & ~Kept)
    X = emit(Op::And, X, B.constant(Kept));
  return Left ? emit(Op::RotR, X, B.constant(32 - Left)) : X;
}

void ProductPacking::rewriteGroup(unsigned Number, const Group &Members) {
  if (Members.size() > 1) {
    NumPacked += Members.size();
    ++NumWords;
    LLVM_DEBUG(dbgs() << Old.Name << ": " << Members.size()
                      << " products share a word\n");
  }
  ValueId Operands[2] = {NoValue, NoValue};
  for (auto [V, At] : zip(Members, Packs[Number]))
    for (unsigned Side = 0; Side < 2; ++Side) {
      ValueId Arg = Old[V].Args[Side ^ At.Swapped], &Word = Operands[Side];
      ValueId Placed = Members.size() == 1
                           ? mapped(Arg)
                           : move(mapped(Arg), possibleBits(Known, Arg),
                                  liveBits(V), At.Rotation);
      Word = Word == NoValue ? Placed : emit(Op::Xor, Word, Placed);
    }
  ValueId Product = emit(Op::And, Operands[0], Operands[1]);
  for (auto [V, At] : zip(Members, Packs[Number]))
    define(V, move(Product, ~0u, rotl(liveBits(V), At.Rotation),
                   -At.Rotation & 31));
}

ValueId ProductPacking::rewrite(ValueId V) {
  Inst I = Old[V];
  for (ValueId &Arg : I.Args)
    Arg = mapped(Arg);
  return B.append(std::move(I));
}

Error packProducts(Program &P) {
  if (!P.Options.Order || !schemeOf(P.Options).PacksProducts)
    return Error::success();
  const CostModel Cost(P);
  for (Function &F : P.Functions)
    ProductPacking(P, F, Cost).run();
  return Error::success();
}

} // namespace maskpass

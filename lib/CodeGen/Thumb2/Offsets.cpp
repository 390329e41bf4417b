//===- Offsets.cpp - A rotation of its own for each share -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Offsets.h"

#include "maskpass/Program/Builder.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace maskpass;
using namespace maskpass::thumb2;

namespace {

/// Odd, and so is its difference between any two neighbouring shares.
constexpr unsigned OffsetPerShare = 5;

std::optional<unsigned> shareIndexOf(Exposure Shows) {
  if (Shows.What == Exposure::Share || Shows.What == Exposure::Aged)
    return Shows.Index;
  return std::nullopt;
}

/// Each value keeps its number, and comes to stand for its rotation.
class Offsetter {
public:
  Offsetter(Program &P, Function &F) : F(F), B(P, F), Left(F.Values.size()) {}

  void run() {
    for (const Block &Blk : F.Blocks)
      for (ValueId V : Blk.Params)
        Left[V] = OffsetPerShare * shareIndexOf(F[V].Shows).value_or(0);
    for (B.Current = 0; B.Current < F.Blocks.size(); ++B.Current) {
      Block &Blk = F.Blocks[B.Current];
      for (ValueId V : std::exchange(Blk.Insts, {}))
        rewrite(V);
      for (Edge &E : Blk.Edges)
        for (auto [Arg, Param] : llvm::zip_equal(E.Args, F.Blocks[E.To].Params))
          Arg = at(Arg, Left[Param]);
    }
  }

private:
  /// A wire stays where one operand is, and the other goes through the shifter.
  unsigned offsetFor(const Inst &I) const {
    if (std::optional<unsigned> Index = shareIndexOf(I.Shows))
      return OffsetPerShare * *Index;
    if (I.Shows.What != Exposure::Wire || I.Args.empty())
      return 0;
    // PINI1's two terms in one random word stay lined up with that word, so
    // that it blinds their XOR.
    const bool IsPini = I.Shows.Gadget == GadgetKind::Pini;
    auto Claim = [&](ValueId Arg) {
      switch (F[Arg].Shows.What) {
      case Exposure::Public:
        return 0;
      case Exposure::Random:
        return IsPini ? 4 : 1;
      case Exposure::Wire:
        return IsPini && F[Arg].Shows.owner() == I.Shows.owner() ? 3 : 2;
      default:
        return 2;
      }
    };
    return Left[*llvm::max_element(
        I.Args, [&](ValueId X, ValueId Y) { return Claim(X) < Claim(Y); })];
  }

  Inst rotation(ValueId V, unsigned ByLeft, Exposure Shows) {
    Inst I;
    I.Code = Op::RotR;
    I.Args = {V, B.constant(-ByLeft & 31)};
    I.Shows = Shows;
    I.Loc = B.Loc;
    return I;
  }

  /// The value of V, rotated left by Offset.
  ValueId at(ValueId V, unsigned Offset) {
    const unsigned Has = V < Left.size() ? Left[V] : 0;
    if (Has == Offset)
      return V;
    if (std::optional<uint32_t> Constant = F.constant(V))
      return B.constant(llvm::rotl(*Constant, Offset));
    return B.append(rotation(V, Offset - Has, F[V].Shows));
  }

  /// What gives V at Offset, in place of I.
  Inst rotated(Inst I, unsigned Offset) {
    const bool Shifts = I.Code == Op::Shl || I.Code == Op::LShr;
    if (Offset && Shifts && F.constant(I.Args[1])) {
      const uint32_t By = F[I.Args[1]].Imm, Kept = evaluate(I.Code, ~0u, By);
      const ValueId Turned = B.append(rotation(
          at(I.Args[0], Offset), I.Code == Op::Shl ? By : -By, I.Shows));
      I.Code = Op::And;
      I.Args = {Turned, B.constant(llvm::rotl(Kept, Offset))};
      return I;
    }
    const bool Commutes = llvm::is_contained(
        {Op::Xor, Op::And, Op::Or, Op::Not, Op::RotR, Op::Select}, I.Code);
    for (auto [Position, Arg] : llvm::enumerate(I.Args)) {
      const bool IsControl = (I.Code == Op::RotR && Position == 1) ||
                             (I.Code == Op::Select && Position == 0);
      Arg = at(Arg, Commutes && !IsControl ? Offset : 0);
    }
    if (Commutes || !Offset)
      return I;
    Inst Held = rotation(B.append(I), Offset, I.Shows);
    Held.Held = true;
    return Held;
  }

  void rewrite(ValueId V) {
    B.Loc = F[V].Loc;
    Left[V] = F[V].Code == Op::Store ? 0 : offsetFor(F[V]);
    Inst New = rotated(F[V], Left[V]);
    F[V] = std::move(New);
    F.Blocks[B.Current].Insts.push_back(V);
  }

  Function &F;
  Builder B;
  /// How far each of the old values is rotated.
  std::vector<unsigned> Left;
};

} // namespace

void thumb2::offsetShares(Program &P, Function &F) { Offsetter(P, F).run(); }

//===- PadCheck.cpp - Checks that each Toffoli gate has a pad -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file This reads the rewritten code, and takes nothing from the search. It
/// follows the masks through a block, with linear operations as early as they
/// can run. At each gate c ^= a & b, the masks of a and b must be jointly
/// uniform, and that of c independent of all that is read later. With fresh
/// masks on $0, $1 and $2:
///
///   $3 = toffoli $0, $1, $2     passes if $2 dies here
///   $4 = xor $2, $3             fails: $4 is a & b with the mask a1 & b
///
/// A parameter counts as fresh if each way in refreshes it, and each way round
/// leaves it independent of the other arguments. That is assumed of all that
/// are refreshed, and then taken back until it holds.

#include "MaskSpace.h"

#include "maskpass/Toffoli/Toffoli.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace maskpass {
namespace {

SmallVector<ValueId, 3> secretArgs(const Function &F, ValueId V) {
  return to_vector<3>(make_filter_range(
      F[V].Args, [&](ValueId Arg) { return F[Arg].isSecret(); }));
}

/// B's gadgets in their order, each followed by the linear operations that need
/// no later one.
std::vector<ValueId> linearWorkFirst(const Function &F, const Block &B) {
  std::vector<ValueId> Order;
  DenseMap<ValueId, unsigned> Stage;
  unsigned Gadgets = 0;
  for (ValueId V : B.Insts) {
    if (!gadgetFor(F, V) && !isSharewise(F, V))
      continue;
    unsigned After = 0;
    for (ValueId Arg : secretArgs(F, V))
      After = std::max(After, Stage.lookup(Arg));
    const bool IsLinear = isSharewise(F, V) || F[V].Code == Op::Recycle;
    Stage[V] = IsLinear ? After : ++Gadgets;
    Order.push_back(V);
  }
  stable_sort(Order, [&](ValueId X, ValueId Y) {
    return Stage.lookup(X) < Stage.lookup(Y);
  });
  return Order;
}

/// One run through a block.
class MaskWalk {
public:
  MaskWalk(const Function &F, const BitVector &Escaping,
           ArrayRef<ValueId> Fresh)
      : F(F), Escaping(Escaping), Live(Fresh.begin(), Fresh.end()) {
    for (ValueId Param : Fresh)
      Masks.defineFresh(Param);
  }

  std::optional<Note> run(ArrayRef<ValueId> Order) {
    for (ValueId V : Order)
      for (ValueId Arg : F[V].Args)
        ++ReadsLeft[Arg];
    for (ValueId V : Order) {
      if (F[V].Code == Op::Toffoli)
        if (const char *Flaw = checkGate(F[V]))
          return Note{F[V].Loc, Flaw};
      define(V);
    }
    forgetTheDead();
    return std::nullopt;
  }

  /// Whether argument Index of an edge is uniform, given all the others.
  bool isFreshOn(const Edge &E, size_t Index) const {
    MaskSpace::Span Others(Masks);
    for (auto [Each, Arg] : enumerate(E.Args))
      if (Each != Index)
        Others.add(Arg);
    return Others.addUniform(E.Args[Index]);
  }

private:
  bool isNeeded(ValueId V) const { return ReadsLeft.lookup(V) || Escaping[V]; }

  void forgetTheDead() {
    Live.remove_if([&](ValueId V) { return !isNeeded(V); });
    Masks.rebase(std::exchange(OutOfSight, {}), Live.getArrayRef());
  }

  const char *checkGate(const Inst &Gate) {
    forgetTheDead();
    MaskSpace::Span Factors(Masks), Later(Masks);
    if (!Factors.addUniform(Gate.Args[0]) || !Factors.addUniform(Gate.Args[1]))
      return "the factors of this Toffoli gate lack independent masks";
    const ValueId Pad = Gate.Args[2];
    const bool Dies = ReadsLeft.lookup(Pad) == 1 && !Escaping[Pad];
    for (ValueId V : Live)
      if (V != Pad || !Dies)
        Later.add(V);
    if (!Later.addUniform(Pad))
      return "the mask that this Toffoli gate uses up is no one-time pad";
    return nullptr;
  }

  void define(ValueId V) {
    const SmallVector<ValueId, 3> Operands = secretArgs(F, V);
    for (ValueId Arg : Operands)
      --ReadsLeft[Arg];
    if (gadgetFor(F, V) && F[V].Code != Op::Recycle)
      Masks.defineFresh(V);
    else if (none_of(Operands, [&](ValueId Arg) { return Live.count(Arg); }))
      return;
    else if (!Masks.defineLinear(F, V, Operands))
      append_range(OutOfSight, Operands);
    if (F[V].isSecret())
      Live.insert(V);
  }

  const Function &F;
  const BitVector &Escaping;
  MaskSpace Masks;
  SetVector<ValueId> Live;
  /// What went into memory or through an unknown function.
  std::vector<ValueId> OutOfSight;
  DenseMap<ValueId, unsigned> ReadsLeft;
};

/// The positions of the parameters that each edge from another block gives a
/// refresh of their own.
std::vector<size_t> refreshedParams(const Function &F, BlockId Id,
                                    ArrayRef<unsigned> Uses) {
  std::vector<size_t> Fresh;
  for (auto [Index, Param] : enumerate(F.Blocks[Id].Params))
    if (F[Param].isSecret())
      Fresh.push_back(Index);
  for (const Block &From : F.Blocks)
    for (const Edge &E : From.Edges)
      if (E.To == Id && &From != &F.Blocks[Id])
        erase_if(Fresh, [&](size_t Index) {
          const ValueId Arg = E.Args[Index];
          return F[Arg].Code != Op::Refresh || Uses[Arg] != 1 ||
                 !is_contained(From.Insts, Arg);
        });
  return Fresh;
}

std::optional<Note> checkBlock(const Function &F, BlockId Id,
                               const BitVector &Escaping,
                               std::vector<size_t> Fresh) {
  const Block &B = F.Blocks[Id];
  const std::vector<ValueId> Order = linearWorkFirst(F, B);
  for (;;) {
    const auto Params =
        to_vector(map_range(Fresh, [&](size_t I) { return B.Params[I]; }));
    MaskWalk Walk(F, Escaping, Params);
    // To assume less would not mend a gate.
    if (std::optional<Note> Flaw = Walk.run(Order))
      return Flaw;
    for (const Edge &E : B.Edges)
      if (E.To == Id)
        erase_if(Fresh, [&](size_t I) { return !Walk.isFreshOn(E, I); });
    if (Fresh.size() == Params.size())
      return std::nullopt;
  }
}

} // namespace

std::optional<Note> checkPads(const Function &F) {
  const BitVector Escaping = escapingValues(F);
  const std::vector<ValueId> Readers = soleReaders(F);
  const std::vector<unsigned> Uses = countUses(F);
  for (auto [Id, B] : enumerate(F.Blocks)) {
    bool HasGates = false;
    for (ValueId V : B.Insts) {
      HasGates |= F[V].Code == Op::Toffoli;
      // Anywhere else it could take the mask off its own source.
      if (F[V].Code == Op::Recycle &&
          (Readers[V] == NoValue || F[Readers[V]].Code != Op::Toffoli ||
           F[Readers[V]].Args[2] != V))
        return Note{F[V].Loc, "a recycled mask must be the pad of one gate"};
    }
    if (HasGates)
      if (std::optional<Note> Flaw =
              checkBlock(F, Id, Escaping, refreshedParams(F, Id, Uses)))
        return Flaw;
  }
  return std::nullopt;
}

} // namespace maskpass

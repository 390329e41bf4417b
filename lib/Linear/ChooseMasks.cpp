//===- ChooseMasks.cpp - The pass choose-masks ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each block is tried a few times, with seeded choices of the masks that
/// it uses again, and the cheapest attempt stays. A loop's state gets fresh
/// masks on the way in, and keeps their rank in each pass:
///
///     jump b1($a, $b, $c)           $1 = draw;  $a1 = xor $a, $1
///                                   ...
///                                   jump b1($a1, $b1, $c1)
///   b1($x, $y, $z):        -->    b1($x, $y, $z):
///     $p = and $y, $z               $4 = draw;  $t = xor $x, $4
///     $w = xor $x, $p               $w = gate $y, $z, $t
///     branch b1($y, $z, $w) ...     branch b1($y, $z, $w) ...

#include "BlockSearch.h"
#include "Rounds.h"

#include "maskpass/Schemes/GadgetUses.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#include <numeric>

#define DEBUG_TYPE "choose-masks"

STATISTIC(NumGates, "Gates");
STATISTIC(NumRemasks, "Remasks");
STATISTIC(NumDraws, "Random words that may be used again");

using namespace llvm;

namespace maskpass::linear {

Rewrite::Rewrite(Function &F, bool IsEntry, ArrayRef<ValueId> DeclaredPlain)
    : F(F), Of(F, IsEntry, DeclaredPlain), Copies(F.Values.size()),
      Home(F.Values.size()), Uses(countUses(F)), StartsRound(roundStarts(F)),
      Readers(F.Values.size()) {
  std::iota(Copies.begin(), Copies.end(), 0);
  for (auto [Id, B] : enumerate(F.Blocks))
    for (ValueId V : concat<const ValueId>(B.Params, B.Insts)) {
      Home[V] = Id;
      for (ValueId Arg : F[V].Args)
        if (F[Arg].isSecret() && Home[Arg] == Id)
          Readers[Arg].push_back(V);
    }
}

/// The parameters of the joins at which too many masks are live.
static std::vector<ValueId> paramsToRefresh(const Function &F) {
  const Sharings Of(F, false);
  std::vector<ValueId> Params;
  for (auto [Id, B] : enumerate(F.Blocks))
    if (Of.jointWords(Id) > MaxJointWords)
      append_range(Params, B.Params);
  return Params;
}

/// Fewer for long blocks, so that time stays close to linear.
static unsigned attemptsAt(const Function &F, const Block &B, double Runs) {
  constexpr size_t Budget = 3000, Most = 16;
  if (Runs <= 1 || none_of(B.Insts, [&](ValueId V) { return F.isProduct(V); }))
    return 1;
  return std::clamp<size_t>(Budget / B.Insts.size(), 1, Most);
}

static Tally rewriteBlock(Rewrite &R, BlockId Id, double Runs) {
  Function &F = R.F;
  const size_t Size = F.Values.size();
  const unsigned Attempts = attemptsAt(F, F.Blocks[Id], Runs);
  std::pair<unsigned, unsigned> Best = {~0u, 0};
  for (unsigned Attempt = 0; Attempts > 1 && Attempt < Attempts; ++Attempt) {
    BlockSearch Search(R, Id, Attempt);
    Search.run();
    Best = std::min(Best, {Search.Spent.Cycles, Attempt});
    F.Values.resize(Size);
  }
  BlockSearch Search(R, Id, Best.second);
  F.Blocks[Id] = Search.run();
  LLVM_DEBUG(dbgs() << F.Name << " b" << Id << ": " << Search.Spent.Gates
                    << " gates, " << Search.Spent.Remasks << " remasks and "
                    << Search.Spent.Draws << " words, in attempt "
                    << Best.second << "\n");
  return Search.Spent;
}

Error chooseMasks(Program &P) {
  if (Error E = checkGadgets(P))
    return E;
  if (!schemeOf(P.Options).hasLinearMasks())
    return Error::success();
  const std::vector<double> Calls = runsOfEachFunction(P);
  Tally All;
  for (auto [Index, F] : enumerate(P.Functions)) {
    removeDeadCode(F);
    Rewrite R(F, Index == 0, paramsToRefresh(F));
    for (BlockId Id = 0; Id < F.Blocks.size(); ++Id) {
      for (ValueId Param : F.Blocks[Id].Params)
        R.Of.enter(Param);
      const Tally Own = rewriteBlock(R, Id, Calls[Index] * F.Blocks[Id].Weight);
      All.Gates += Own.Gates;
      All.Remasks += Own.Remasks;
      All.Draws += Own.Draws;
    }
    removeDeadCode(F);
  }
  NumGates += All.Gates;
  NumRemasks += All.Remasks;
  NumDraws += All.Draws;
  P.Composed.emplace().Proof = Composition::RegisterProbing;
  P.Remarks.push_back(
      {0, (Twine(All.Gates) + " gates in the code take " + Twine(All.Remasks) +
           " remasks and " + Twine(All.Draws) + " random words")
              .str()});
  return Error::success();
}

} // namespace maskpass::linear

//===- Plan.cpp - Which blocks are unrolled over the shares ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Unrolled code is faster and larger. The blocks that run most often
/// are unrolled, for as long as a budget of code bytes lasts.

#include "Plan.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;

namespace maskpass {
namespace {

/// Beyond this the operands of one product overflow the registers.
constexpr unsigned MaxUnrolledShares = 4;

struct BlockCost {
  unsigned Function;
  BlockId Block;
  /// Runs per call of the entry, and estimated bytes of Thumb-2 code.
  double Runs;
  uint64_t Rolled, Unrolled;
};

/// A loop over the shares can tell neither their ages nor their rotations.
bool isAllUnrolled(const Program &P, const Function &F) {
  return P.Options.RotateShares ||
         any_of(F.Values, [](const Inst &I) { return I.When.has_value(); });
}

FusionOptions fusionOptions(const Program &P, bool Unrolled) {
  FusionOptions Options;
  Options.InRegisters = Unrolled;
  Options.Fuse = P.Options.Fusion;
  // With many shares a loop costs little beside a gadget, and RAM is scarce.
  Options.Window = Unrolled ? 1 : P.shares() <= 16 ? 12 : 4;
  return Options;
}

std::vector<double> callsOfEachFunction(const Program &P) {
  std::vector<double> Calls(P.Functions.size());
  auto Visit = [&](auto &Self, unsigned Index, double Runs) -> void {
    Calls[Index] += Runs;
    std::map<unsigned, double> Callees;
    const Function &F = P.Functions[Index];
    for (const Block &B : F.Blocks)
      for (ValueId V : B.Insts)
        if (F[V].Code == Op::Call)
          Callees[F[V].Imm] += B.Weight;
    for (auto [Callee, Weight] : Callees)
      Self(Self, Callee, Runs * Weight);
  };
  Visit(Visit, 0, 1);
  return Calls;
}

void estimateSizes(const Program &P, const Function &F, const Schedule &Steps,
                   BlockCost &Cost) {
  constexpr unsigned InstBytes = 4, LoopInsts = 5, CallInsts = 4;
  const unsigned N = P.shares();
  const bool Polls = P.Options.Rng != RngKind::Fast;
  uint64_t Rolled = 0, Unrolled = 0;
  for (const Step &S : Steps) {
    if (S.What == Step::Public) {
      Rolled += S.Insts.size();
      Unrolled += S.Insts.size();
    } else if (S.What == Step::Region) {
      const size_t Insts =
          count_if(S.Insts, [&](ValueId V) { return !isFree(F, F[V]); });
      Rolled += LoopInsts + Insts + S.Reads.size() * 3 / 2;
      Unrolled += N * (Insts + S.Reads.size() / 2);
    } else {
      const Gadget G = describe(S.Call.Kind, N);
      Rolled += CallInsts;
      Unrolled += G.Wires.size() - N + (Polls ? 3 * G.Randoms : 0) +
                  (S.Call.Accumulate ? N : 0);
    }
  }
  Cost.Rolled = Rolled * InstBytes;
  Cost.Unrolled = Unrolled * InstBytes;
  if (P.Options.Leakage == Model::Transition)
    Cost.Unrolled += Cost.Unrolled / 4;
}

/// A small cipher stays within 16 KiB. A large one may grow in proportion, but
/// not towards the size of a chip's flash.
uint64_t budgetFor(const Program &P, uint64_t Rolled) {
  constexpr uint64_t KiB = 1024;
  if (P.Machine.ForSize)
    return Rolled;
  if (Rolled <= 6 * KiB || !P.Machine.Thumb2)
    return std::max(15 * KiB, Rolled);
  return std::clamp(4 * Rolled, Rolled, std::max(160 * KiB, Rolled));
}

/// The part of a block's gadgets for which the budget would still last.
struct Portion {
  unsigned Function;
  BlockId Block;
  double Share;
};

/// Returns what could be unrolled of the hottest block that did not fit, if
/// that is worth a split.
std::optional<Portion> chooseUnrolled(const Program &P,
                                      std::vector<FunctionPlan> &Plans) {
  constexpr uint64_t WorthSplitting = 3072;
  constexpr double Margin = 0.9;
  std::optional<Portion> Partly;
  const std::vector<double> Calls = callsOfEachFunction(P);
  std::vector<BlockCost> Costs;
  uint64_t Bytes = 0;
  for (auto [Index, F] : enumerate(P.Functions)) {
    for (auto [Id, B] : enumerate(F.Blocks)) {
      BlockCost Cost = {unsigned(Index), BlockId(Id), Calls[Index] * B.Weight,
                        0, 0};
      estimateSizes(P, F, Plans[Index].Blocks[Id].Steps, Cost);
      Bytes += Costs.emplace_back(Cost).Rolled;
    }
  }
  const uint64_t Budget = budgetFor(P, Bytes);
  stable_sort(Costs, [](const BlockCost &A, const BlockCost &B) {
    return std::pair(A.Unrolled <= A.Rolled, A.Runs) >
           std::pair(B.Unrolled <= B.Rolled, B.Runs);
  });
  for (const BlockCost &Cost : Costs) {
    const uint64_t Then = Bytes - Cost.Rolled + Cost.Unrolled;
    if (Then > Budget && P.shares() > 1) {
      if (!Partly && Budget > Bytes + WorthSplitting &&
          !isAllUnrolled(P, P.Functions[Cost.Function]))
        Partly = {Cost.Function, Cost.Block,
                  Margin * double(Budget - Bytes) / double(Then - Bytes)};
      continue;
    }
    Bytes = Then;
    Plans[Cost.Function].Blocks[Cost.Block].Unrolled = true;
  }
  return Partly;
}

void split(Function &F, BlockId Id, double Share) {
  for (Block &B : F.Blocks)
    for (Edge &E : B.Edges)
      E.To += E.To > Id;
  Block &First = F.Blocks[Id];
  auto IsGadget = [&](ValueId V) { return gadgetFor(F, V).has_value(); };
  auto End = First.Insts.begin();
  if (none_of(First.Insts, IsGadget))
    End += ptrdiff_t(Share * double(First.Insts.size()));
  for (size_t Left = Share * double(count_if(First.Insts, IsGadget)); Left;)
    Left -= IsGadget(*End++);

  Block Second = First;
  Second.Params.clear();
  Second.Insts.assign(End, First.Insts.end());
  First.Insts.erase(End, First.Insts.end());
  First.Ends = Block::Jump;
  First.Value = NoValue;
  First.Edges = {Edge{Id + 1, {}}};
  F.Blocks.insert(F.Blocks.begin() + Id + 1, std::move(Second));
}

} // namespace

void planProgram(Program &P, std::vector<FunctionPlan> &Plans) {
  auto ScheduleBlocks = [&](bool Unrolled) {
    for (auto [F, Plan] : zip_equal(P.Functions, Plans)) {
      const BitVector Escaping = escapingValues(F);
      for (auto [B, Chosen] : zip_equal(F.Blocks, Plan.Blocks))
        if (Chosen.Unrolled == Unrolled)
          Chosen.Steps = fuse(F, B, Escaping, fusionOptions(P, Unrolled));
    }
  };
  auto Choose = [&]() -> std::optional<Portion> {
    for (auto [F, Plan] : zip_equal(P.Functions, Plans))
      Plan.Blocks.assign(F.Blocks.size(), {{}, isAllUnrolled(P, F)});
    ScheduleBlocks(false);
    if (P.shares() > 1 && (P.shares() > MaxUnrolledShares || !P.Options.Fusion))
      return std::nullopt;
    return chooseUnrolled(P, Plans);
  };
  if (const std::optional<Portion> Part = Choose()) {
    split(P.Functions[Part->Function], Part->Block, Part->Share);
    Choose();
  }
  ScheduleBlocks(true);
}

} // namespace maskpass

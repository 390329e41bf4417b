//===- StaleOutputs.cpp - Finds outputs that are not fresh ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Gaussian elimination from the newest variable down, with the inputs
/// and operands taking pivots first. An output row that gets a pivot is fresh,
/// and one that reaches zero is stale. Most are settled within the last round.
/// With the inputs a and b, and p = a & b:
///
///   a ^ p    takes the pivot p, and is fresh
///   b ^ p    reduces to a ^ b, and by the inputs' pivots to zero: it is stale

#include "Linearize.h"

#include "maskpass/Probing/Checker.h"

#include <queue>

using namespace llvm;
using namespace maskpass;
using namespace maskpass::probing;

namespace {

class Elimination {
public:
  Elimination(std::vector<bool> &Stale, Budget &Work)
      : Stale(Stale), Work(Work), Sums(Work) {}

  void addKnown(const Matrix &M) {
    for (unsigned Row = 0; Row < M.size(); ++Row)
      if (!M[Row].empty())
        Waiting.push_back({leadOf(M[Row]), M[Row]});
  }

  void addOutput(Vector V, uint32_t Output) {
    ++Unsettled;
    Rows.push_back({VectorBuffer(V), Output + 1});
    file(Rows.size() - 1);
  }

  void run() {
    std::sort(Waiting.begin(), Waiting.end(), less_first());
    while (Unsettled && !Work.exhausted())
      step();
    for (; !Open.empty(); Open.pop())
      if (uint32_t Owner = Rows[std::get<2>(Open.top())].Owner)
        Stale[Owner - 1] = true;
  }

private:
  struct Row {
    VectorBuffer Value;
    /// 0 for what is known, else the output's number from 1.
    uint32_t Owner;
  };

  void file(uint32_t Index) {
    const Row &R = Rows[Index];
    if (!R.Value.empty())
      return Open.emplace(leadOf(R.Value), ~R.Owner, Index);
    if (R.Owner) {
      Stale[R.Owner - 1] = true;
      --Unsettled;
    }
  }

  /// Eliminates the highest variable.
  void step() {
    Variable Lead = std::get<0>(Open.top());
    if (!Waiting.empty())
      Lead = std::max(Lead, Waiting.back().first);
    for (; !Waiting.empty() && Waiting.back().first == Lead;
         Waiting.pop_back()) {
      Rows.push_back({VectorBuffer(Waiting.back().second), 0});
      file(Rows.size() - 1);
    }
    std::optional<Row> Pivot;
    while (!Open.empty() && std::get<0>(Open.top()) == Lead) {
      uint32_t Index = std::get<2>(Open.top());
      Open.pop();
      Work.Spent += 32;
      Row &R = Rows[Index];
      // What will be refreshed anyway must not make others stale.
      if (R.Owner && Stale[R.Owner - 1]) {
        --Unsettled;
      } else if (Pivot) {
        Sums.add(R.Value, Pivot->Value);
        file(Index);
      } else {
        Unsettled -= R.Owner != 0;
        Pivot = std::move(R);
      }
    }
  }

  std::vector<bool> &Stale;
  Budget &Work;
  Adder Sums;
  size_t Unsettled = 0;
  std::vector<std::pair<Variable, Vector>> Waiting;
  std::vector<Row> Rows;
  std::priority_queue<std::tuple<Variable, uint32_t, uint32_t>> Open;
};

/// Masks holds the outputs' blocks, then those of what is known.
void markStale(const Linearized &Masks, ArrayRef<uint64_t> OutputBits,
               std::vector<bool> &Stale, Budget &Work) {
  Elimination Rows(Stale, Work);
  for (const auto &Known : drop_begin(Masks.Blocks, OutputBits.size())) {
    if (Known->Wild)
      return Stale.assign(Stale.size(), true);
    Rows.addKnown(Known->Bits);
    Rows.addKnown(Known->Slack);
  }
  for (uint32_t I = 0; I < OutputBits.size(); ++I) {
    const Block &B = *Masks.Blocks[I];
    if (OutputBits[I] && (B.Slack.size() || B.Wild & OutputBits[I]))
      Stale[I] = true;
    forEachBit(OutputBits[I],
               [&](unsigned Bit) { Rows.addOutput(B.Bits[Bit], I); });
  }
  Rows.run();
}

} // namespace

std::vector<bool> maskpass::staleOutputs(const Circuit &C,
                                         ArrayRef<WireBits> Outputs,
                                         uint64_t MaxSteps) {
  std::vector<bool> Stale(Outputs.size());
  if (Outputs.empty())
    return Stale;
  std::vector<WireId> Wires;
  std::vector<uint64_t> Apart;
  for (WireBits Output : Outputs) {
    Wires.push_back(Output.Wire);
    Apart.push_back(Output.Bits);
  }
  for (WireId W = 0; W < C.size(); ++W) {
    if (C[W].What == Gate::Input)
      Wires.push_back(W);
    else if (C[W].What == Gate::Product)
      Wires.insert(Wires.end(), {C[W].A, C[W].B});
  }

  Budget Work{MaxSteps};
  for (Lanes View : splitLanes(C, Wires, Apart)) {
    std::optional<Linearized> Masks = linearize(C, Wires, View, Work);
    if (!Masks)
      return std::vector<bool>(Outputs.size(), true);
    std::vector<uint64_t> Bits;
    for (WireBits Output : Outputs)
      Bits.push_back(View.isWhole() ? Output.Bits & C.allOnes()
                                    : (Output.Bits & View.Positions) != 0);
    markStale(*Masks, Bits, Stale, Work);
  }
  return Stale;
}

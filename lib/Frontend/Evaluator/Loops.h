//===- Loops.h - Unrolls a loop, or keeps it ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_LOOPS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_LOOPS_H

#include "Evaluator/ControlFlow.h"
#include "Evaluator/Foresight.h"

namespace maskpass {

class Loops : EvaluatorPart {
public:
  Loops(const EvaluatorPart &Base, Forks &Branches, Instructions &Steps,
        ControlFlow &Flow, Tally &Totals)
      : EvaluatorPart(Base), Branches(Branches), Flow(Flow), Totals(Totals),
        Seer(Base, Branches, Steps) {}

  /// Gives the paths that leave L.
  Waiting runLoop(const llvm::Loop &L, Arrival Path);

  /// A point to which evaluation can be taken back.
  struct Snapshot {
    Memory::Checkpoint Mark;
    size_t Calls, Irregularities;
    double Repeated;
  };
  Snapshot snapshot() const;
  void restore(const Snapshot &To);

private:
  /// What is known of a loop on one call path.
  struct Verdict {
    /// Set if it is too large to unroll.
    std::optional<double> BytesPerPass;
    unsigned Copies = 1;
    /// If it holds a deep nest of loops: what its head came to last time.
    std::optional<Merge::Lesson> Settled;
  };
  /// A loop that stays, with its body written Copies times.
  struct Rolled {
    Merge Head;
    unsigned Copies = 1;
    std::optional<size_t> Trips = std::nullopt;
    /// By the index of a word of the phis: its value whenever the head is
    /// reached.
    std::map<size_t, std::vector<uint32_t>> Counters = {};
  };

  std::optional<Arrival> runPass(const llvm::Loop &L, Arrival Start,
                                 Waiting &Exits);
  Waiting roll(const llvm::Loop &L, const Arrival &Start, unsigned Copies);
  Waiting settle(const llvm::Loop &L, const Arrival &Start, Rolled &Kept);
  std::optional<Arrival> runCopies(const llvm::Loop &L, Rolled &Kept,
                                   Waiting &Exits);

  // Unrolling.cpp.
  std::optional<Waiting> unroll(const llvm::Loop &L, Arrival Start,
                                std::optional<size_t> Trips);
  unsigned chooseCopies(const Snapshot &Before, size_t Trips,
                        double BytesPerPass);

  Forks &Branches;
  ControlFlow &Flow;
  Tally &Totals;
  Foresight Seer;
  /// The deepest nest of kept loops that the current loop has in it so far.
  unsigned Nested = 0;
  std::map<std::pair<unsigned, const llvm::Loop *>, Verdict> Verdicts;
};

} // namespace maskpass

#endif

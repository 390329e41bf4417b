//===- EntryPlanner.h - Evaluates an entry until a plan works -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_ENTRYPLANNER_H
#define MASKPASS_LIB_FRONTEND_ENTRYPLANNER_H

#include "Attempt.h"

namespace maskpass {

/// One function of an entry's program.
struct WrittenFunction {
  /// Null for the entry's own.
  const llvm::Function *Callee;
  /// The same in all the entries that have this very function.
  std::vector<uint64_t> Identity;
  Tally Totals;
};

using HelperPlans = std::vector<std::pair<const llvm::Function *, HelperPlan>>;

/// Holds the last plan that worked, and its program. A copy is cheap.
class EntryPlanner {
public:
  EntryPlanner(ModuleFacts &Facts, const Entry &Source,
               AccessObserver *Observer = nullptr)
      : Facts(&Facts), Source(&Source), Observer(Observer) {}

  /// Evaluates the entry with every helper inlined, which decides whether it is
  /// refused. Refused then has the locations of the error.
  llvm::Error start(Translation &Refused);
  /// Keeps these helpers as functions too. Nothing changes if that fails.
  bool outline(const HelperPlans &More);
  /// Whether a shape has been raised since the entry was evaluated.
  bool isOutdated() const;
  /// Evaluates it again. If that fails, it keeps the functions that it has.
  void update();

  const Entry &source() const { return *Source; }
  const Plan &plan() const { return Now->Strategy; }
  llvm::ArrayRef<WrittenFunction> functions() const { return Now->Functions; }
  Translation translation() const;

private:
  struct Outcome {
    Plan Strategy;
    Translation Out;
    std::vector<WrittenFunction> Functions;
  };
  /// What the first evaluation found out about the source.
  struct Findings {
    std::vector<Parameter> Parameters;
    std::vector<Note> Warnings;
    std::vector<Translation::Place> Places;
    std::vector<Location> Locations;
  };

  ModuleFacts *Facts;
  const Entry *Source;
  AccessObserver *Observer;
  std::shared_ptr<const Outcome> Now;
  std::shared_ptr<const Findings> Inlined;
  unsigned RaisesSeen = 0;
};

} // namespace maskpass

#endif

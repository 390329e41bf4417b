//===- Placement.h - Finds the cheapest refreshes -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Two things can be bought. A value can get one refreshed copy, which
/// any of its uses may read. A product can be isolated, by a refresh of its own
/// or by a PINI gadget. Each attack yields a clause that every secure choice
/// satisfies, so the first cheapest choice that checks as secure is minimal.
/// For p = x & ~x and q = x & x:
///
///   buy nothing        p leaks     isolate p, or let one side read a copy of x
///   isolate p          q leaks     isolate q, or let one side read that copy
///   copy x for both    secure      and one refresh is cheaper than two
#ifndef MASKPASS_PROBING_PLACEMENT_H
#define MASKPASS_PROBING_PLACEMENT_H

#include "maskpass/Probing/Checker.h"

namespace maskpass {

/// Which choices are made together, as the runs of one instruction must be.
struct Choices {
  static constexpr uint32_t None = ~0u;

  /// By useOf(). A use with None always reads the original.
  std::vector<uint32_t> SiteOfUse;
  /// By site. All the sites of one wire have the same value.
  std::vector<uint32_t> ValueOfSite;
  /// By gate; every ISW product has one.
  std::vector<uint32_t> ProductOfGate;
  /// By value and by product; all positive.
  std::vector<uint64_t> CopyCost, IsolationCost;

  /// Nothing is tied, and each refresh costs 1. Constants stay constants.
  static Choices separate(const Circuit &C);
};

struct PlacementOptions {
  ProbeModel Model = ProbeModel::Register;
  /// For one check, and for all of them.
  uint64_t CheckSteps = CheckOptions().MaxSteps, TotalSteps = 3 * CheckSteps;
  /// When the solver is out of steps, the attacks that remain are removed
  /// greedily.
  uint64_t SolverSteps = 100'000'000;
  /// Folder of the cache; empty for none.
  std::string CacheDir;
};

struct Placement {
  /// Secure, or Unknown for the Reason given.
  Verdict Outcome = Verdict::Unknown;
  std::string Reason;
  /// By site and by product.
  std::vector<bool> ReadsCopy, Isolated;
  /// Whether it was proved that no choice costs less.
  bool Minimal = false;

  bool changesNothing() const;
  /// An isolated product gets its own copy of Gate::A.
  std::vector<Reading> readings(const Circuit &C, const Choices &Tied) const;
};

/// The result is Secure only after a check of the whole refreshed circuit.
Placement place(const Circuit &C, const Choices &Tied,
                const PlacementOptions &Options = {});

/// check(), but a Secure verdict is kept in the folder, unless that is empty.
CheckResult checkCached(const Circuit &C, const CheckOptions &Options,
                        const std::string &CacheDir);

} // namespace maskpass

#endif

//===- Optimizer.h - The cheapest choice that remedies the known attacks --===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Core-guided MaxSAT (OLL: Morgado, Dodaro, Marques-Silva, CP 2014). The
/// solver is asked to buy nothing. Each set of purchases of which it proves one
/// necessary is paid for, and replaced by the wish to make no second one.
/// For the clauses a | b, b | c and a | c, with each purchase at cost 1:
///
///   wish for none of a, b, c          a or b is necessary: pay 1
///   wish for no c, one of a and b     that fails too: pay 1
///   wish for at most one to fail      a and b do, at the cost of 2
#ifndef MASKPASS_LIB_PROBING_OPTIMIZER_H
#define MASKPASS_LIB_PROBING_OPTIMIZER_H

#include "Remedies.h"

#include "maskpass/Solver/Solver.h"

#include "llvm/ADT/MapVector.h"

namespace maskpass::probing {

class Optimizer {
public:
  Optimizer(const Choices &Tied, uint64_t Steps) : Tied(Tied), Z(Steps) {}

  void require(llvm::ArrayRef<Remedies> Clauses);
  /// False, leaving Result alone, if the solver runs out of steps.
  bool solve(Placement &Result);

private:
  /// Something that costs Weight if it is true.
  struct Penalty {
    Formula Paid, Avoided;
    uint64_t Weight = 0;
    /// If not empty, it stands for more than Allowed of these.
    std::vector<Formula> Counted;
    unsigned Allowed = 0;
    /// The penalty for one more, once it exists.
    std::optional<size_t> Next;
  };

  size_t addPenalty(uint64_t Weight, std::vector<Formula> Counted = {},
                    unsigned Allowed = 0);
  size_t purchase(llvm::MapVector<uint32_t, size_t> &Known, uint32_t Item,
                  llvm::ArrayRef<uint64_t> Costs);
  Formula readsCopy(uint32_t Site);
  std::vector<size_t> require(const Remedies &Clause);
  void pay(llvm::ArrayRef<size_t> Core);

  const Choices &Tied;
  Solver Z;
  std::vector<Penalty> Penalties;
  llvm::DenseMap<uint32_t, size_t> PenaltyAvoidedBy;
  llvm::MapVector<uint32_t, size_t> Copies, Isolations;
  llvm::MapVector<uint32_t, Formula> Sites;
};

} // namespace maskpass::probing

#endif

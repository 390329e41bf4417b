//===- Solver.h - Boolean satisfiability, through Z3 ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The project's one door to Z3. The seed is fixed and the limit counts
/// Z3's own steps, not time, so the same calls always give the same answers.
#ifndef MASKPASS_SOLVER_SOLVER_H
#define MASKPASS_SOLVER_SOLVER_H

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace maskpass {

/// Belongs to the solver that made it, and survives pop().
struct Formula {
  uint32_t Id = 0;

  bool operator==(Formula O) const { return Id == O.Id; }
  bool operator!=(Formula O) const { return Id != O.Id; }
};

/// Unknown, from the limit or an error inside Z3, proves nothing.
enum class Answer : uint8_t { Sat, Unsat, Unknown };

class Solver {
public:
  /// Limit is shared by all the calls of check(). Z3 takes some millions of
  /// steps a second. Making a solver costs a few milliseconds.
  explicit Solver(uint64_t Limit);
  ~Solver();
  Solver(const Solver &) = delete;
  Solver &operator=(const Solver &) = delete;

  static Formula constant(bool Value) { return {Value}; }
  Formula variable();

  // Constants are folded, and equal formulas get equal handles.
  Formula negate(Formula A);
  Formula allOf(llvm::ArrayRef<Formula> Terms);
  Formula anyOf(llvm::ArrayRef<Formula> Terms);
  Formula parity(llvm::ArrayRef<Formula> Terms);
  Formula both(Formula A, Formula B) { return allOf({A, B}); }
  Formula either(Formula A, Formula B) { return anyOf({A, B}); }
  Formula differ(Formula A, Formula B);
  Formula same(Formula A, Formula B) { return negate(differ(A, B)); }
  Formula implies(Formula A, Formula B) { return either(negate(A), B); }

  Formula atMost(llvm::ArrayRef<Formula> Terms, unsigned Count);
  Formula atLeast(llvm::ArrayRef<Formula> Terms, unsigned Count);

  void require(Formula A);
  /// pop() drops what was required since the matching push().
  void push();
  void pop();

  /// Assumptions hold for this call only. Each is a variable or its negation.
  Answer check(llvm::ArrayRef<Formula> Assumptions = {});
  /// After Sat: A in the solution. A variable that is left open is false.
  bool value(Formula A);
  /// After Unsat: assumptions that cannot hold together.
  std::vector<Formula> conflict();

private:
  struct State;
  std::unique_ptr<State> Z;
};

} // namespace maskpass

#endif

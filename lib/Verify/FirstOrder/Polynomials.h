//===- Polynomials.h - Bits as polynomials in masks and secrets -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A mask variable is uniform and independent of all the others. A secret
/// variable may have any value. So may a public one, which is no secret.
#ifndef MASKPASS_LIB_VERIFY_FIRSTORDER_POLYNOMIALS_H
#define MASKPASS_LIB_VERIFY_FIRSTORDER_POLYNOMIALS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace maskpass::verify {

/// A product of variables. 0 is the empty product, and a variable is its own.
using Term = uint32_t;
/// A sum over GF(2), in ascending order.
using Poly = llvm::SmallVector<Term, 4>;

Poly operator^(const Poly &A, const Poly &B);

enum class Variable : uint8_t {
  Mask = 1,
  /// A bit of an input.
  Secret = 2,
  /// Some function of those, which is taken to have any value.
  DerivedSecret = 2 | 4,
  Public = 8,
};

class Polynomials {
public:
  explicit Polynomials(uint64_t MaxSteps) : Terms(1), MaxSteps(MaxSteps) {}

  Term add(Variable Kind);
  Poly multiply(const Poly &A, const Poly &B);
  /// The variables of T, in descending order.
  llvm::SmallVector<Term, 4> factors(Term T) const;

  bool isVariable(Term T) const { return T != 0 && Terms[T].Rest == 0; }
  bool hasMask(Term T) const { return (Terms[T].Kinds & 1) != 0; }
  bool hasSecret(Term T) const { return (Terms[T].Kinds & 2) != 0; }
  bool hasDerivedSecret(Term T) const { return (Terms[T].Kinds & 4) != 0; }
  /// Whether a mask stands in a product.
  bool isCurved(const Poly &P) const;

  /// Groups the rows that are linked through their masks.
  std::vector<llvm::SmallVector<Poly *, 4>>
  components(llvm::ArrayRef<Poly *> Rows);

  /// A measure of the time taken so far.
  uint64_t Steps = 0;
  /// From then on products are wrong, and no dependence is decided.
  bool isSpent() const { return Steps > MaxSteps; }

private:
  struct Entry {
    /// The highest variable, and the product of the others.
    Term Last = 0, Rest = 0;
    /// For components(): the first row that has this variable, if Pass is now.
    uint32_t Row = 0, Pass = 0;
    uint8_t Kinds = 0;
  };
  Term product(Term A, Term B);

  std::vector<Entry> Terms;
  llvm::DenseMap<std::pair<Term, Term>, Term> Products;
  uint32_t Passes = 0;
  const uint64_t MaxSteps;
};

/// Rewrites Rows in new variables, without changing their joint distribution:
/// each row that a mask makes uniform becomes a mask itself. No polynomial
/// outside Rows may use their masks afterwards.
void changeBasis(Polynomials &Ring, llvm::ArrayRef<Poly *> Rows);

enum class Dependence : uint8_t {
  /// The rows are jointly uniform.
  Uniform,
  None,
  Unknown,
  /// For some public values, their distribution depends on the inputs' secrets.
  Proved,
};

Dependence dependenceOnSecrets(Polynomials &Ring, std::vector<Poly> Rows);

} // namespace maskpass::verify

#endif

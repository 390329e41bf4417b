//===- Facts.h - What a path knows of its public words --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A path keeps the range of each sum that it has tested. To forget a
/// fact is always sound: more branches then go both ways.
///
/// It also keeps a sample, which is a likely value for each symbol. That tells
/// which array an index belongs to, and decides no branch.
#ifndef MASKPASS_LIB_VERIFY_PATHS_FACTS_H
#define MASKPASS_LIB_VERIFY_PATHS_FACTS_H

#include "Numbers.h"

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/InstrTypes.h"

namespace maskpass::verify {

struct Condition {
  llvm::CmpInst::Predicate Holds = llvm::CmpInst::ICMP_NE;
  Number A, B;

  static Condition nonZero(Number A) { return {llvm::CmpInst::ICMP_NE, A, {}}; }
  Condition inverse() const {
    return {llvm::CmpInst::getInversePredicate(Holds), A, B};
  }
};

class Facts {
public:
  using Fact = std::pair<TermsId, llvm::ConstantRange>;

  explicit Facts(Numbers &Table) : Table(&Table) {}

  llvm::ConstantRange rangeOf(Number A) const { return rangeOf(A, MaxDepth); }
  /// A constant, if A can have only one value.
  Number settled(Number A) const;
  uint32_t sampleOf(Number A) const { return sampleOf(A, MaxDepth); }

  std::optional<bool> decide(Condition Test) const;
  /// Afterwards decide() gives true.
  void assume(Condition Test);
  void restrict(Number A, const llvm::ConstantRange &To);

  /// Keeps what holds on both paths. With Widen, a fact that would change is
  /// dropped. True if any changed.
  bool join(const Facts &Other, bool Widen);

private:
  static constexpr unsigned MaxDepth = 4, MaxFacts = 48;

  llvm::ConstantRange rangeOf(Number A, unsigned Depth) const;
  llvm::ConstantRange rangeOfSymbol(SymbolId Id, unsigned Depth) const;
  const llvm::ConstantRange *find(TermsId Terms) const;
  uint32_t sampleOf(Number A, unsigned Depth) const;
  uint32_t sampleOfSymbol(SymbolId Id, unsigned Depth) const;
  void moveSample(Number A, const llvm::ConstantRange &Into);
  Condition unwrapped(Condition Test) const;
  std::pair<Number, bool> outcomeOf(Condition Test) const;

  Numbers *Table;
  /// The latest last.
  std::vector<Fact> Known;
  std::vector<std::pair<SymbolId, uint32_t>> Samples;
};

} // namespace maskpass::verify

#endif

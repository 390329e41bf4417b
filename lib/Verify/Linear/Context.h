//===- Context.h - The words that outlive a segment -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_LINEAR_CONTEXT_H
#define MASKPASS_LIB_VERIFY_LINEAR_CONTEXT_H

#include "../Prover.h"
#include "Sums.h"

namespace maskpass::verify::ranks {

/// What the details of meanings stand for on one path. A word without masks
/// needs none: Meaning::Share says that it has variables of that share only.
struct Context {
  /// The details of a word that is Blur::OfMasks, and of one that has only
  /// harmless variables. Those of Words follow.
  static constexpr uint32_t OfMasks = 1, Harmless = 2, FirstWord = 3;

  /// Share 1 may take on secrets, as in ISW's product. They are then absorbed,
  /// after which a function of the old masks is no longer Blur::OfMasks.
  bool Symmetric = false;
  /// Shares give up their masks at the end of each segment.
  bool Forgets = false;
  std::vector<Word> Words;
  /// How many columns their masks take up.
  unsigned Columns = 0;
  /// How often a join has had to weaken it at one place.
  unsigned Weakened = 0;

  /// Null if M has no word of its own.
  const Word *find(Meaning M) const;
  /// A word with that meaning, of which only the bits Which are there.
  Sum recall(Meaning M, uint32_t Which, Variables &New) const;
  /// A meaning that holds of S.
  Meaning remember(const Sum &S);
  /// One that needs no word of its own, for a function of variables of those
  /// Shares, and of masks unless it is Plain.
  static Meaning summarize(unsigned Shares, bool Plain);
};

/// Whether it applies to its operands a function that is not known.
bool isUnknownFunction(const Trace &Graph, const Node &N);

/// What is likely to become of a word after a join. No proof rests on it.
enum class Fate : uint8_t {
  /// It is only overwritten by public words.
  Dead,
  /// It meets other words, so it should at least stay a share or a mask.
  Met,
  /// Its masks must be kept, as far as both paths allow.
  Used,
};

/// Replaces each Kept, and returns their context. It holds on both paths. Any
/// two joins that lose the same give equal results.
Context joinContexts(llvm::MutableArrayRef<JoinedWord> Words,
                     llvm::ArrayRef<Fate> Fates, Context Kept, Context Arriving,
                     Variables &New);

bool operator==(const Context &A, const Context &B);

} // namespace maskpass::verify::ranks

#endif

//===- Survey.h - Learns which words are dead where paths join ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A run of its own, in which the detail of a word only says at which
/// join it was seen last. No proof rests on what it finds.
///
///   loop:            r2 gets detail 1, and r3 detail 2
///     mov r3, r2     r3 is overwritten: 2 is Met
///     eor r2, r4     1 is Used
#ifndef MASKPASS_LIB_VERIFY_LINEAR_SURVEY_H
#define MASKPASS_LIB_VERIFY_LINEAR_SURVEY_H

#include "Context.h"

#include "llvm/ADT/SetVector.h"

namespace maskpass::verify::ranks {

class Survey {
public:
  /// As those of a Prover.
  std::vector<Meaning> close(const Trace &Segment, llvm::ArrayRef<NodeId> Live);
  bool join(uint64_t Point, llvm::MutableArrayRef<JoinedWord> Words);

  /// Fate::Used for a word that the survey has not seen.
  Fate fateOf(uint64_t Point, uint64_t Location) const;

private:
  /// One location at one join.
  struct Passage {
    Fate Ahead = Fate::Dead;
    /// The passages through which its words came before.
    llvm::SmallSetVector<uint32_t, 2> Earlier;
  };

  void note(uint32_t Number, Fate Ahead);

  /// Number 0 is none.
  std::vector<Passage> Passages{1};
  std::map<std::pair<uint64_t, uint64_t>, uint32_t> Numbers;
};

} // namespace maskpass::verify::ranks

#endif

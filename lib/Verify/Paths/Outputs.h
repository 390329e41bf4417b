//===- Outputs.h - What a path has stored to its secrets ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Outputs are judged at each join and at the return, by the stores since
/// the last of those. A word that is not fresh then is no flaw yet: a later
/// store at a known offset may replace it.
#ifndef MASKPASS_LIB_VERIFY_PATHS_OUTPUTS_H
#define MASKPASS_LIB_VERIFY_PATHS_OUTPUTS_H

#include "Search.h"

namespace maskpass::verify {

class Outputs {
public:
  Outputs(Search &Run, Path &P) : Run(Run), P(P) {}

  /// Moves the pending stores to Trace::Outputs.
  void collect();
  /// Takes the prover's answer for each of them. It has none for a whole path.
  void judge(const std::vector<bool> &Stale);
  void reportStale();

private:
  struct Collected {
    PendingOutput Of;
    int32_t Offset;
    StaleWord Word;
    /// The bytes that a store at an unknown offset may have replaced since.
    uint8_t Overtaken = 0;
  };

  void collectWord(ObjectId Noted, const PendingOutput &Of, int32_t Offset);
  Value byteOf(ObjectId Noted, const PendingOutput &Of, unsigned Share,
               int32_t Offset);
  void checkPointer(ObjectId Noted, const PendingOutput &Of, int32_t Offset,
                    SiteId Site);
  void mark(const Collected &Out, bool IsStale);

  Search &Run;
  Path &P;
  /// By Trace::Outputs.
  std::vector<Collected> Words;
};

} // namespace maskpass::verify

#endif

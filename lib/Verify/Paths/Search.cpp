//===- Search.cpp - One run over all the paths ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Search.h"

using namespace llvm;

namespace maskpass::verify {

void Search::report(Finding New) {
  constexpr size_t MaxFindings = 4096;
  if (New.Severity == Status::Flawed && New.Kind == Problem::Residue &&
      Entry.Asked.HandWritten) {
    constexpr StringLiteral Excuse = "the caller cleans up: ";
    if (none_of(Assumptions,
                [&](StringRef A) { return A.starts_with(Excuse); }))
      Assumptions.insert(Excuse.str() + New.Message);
    return;
  }
  if (Findings.size() == MaxFindings)
    Interrupted = std::max(Interrupted, Over);
  if (Findings.size() < MaxFindings || New.Severity == Status::Flawed)
    Findings.push_back(std::move(New));
}

bool Search::keepApart(JoinedPlace Where) {
  if (Where.Point == 0 ||
      !Entry.Apart[Where.Point].insert(Where.Location).second)
    return false;
  Interrupted = Lesson;
  return true;
}

} // namespace maskpass::verify

//===- Evaluator.cpp - The start and the end of a function ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"
#include "Joins.h"
#include "Memory/Coalesce.h"
#include "Memory/FrameLayout.h"
#include "Memory/Reroll.h"

using namespace llvm;

namespace maskpass {

void Evaluator::begin() {
  W.B.Current = W.B.addBlock();
  Mem.Objects.FrameStride = W.B.addParam(0, SharingDomain::Public);
  // Merges know only the objects that were there before the paths parted.
  Mem.Typed.addTargets();
  for (const auto &[Global, Mark] : W.Try.Facts.Found.Globals)
    Mem.Cache.contents(Mem.Objects.objectOf(*Global));
}

void Evaluator::finish(unsigned Index, ValueId Result, bool Returns) {
  if (W.Try.stopped())
    return;
  if (Returns) {
    Mem.Cache.flushResults();
    W.F.Blocks[W.B.Current].Ends = Block::Return;
    W.F.Blocks[W.B.Current].Value = Result;
  }
  if (W.Try.stopped())
    return;
  Totals.CodeBytes = W.costSince(0).CodeBytes;
  removeDeadCode(W.F);
  tabulate(W.B, W.Counted);
  mergeJoins(W.F);
  layOutFrame(W, Mem.Objects);
  coalesceAccesses(W.P, W.F);
  rerollAccesses(W.P, W.F);
  W.P.Functions[Index] = std::move(W.F);
}

} // namespace maskpass

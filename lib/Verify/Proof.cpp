//===- Proof.cpp - Judges one run -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Proof.h"

#include "Structure/Reports.h"

#include "maskpass/Schemes/Scheme.h"

using namespace llvm;

namespace maskpass::verify {

Proof prove(Trace &Graph, bool Complete) {
  if (Graph.shares() == 2 && Graph.Asked.HandWritten)
    return proveByDistributions(Graph);
  if (!Complete)
    return {};
  const auto Gadgets = (schemeOf(Graph.Asked.Entry.Options).hasLinearMasks()
                            ? makeLinearProver
                            : makeGadgetProver)(Graph.Asked, Graph.Moves);
  const Closed Run = Gadgets->close(Graph, {}, Ending::WholeReturn);
  Proof Result = Gadgets->finish();
  append_range(Result.Findings, Run.Findings);
  // Only if no product became a gate is there a structure to find.
  if (schemeOf(Graph.Asked.Entry.Options).reusesMasks() &&
      !Result.Findings.empty())
    return proveByDistributions(Graph);
  return Result;
}

} // namespace maskpass::verify

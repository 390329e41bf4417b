//===- Lowering.h - Shares a legal program with the gadgets it has --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_UNITTESTS_SHARING_LOWERING_H
#define MASKPASS_UNITTESTS_SHARING_LOWERING_H

#include "maskpass/Passes/Passes.h"

namespace maskpass {

/// Runs the passes after `compose`, through Last. `prove` is among them only if
/// P claims to be composed.
inline llvm::Error lowerAsItIs(Program &P,
                               llvm::StringRef Last = "expand-gadgets") {
  P.At = Level::Legal;
  for (const ProgramPass &Pass :
       passesThrough(Last).drop_front(passesThrough("compose").size()))
    if (Pass.Name != "prove" || P.Composed)
      if (llvm::Error E = runPasses(P, Pass))
        return E;
  return llvm::Error::success();
}

} // namespace maskpass

#endif

//===- Pipeline.cpp - The passes between the frontend and emission --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Plugin.h"

#include "maskpass/Passes/Passes.h"
#include "maskpass/Program/Bundle.h"

using namespace llvm;

namespace maskpass {

/// P is the Subject, or its code.
template <class T> static Error runAll(T &Subject, const Program &P) {
  auto Print = [&] {
    print(P, outs());
    outs().flush();
  };
  const ProgramPass *Printed = nullptr;
  if (P.Options.PrintAfter == "frontend") {
    Print();
  } else if (!P.Options.PrintAfter.empty()) {
    Expected<PassRange> Named = passesNamed(P.Options.PrintAfter);
    if (!Named)
      return make_error<MaskError>(
          0, "print-after: " + toString(Named.takeError()) + ", or frontend");
    Printed = &Named->back();
  }
  auto After = [&](const ProgramPass &Pass) {
    if (&Pass == Printed)
      Print();
  };
  return runPasses(Subject, allPasses(), {After});
}

Error runStages(MaskedEntry &E) { return runAll(E.Code, E.Code); }

Error runStages(Bundle &Whole) { return runAll(Whole, Whole.Code); }

} // namespace maskpass

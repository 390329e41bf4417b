//===- main.cpp - Run Cortex-M4 code and report its cost or its leakage ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"
#include "Inputs.h"
#include "Toolchain.h"

#include "maskpass/Schemes/Scheme.h"

#include "llvm/Support/InitLLVM.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::sim;

/// A generated harness loops for ever, and its entry knows where it draws from.
static void fitBoard(Options &O, const Settings &Masking) {
  DeviceConfig &Board = O.Machine.Board;
  if (Masking.readsDevice())
    Board.RngData = Masking.RngData;
  if (Masking.Rng == RngKind::Polling) {
    Board.RngStatus = Masking.RngStatus;
    Board.RngReady = Masking.RngReady;
  }
  if (O.Harness.Shares)
    Board.HeldShares = Masking.shares() - O.Harness.Shares;
  // A sliced word holds its shares in equal fields, from the lowest bits up.
  if (Board.HeldShares && schemeOf(Masking).isSliced())
    Board.RngMask &=
        maskTrailingOnes<uint32_t>(32 / Masking.shares() * O.Harness.Shares);
  if (!O.Regions)
    O.Regions = 1;
}

static Expected<int> execute(ArrayRef<const char *> Arguments) {
  Expected<Options> O = parseOptions(Arguments);
  if (!O)
    return O.takeError();
  if (O->Compare.Count)
    return compareWithPlain(*O, installPrefix(Arguments[0]));
  Expected<Subject> S = loadSubject(*O, installPrefix(Arguments[0]));
  if (!S)
    return S.takeError();
  if (S->Masking)
    fitBoard(*O, *S->Masking);
  if (!O->Campaign.Traces)
    return measureCost(*S->Code, *O);
  return testLeakage(*S->Code, *O, S->Masking ? &*S->Masking : nullptr);
}

int main(int Argc, char **Argv) {
  const InitLLVM Init(Argc, Argv);
  Expected<int> Status = execute({Argv, Argv + Argc});
  if (Status)
    return *Status;
  outs().flush();
  errs() << "mask-sim: error: " << toString(Status.takeError()) << "\n";
  return BadInput;
}

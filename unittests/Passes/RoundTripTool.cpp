//===- RoundTripTool.cpp - Entries of LLVM IR through the text form -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file usage: round-trip SETTINGS FILE.ll...
///
/// Takes each entry through the frontend and every pass. After each of those it
/// must be well formed, and come back from its text. Prints a line for each.

#include "RoundTrip.h"

#include "maskpass/Frontend/Frontend.h"
#include "maskpass/Passes/Passes.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace maskpass;

static std::string outcomeOf(Frontend &Front, const Entry &E) {
  Translation Out;
  std::string Loss;
  auto Check = [&](StringRef After) {
    if (std::string Why = Loss.empty() ? lossInText(Out.Code) : "";
        !Why.empty())
      Loss = "lost after " + After.str() + ": " + Why;
  };
  auto After = [&](const ProgramPass &Pass) { Check(Pass.Name); };
  if (Error Refusal = Front.translate(E, Out))
    return "no program: " + toString(std::move(Refusal));
  Check("frontend");
  const std::string Why =
      toString(runPasses(Out.Code, allPasses(), {After, /*VerifyEach=*/true}));
  return !Loss.empty() ? Loss : Why.empty() ? "unchanged" : "refused: " + Why;
}

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  if (Argc < 3) {
    errs() << "usage: round-trip SETTINGS FILE.ll...\n";
    return 2;
  }
  for (const char *Path : ArrayRef(Argv + 2, Argv + Argc)) {
    LLVMContext Context;
    SMDiagnostic Problem;
    const std::unique_ptr<Module> M = parseIRFile(Path, Problem, Context);
    if (!M) {
      Problem.print(Argv[0], errs());
      return 2;
    }
    const Marks Found = readMarks(*M, Argv[1]);
    if (any_of(Found.Problems,
               [](const MarkProblem &P) { return P.IsError; })) {
      outs() << Path << ": refused: its marks are wrong\n";
      continue;
    }
    Frontend Front(*M, Found);
    for (const Entry &E : Found.Entries)
      outs() << E.Name << ": " << outcomeOf(Front, E) << "\n";
  }
  return 0;
}

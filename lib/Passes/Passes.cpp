//===- Passes.cpp - Finds passes by name, and runs them -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Passes/Passes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass {

Expected<PassRange> passesNamed(StringRef Name) {
  auto Matches = [&](const ProgramPass &Pass) {
    return !Name.empty() && (Pass.Name == Name || Pass.Group == Name);
  };
  const PassRange Found = allPasses().drop_until(Matches).take_while(Matches);
  if (!Found.empty())
    return Found;
  SmallVector<StringRef> Names;
  for (const ProgramPass &Pass : allPasses())
    for (StringRef Each : {Pass.Group, Pass.Name})
      if (!Each.empty() && !is_contained(Names, Each))
        Names.push_back(Each);
  return createStringError("there is no pass '" + Name + "'; use one of " +
                           join(Names, ", "));
}

PassRange passesThrough(StringRef Name) {
  return {allPasses().begin(), cantFail(passesNamed(Name)).end()};
}

Error runPasses(Program &P, PassRange Passes, const PassOptions &Options) {
  for (const ProgramPass &Pass : Passes) {
    if (P.At != Pass.Takes)
      return make_error<MaskError>(
          0, "'" + Pass.Name + "' takes a program at the " +
                 nameOf(Pass.Takes) + " level, not the " + nameOf(P.At) +
                 " level");
    if (Error Refused = Pass.Run(P))
      return Refused;
    P.At = Pass.Gives;
    if (Options.After)
      Options.After(Pass);
  }
  return Error::success();
}

} // namespace maskpass

//===- Passes.cpp - Finds passes by name, and runs them -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Passes/Passes.h"

#include "maskpass/Program/Bundle.h"
#include "maskpass/Program/Verifier.h"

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

static Error verifyAt(const Program &P, const Twine &Moment) {
  const std::optional<Malformation> Bad = verify(P);
  if (!Bad)
    return Error::success();
  LocId Loc = 0;
  if (Bad->In.What == ProgramPart::Value) {
    const std::vector<Inst> &Values = P.Functions[Bad->In.Owner].Values;
    Loc = Bad->In.Index < Values.size() ? Values[Bad->In.Index].Loc : 0;
  }
  return make_error<MaskError>(Loc < P.Locations.size() ? Loc : 0,
                               "internal error: the program is malformed " +
                                   Moment + ": " + Bad->Cause);
}

/// Whole is the bundle that P is the code of, if any.
static Error run(Program &P, Bundle *Whole, PassRange Passes,
                 const PassOptions &Options) {
  bool Verified = false;
  for (const ProgramPass &Pass : Passes) {
    if (P.At != Pass.Takes)
      return make_error<MaskError>(
          0, "'" + Pass.Name + "' takes a program at the " +
                 nameOf(Pass.Takes) + " level, not the " + nameOf(P.At) +
                 " level");
    const bool ChangesLevel = Pass.Takes != Pass.Gives;
    if (!Verified && (ChangesLevel || &Pass == Passes.begin()))
      if (Error Bad = verifyAt(P, "before '" + Pass.Name + "'"))
        return Bad;
    if (Error Refused = Whole && Pass.RunOnMembers ? Pass.RunOnMembers(*Whole)
                                                   : Pass.Run(P))
      return Refused;
    P.At = Pass.Gives;
    Verified = ChangesLevel || Options.VerifyEach || &Pass == &Passes.back();
    if (Verified)
      if (Error Bad = verifyAt(P, "after '" + Pass.Name + "'"))
        return Bad;
    if (Options.After)
      Options.After(Pass);
  }
  return Error::success();
}

Error runPasses(Program &P, PassRange Passes, const PassOptions &Options) {
  return run(P, nullptr, Passes, Options);
}

Error runPasses(Bundle &Whole, PassRange Passes, const PassOptions &Options) {
  return run(Whole.Code, &Whole, Passes, Options);
}

} // namespace maskpass

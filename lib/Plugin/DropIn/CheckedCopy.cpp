//===- CheckedCopy.cpp - An entry that checks its own offsets -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file An offset that the dry run cannot know, and that nothing bounds, could
/// lead out of the drop-in's shares. The entry on shares must stay as it is,
/// since its other callers may have larger buffers. So it is masked once more.

#include "../Body.h"
#include "Slice.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass {
namespace {

void giveUp(MaskedEntry &E, Error Failure) {
  E.CheckFailure = toString(std::move(Failure));
  E.Checked.reset();
}

} // namespace

void prepareCheckedCopy(Frontend &Front, MaskedEntry &E) {
  if (!E.Accesses ||
      !dropin::Slice(*E.Accesses, E.Code.Interface, E.ResultInMemory)
           .MayOverrun)
    return;
  E.Checked = std::make_unique<MaskedEntry>();
  E.Checked->Source = E.Source;
  Error Failure =
      Front.translateChecked(*E.Source, E.Code.Interface, *E.Checked);
  E.Checked->Code.Options.PrintAfter.clear();
  if (!Failure)
    Failure = runStages(*E.Checked);
  if (Failure)
    giveUp(E, std::move(Failure));
}

void defineCheckedCopy(Module &M, MaskedEntry &E) {
  if (!E.Checked)
    return;
  if (Error Failure = emitBody(M, *E.Checked, true).moveInto(E.CheckedBody))
    giveUp(E, std::move(Failure));
}

} // namespace maskpass

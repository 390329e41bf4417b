//===- MaskModule.cpp - Masks every entry of a module ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Body.h"
#include "LibrarySymbols.h"
#include "Translate.h"

#include "maskpass/Frontend/Contexts.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass {
namespace {

/// Problems that show only when the marks are seen together.
void checkMarks(Marks &Found, const DenseSet<llvm::Function *> &Reached) {
  for (const auto &[Helper, Site] : Found.MarkedHelpers)
    if (!Reached.contains(Helper))
      Found.Problems.push_back(
          {Helper, Site,
           "'" + Helper->getName().str() +
               "' has MASK_SECRET but no entry calls it, so it would stay "
               "unmasked; put MASKED on its definition"});
  for (const auto &[Global, Mark] : Found.Globals) {
    const std::string Name = "secret global '" + Global->getName().str() + "'";
    if (any_of(Found.Entries, [Order = Mark.Order](const Entry &E) {
          return E.Options.Order != Order;
        }))
      Found.Problems.push_back(
          {nullptr, Mark.Site,
           Name + " and the entries must have one MASK_ORDER"});
    if (Global->hasInitializer() && !Global->getInitializer()->isNullValue())
      Found.Problems.push_back(
          {nullptr, Mark.Site,
           Name + " starts as its initialiser, unmasked in share 0; set it in "
                  "an entry, or mask_remask its shares before their first use",
           false});
  }
}

} // namespace

void maskModule(Module &M, StringRef Overrides) {
  Marks Found = readMarks(M, Overrides);
  const DenseSet<llvm::Function *> Reached = reachedFromEntries(M);
  checkMarks(Found, Reached);
  bool Good = true;
  for (const MarkProblem &Problem : Found.Problems) {
    report(M, Problem);
    Good &= !Problem.IsError;
  }
  std::vector<MaskedEntry> Entries(Found.Entries.size());
  std::vector<EntryGroup> Groups;
  Good = Good && translateAll(M, Found, Entries, Groups);
  if (Good)
    yieldLibrarySymbols(M, Found, Entries, Reached);
  removeMarks(M);
  if (!Good)
    return;

  defineSharedGlobals(M, Found);
  defineContextLayouts(M, Found);
  for (MaskedEntry &E : Entries) {
    bindSymbols(M, Found, E);
    if (E.Checked)
      bindSymbols(M, Found, *E.Checked);
  }
  for (EntryGroup &Group : Groups)
    bindSymbols(M, Found, Group.Whole);
  for (EntryGroup &Group : Groups)
    if (Error Failure = emitBodies(M, Group))
      return report(Group.Whole, std::move(Failure));
  for (MaskedEntry &E : Entries) {
    Expected<llvm::Function *> OnShares = defineEntryOnShares(M, E);
    if (!OnShares) {
      report(E, OnShares.takeError());
      return;
    }
    defineCheckedCopy(M, E);
    reportSuccess(E);
    replaceByDropIn(E, **OnShares);
  }
  removeUnmasked(M, Found, Reached);
}

} // namespace maskpass

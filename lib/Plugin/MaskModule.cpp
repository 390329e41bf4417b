//===- MaskModule.cpp - Masks every entry of a module ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LibrarySymbols.h"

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

bool translateAll(Module &M, Marks &Found, std::vector<MaskedEntry> &Out) {
  Frontend Front(M, Found);
  bool Good = true;
  for (auto [Source, E] : zip_equal(Found.Entries, Out)) {
    E.Source = &Source;
    settleSize(Front, Source);
    Error Failure = Front.translate(Source, E);
    if (!Failure)
      Failure = runStages(E);
    if (Failure) {
      report(E, std::move(Failure));
      Good = false;
    } else {
      prepareCheckedCopy(Front, E);
    }
  }
  return Good;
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
  Good = Good && translateAll(M, Found, Entries);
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

//===- Attempt.cpp - One try at translating an entry ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Attempt.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace maskpass {
Attempt::Attempt(ModuleFacts &Facts, const Entry &Source, Plan &Strategy,
                 Translation &Out)
    : Facts(Facts), Source(Source), Strategy(Strategy), Out(Out) {
  Out = Translation();
  Program &P = Out.Code;
  P.Options = Source.Options;
  P.Machine = targetOf(*Source.Source);
  P.Machine.ForSize = Source.Goal != SizeGoal::Speed;
  P.Machine.ForMinSize = Source.Goal == SizeGoal::MinSize;
  if (!P.Options.ModelChosen)
    P.Options.Leakage = P.Machine.Thumb2 ? Model::Transition : Model::Value;
  P.Interface.Name = Source.Name;
  P.Interface.Symbol = maskedName(Source.Name, P.Options.Order);
  P.Functions.emplace_back();
  locate(Source.Site);
}

void Attempt::fail(LocId Loc, const Twine &Message, std::vector<Note> Notes) {
  if (!stopped())
    Failure.emplace(Loc, Message, std::move(Notes));
}

void Attempt::doubt(LocId Loc, const Twine &Message,
                    std::function<bool()> StillHolds) {
  Doubts.emplace_back(Note{Loc, Message.str()}, std::move(StillHolds));
}

void Attempt::settleDoubts() {
  for (const auto &[Doubt, StillHolds] : Doubts)
    if (!StillHolds || StillHolds())
      fail(Doubt.Loc, Doubt.Text);
}

void Attempt::noteOrigin(std::string Name, std::string Declaration) {
  auto Origin = std::pair(std::move(Name), std::move(Declaration));
  LastOrigin = find(Origins, Origin) - Origins.begin() + 1;
  if (LastOrigin > Origins.size())
    Origins.push_back(std::move(Origin));
}

void Attempt::warnOfOrigin(LocId Loc, unsigned Origin) {
  if (!Origin)
    return;
  const auto &[Name, Declaration] = Origins[Origin - 1];
  const std::string Fix =
      StringRef(Declaration).split(", ").first.empty()
          ? "put it in a named struct, and declare it there with "
            "MASK_SECRET_POINTER or MASK_PUBLIC_MEMBER"
          : "add 'MASK_SECRET_POINTER(" + Declaration +
                ");' if that is secret, or 'MASK_PUBLIC_MEMBER(" + Declaration +
                ");' if it is public";
  warn(Loc, "what " + Name +
                " points to is read unmasked, since MASK_SECRET does "
                "not reach through a pointer; " +
                Fix);
}

void Attempt::warn(LocId Loc, const Twine &Message) {
  std::string Text = Message.str();
  if (none_of(Out.Warnings, [&](const Note &N) { return N.Text == Text; }))
    Out.Warnings.push_back({Loc, std::move(Text)});
}

LocId Attempt::locate(const llvm::Function &In, const DILocation *Line,
                      LocId CalledFrom) {
  if (Line && !Line->getLine())
    Line = nullptr;
  auto [Place, IsNew] =
      Located.try_emplace({&In, Line, CalledFrom}, Out.Places.size());
  if (IsNew) {
    Out.Places.push_back({&In, Line});
    Out.Code.Locations.push_back(
        {Line ? Line->getFilename().str() : Source.Site.File,
         demangle(In.getName()), Line ? Line->getLine() : 0,
         Line ? Line->getColumn() : 0, CalledFrom});
  }
  return Place->second;
}

LocId Attempt::locate(const MarkSite &Site) {
  Out.Places.push_back({Source.Source, nullptr});
  Out.Code.Locations.push_back({Site.File, Source.Name, Site.Line, 0, 0});
  return Out.Places.size() - 1;
}

unsigned Attempt::symbolOf(GlobalValue &G) {
  if (auto Found = find(Out.Symbols, &G); Found != Out.Symbols.end())
    return Found - Out.Symbols.begin();
  Out.Symbols.push_back(&G);
  Symbol &S = Out.Code.Symbols.emplace_back();
  S.Name = G.getName();
  if (auto *Data = dyn_cast<GlobalVariable>(&G)) {
    if (Facts.Found.Globals.count(Data))
      S.Name = maskedName(S.Name, Source.Options.Order);
    else if (Facts.isNeverWritten(*Data) &&
             (Data->isConstant() || Data->hasLocalLinkage()))
      S.Contents = initialBytes(*Data);
  }
  return Out.Symbols.size() - 1;
}

unsigned Attempt::tableOf(Table T) {
  std::vector<Table> &Tables = Out.Code.Tables;
  for (auto [Index, Known] : enumerate(Tables))
    if (Known.Entries == T.Entries)
      return Index;
  Tables.push_back(std::move(T));
  return Tables.size() - 1;
}

std::string quoted(StringRef Name) {
  return Name.starts_with("parameter ") ? Name.str()
                                        : "'" + demangle(Name) + "'";
}

} // namespace maskpass

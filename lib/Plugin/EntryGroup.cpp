//===- EntryGroup.cpp - Entries that share masked code --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "EntryGroup.h"

#include "maskpass/Program/Bundle.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace llvm;

namespace maskpass {
namespace {

/// A location of the bundle, as one of E's own.
LocId adopt(MaskedEntry &E, const MaskedEntry &Whole, LocId Loc) {
  if (!Loc)
    return 0;
  Location Where = Whole.Code.Locations[Loc];
  Where.CalledFrom = adopt(E, Whole, Where.CalledFrom);
  E.Code.Locations.push_back(std::move(Where));
  E.Places.push_back(Whole.Places[Loc]);
  return E.Places.size() - 1;
}

void takeResults(MaskedEntry &E, const MaskedEntry &Whole,
                 const Bundle::Member &Done) {
  // The scheme may have chosen another model.
  E.Code.Options = Whole.Code.Options;
  E.Code.Interface.Declassifies = Done.Interface.Declassifies;
  Composition &Composed = E.Code.Composed.emplace(*Done.Composed);
  Composed.FallbackLoc = adopt(E, Whole, Composed.FallbackLoc);
  for (LocId &Site : concat<LocId>(Composed.RefreshSites, Composed.PiniSites))
    Site = adopt(E, Whole, Site);
}

/// Each remark goes to the member whose code it is about, or else to the first.
void handOutRemarks(const EntryGroup &Group, ArrayRef<LocId> Ends) {
  for (const Note &Remark : Group.Whole.Code.Remarks) {
    const size_t Owner = upper_bound(Ends, Remark.Loc) - Ends.begin();
    MaskedEntry &E = *Group.Members[Owner < Ends.size() ? Owner : 0];
    E.Code.Remarks.push_back({adopt(E, Group.Whole, Remark.Loc), Remark.Text});
  }
}

} // namespace

bool translateTogether(Frontend &Front, ArrayRef<MaskedEntry *> Entries) {
  SmallVector<const Entry *> Sources;
  for (const MaskedEntry *E : Entries)
    Sources.push_back(E->Source);
  return Front.translateTogether(
      Sources, SmallVector<Translation *>(Entries.begin(), Entries.end()));
}

std::vector<std::vector<MaskedEntry *>>
partBySharedCode(ArrayRef<MaskedEntry *> Entries) {
  Bundle All;
  IntEqClasses Joined(Entries.size());
  DenseMap<unsigned, unsigned> FirstCaller;
  for (auto [Index, E] : enumerate(Entries)) {
    if (E->Code.Functions.size() == 1)
      continue;
    All.add(E->Code);
    const BitVector Called = All.functionsOf(All.Members.back());
    for (unsigned F : Called.set_bits())
      Joined.join(Index, FirstCaller.try_emplace(F, Index).first->second);
  }
  Joined.compress();
  std::vector<std::vector<MaskedEntry *>> Sets(Joined.getNumClasses());
  for (auto [Index, E] : enumerate(Entries))
    Sets[Joined[Index]].push_back(E);
  return Sets;
}

Expected<EntryGroup> EntryGroup::stage(ArrayRef<MaskedEntry *> Members) {
  EntryGroup Group;
  MaskedEntry &Whole = Group.Whole;
  Whole.Source = Members[0]->Source;
  Whole.Places = {Members[0]->Places[0]};
  Bundle All;
  std::vector<LocId> Ends;
  for (const MaskedEntry *E : Members) {
    const std::vector<unsigned> Symbols = All.add(E->Code);
    Whole.Symbols.resize(All.Code.Symbols.size());
    for (auto [Index, Global] : zip(Symbols, E->Symbols))
      if (Global)
        Whole.Symbols[Index] = Global;
    append_range(Whole.Places, drop_begin(E->Places));
    Ends.push_back(Whole.Places.size());
  }
  if (Error Failure = runStages(All))
    return Failure;
  Group.Members = Members.vec();
  Group.Bodies = All.bodies();
  Whole.Code = std::move(All.Code);
  for (auto [E, Done] : zip_equal(Members, All.Members))
    takeResults(*E, Whole, Done);
  handOutRemarks(Group, Ends);
  return Group;
}

} // namespace maskpass

//===- Coverage.cpp - What a verdict is about -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Coverage.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

std::string describeArguments(const Request &Asked) {
  const auto &Parameters = Asked.Entry.Interface.Parameters;
  SmallVector<std::string> Parts;
  for (const auto &[Position, Given] : Asked.Fixed.Values)
    Parts.push_back(Parameters[Position].Name + " = " + utostr(Given));
  for (const unsigned Position : make_first_range(Asked.Fixed.SameBuffer))
    Parts.push_back(Parameters[Position].Name + " lies over " +
                    Parameters[Asked.Fixed.bufferOf(Position)].Name);
  for (const auto &[Field, To] : Asked.Fixed.Pointers) {
    const Parameter &P = Parameters[Field.first];
    Parts.push_back(P.Name + "->" + P.pointerAt(Field.second)->Name +
                    (To ? " points at byte " + utostr(To->second) + " of " +
                              Parameters[To->first].Name
                        : " null"));
  }
  if (!Asked.Fixed.Bytes.empty())
    Parts.push_back(utostr(Asked.Fixed.Bytes.size()) +
                    (Asked.Fixed.Bytes.size() == 1 ? " byte" : " bytes") +
                    " from --arg");
  const std::string All = "public arguments and memory with which the code "
                          "stays within its objects";
  return Parts.empty() ? "all " + All
                       : join(Parts, ", ") + ", and all other " + All;
}

void addAssumptions(Search &Run) {
  const Subject &Entry = Run.Entry;
  const auto &Parameters = Entry.Asked.Entry.Interface.Parameters;
  if (count_if(ArrayRef(Parameters).drop_back(),
               [](const Parameter &P) { return P.isSecret(); }) > 1)
    Run.Assumptions.insert(
        "secrets that --arg does not join are different sharings");
  if (Entry.DoubtsArray)
    Run.Assumptions.insert(
        Entry.PrefersConstants
            ? "a run-time index stays in the local array that it is added to"
            : "a run-time index stays in the local array of its likely value");
  if (Entry.Handed.hasTargets())
    Run.Assumptions.insert("each secret pointer that --arg does not fix leads "
                           "to a sharing of its own");
}

/// Runs of instructions that no path came to.
std::vector<Stretch> findUnreached(const ControlFlow &Code) {
  std::map<uint32_t, const Site *> Missed;
  for (const Site &Each : Code.sites())
    if (Each.InFunction && !Each.Reached && Each.What->Size != 0)
      Missed[Each.What->Address] = &Each;
  std::vector<Stretch> All;
  for (const auto &[Address, Each] : Missed) {
    if (All.empty() || All.back().First.Address + All.back().Bytes != Address)
      All.push_back({{Address, Each->What->Text}, 0});
    All.back().Bytes += Each->What->Size;
  }
  return All;
}

} // namespace

void describeCoverage(Search &Run, Report &Result) {
  addAssumptions(Run);
  Result.Scope = describeArguments(Run.Entry.Asked);
  Result.Assumptions.assign(Run.Assumptions.begin(), Run.Assumptions.end());
  Result.TakenAsPublic = Run.Entry.Reads.list();
  if (Result.Outcome == Status::Undecided)
    Result.NotCovered = findUnreached(Run.Entry.Code);
  std::map<uint32_t, std::pair<Place, unsigned>> Branches;
  for (const Site &Each : Run.Entry.Code.sites())
    if (Each.Directions != 0)
      Branches
          .try_emplace(Each.What->Address,
                       Place{Each.What->Address, Each.What->Text}, 0)
          .first->second.second |= Each.Directions;
  Result.Branches = Branches.size();
  for (const auto &[Where, Directions] : make_second_range(Branches))
    if (Directions != 3)
      Result.OneWayBranches.push_back(Where);
}

} // namespace maskpass::verify

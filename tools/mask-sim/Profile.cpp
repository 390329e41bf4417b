//===- Profile.cpp - Where the cycles go ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Profile.h"
#include "Checkers.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace maskpass::sim {
namespace {

constexpr size_t LinesShown = 12;

} // namespace

Profile::Table
Profile::groupBy(function_ref<std::string(const Instruction &)> Name) const {
  std::map<std::string, Counters> Groups;
  for (const auto &[I, Used] : ByInstruction)
    Groups[Name(*I)].add(Used);
  Groups.erase("");
  Table Rows(Groups.begin(), Groups.end());
  sort(Rows, [](const auto &A, const auto &B) {
    return std::tie(B.second.Cycles, A.first) <
           std::tie(A.second.Cycles, B.first);
  });
  return Rows;
}

std::array<std::pair<StringRef, Profile::Table>, 3>
Profile::tables(const Firmware &Code) const {
  const auto Function = [&](auto &I) { return Code.functionAt(I.Address); };
  const auto Kind = [](auto &I) { return I.Group.str(); };
  const auto Line = [&](auto &I) { return Code.sourceOf(I.Address); };
  return {{{"function", groupBy(Function)},
           {"kind", groupBy(Kind)},
           {"line", groupBy(Line)}}};
}

void Profile::printText(raw_ostream &OS, const Firmware &Code) const {
  Counters Total;
  for (const auto &[I, Used] : ByInstruction)
    Total.add(Used);
  const char *Row = "{0,12} {1,6:P1} {2,13} {3,13}  {4}\n";
  for (auto &[Title, Rows] : tables(Code)) {
    if (Rows.empty())
      continue;
    OS << formatv("\n{0,12} {1,6} {2,13} {3,13}  {4}\n", "cycles", "",
                  "instructions", "random words", Title);
    for (const auto &[Name, Used] :
         ArrayRef(Rows).take_front(Title == "line" ? LinesShown : Rows.size()))
      OS << formatv(Row, Used.Cycles, double(Used.Cycles) / Total.Cycles,
                    Used.Instructions, Used.RandomWords, Name);
  }
}

void Profile::addAttributes(json::OStream &Json, const Firmware &Code) const {
  for (const auto &Each : tables(Code))
    Json.attributeArray((Each.first + "s").str(), [&] {
      for (const auto &Row : Each.second)
        Json.object([&] {
          Json.attribute("name", jsonText(Row.first));
          Json.attribute("cycles", Row.second.Cycles);
          Json.attribute("instructions", Row.second.Instructions);
          Json.attribute("random_words", Row.second.RandomWords);
        });
    });
}

} // namespace maskpass::sim

//===- IndexedFormat.cpp - Reads tightPROVE's numbered lines --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Statements.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::circuit_file;

/// The kind of gate and how many numbers follow its keyword.
static std::optional<std::pair<Gate::Kind, unsigned>> shapeOf(Keyword Word) {
  switch (Word) {
  case Keyword::In:
    return {{Gate::Input, 1}};
  case Keyword::Xor:
    return {{Gate::Xor, 2}};
  case Keyword::And:
  case Keyword::Or:
    return {{Gate::Product, 2}};
  case Keyword::Not:
  case Keyword::Out:
    return {{Gate::Copy, 1}};
  case Keyword::Refresh:
    return {{Gate::Refresh, 1}};
  default:
    return std::nullopt;
  }
}

static Error parseLine(const Statements &In, CircuitFile &File) {
  Keyword Word = keywordOf(In.tokens()[0]);
  auto Shape = shapeOf(Word);
  if (!Shape)
    return In.error("unknown gate " + quoted(In.tokens()[0]) +
                    "; expected in, xor, and, not, ref or out");
  auto [What, Count] = *Shape;
  ArrayRef<StringRef> Numbers = In.tokens().drop_front();
  if (Numbers.size() != Count)
    return In.error(quoted(In.tokens()[0]) + " takes " +
                    (Count == 1 ? "one number" : "two numbers"));
  if (Word != Keyword::Out && !File.Outputs.empty())
    return In.error("only 'out' lines may follow an 'out' line");

  WireId Self = File.Gates.size(), Operands[2] = {NoWire, NoWire};
  CircuitFile::Source Source{std::to_string(Self), In.statement(), {}};
  for (unsigned Side = 0; Side < Count; ++Side) {
    WireId Number = NoWire;
    if (!isNumber(Numbers[Side]))
      return In.error("expected a number, not " + quoted(Numbers[Side]));
    bool TooLarge = Numbers[Side].getAsInteger(10, Number);
    if (What == Gate::Input && (TooLarge || Number != Self))
      return In.error("this input must have the number " + Twine(Self) +
                      ", its place in the file");
    if (What == Gate::Input)
      break;
    if (TooLarge || Number >= Self)
      return In.error("value " + quoted(Numbers[Side]) +
                      " is not defined before this line");
    Operands[Side] = Number;
    Source.Operands[Side] = In.rangeOf(Numbers[Side]);
  }
  if (Word == Keyword::Out) {
    File.Outputs.push_back(Operands[0]);
    return Error::success();
  }
  File.Gates.Origin = In.line();
  File.Gates.add(What, Operands[0], Operands[1]);
  File.Sources.push_back(std::move(Source));
  return Error::success();
}

Error circuit_file::parseIndexed(Statements In, const CircuitLimits &Limits,
                                 CircuitFile &File) {
  File.Gates = Circuit(1);
  File.Indexed = true;
  while (In.next()) {
    if (Error E = parseLine(In, File))
      return E;
    if (File.Gates.size() > Limits.Gates)
      return In.tooManyGates(Limits);
  }
  return Error::success();
}

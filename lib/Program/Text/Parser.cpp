//===- Parser.cpp - Reads the declarations of a program -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FunctionParser.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace maskpass {
namespace {

using namespace text;

class ProgramParser {
public:
  ProgramParser(Reader &In, ParsedProgram &Out)
      : In(In), Out(Out), P(Out.Code) {}

  /// Reads up to the next program.
  void run() {
    note(ProgramPart::Whole);
    if (In.takeWord("program")) {
      P.Interface.Name = In.name("the name of the entry");
      In.readBrackets(P.Interface);
      In.nextLine();
    }
    while (!In.atEnd() && In.peekWord() != "program")
      statement();
    if (P.Locations.empty())
      P.Locations.emplace_back();
    for (const ProgramScope::Call &Call : Scope.Calls)
      if (const uint32_t Callee = Scope.Functions.find(Call.Callee, In);
          !In.Failure)
        P.Functions[Call.Caller][Call.Value].Imm = Callee;
    if (In.Failure)
      return;
    if (const std::optional<Malformation> Bad = verify(P))
      In.failAt(Out.lineOf(Bad->In), Bad->Cause);
  }

private:
  void note(ProgramPart::Kind What, size_t Index = 0) {
    Out.Lines[{What, Index}] = In.line();
  }

  void statement() {
    static constexpr std::pair<StringRef, void (ProgramParser::*)()>
        Statements[] = {{"level", &ProgramParser::level},
                        {"settings", &ProgramParser::settings},
                        {"target", &ProgramParser::target},
                        {"parameter", &ProgramParser::parameter},
                        {"symbol", &ProgramParser::symbol},
                        {"table", &ProgramParser::table},
                        {"field", &ProgramParser::field},
                        {"function", &ProgramParser::function},
                        {"composed", &ProgramParser::composed},
                        {"remark", &ProgramParser::remark},
                        {"location", &ProgramParser::location}};
    for (auto [Keyword, Read] : Statements)
      if (In.takeWord(Keyword))
        return (this->*Read)();
    In.expected("one of program, " + join(make_first_range(Statements), ", "));
  }

  void once(StringRef Keyword) {
    if (!Seen.insert(Keyword).second)
      In.fail("the program already has a line '" + Keyword + "'");
  }

  void level() {
    once("level");
    P.At = In.choice<Level>(In.word("a level"));
    In.nextLine();
  }

  void settings() {
    once("settings");
    while (!In.atEndOfLine()) {
      const StringRef Key = In.word("a setting");
      In.expect('=');
      const std::string Value = In.name("a value");
      const bool IsDefault = Key == "default-model";
      if (Key == "print-after")
        In.fail("'print-after' is an option, and no part of a program");
      if (Error Bad = P.Options.set(IsDefault ? "model" : Key, Value)) {
        std::string Cause;
        raw_string_ostream OS(Cause);
        printEscapedString(toString(std::move(Bad)), OS);
        In.fail(Cause);
      }
      P.Options.ModelChosen &= !IsDefault;
    }
    In.nextLine();
  }

  void target() {
    once("target");
    if (!P.Functions.empty())
      In.fail("the target must come before the functions");
    In.readAttributes(P.Machine);
    In.nextLine();
  }

  void parameter() {
    std::vector<Parameter> &All = P.Interface.Parameters;
    note(ProgramPart::Parameter, All.size());
    Parameter Param;
    Param.What =
        In.choice<Parameter::Kind>(In.word("the kind of the parameter"));
    Param.Name = In.name("the name of the parameter");
    In.readBrackets(Param, ArrayRef(All));
    for (In.nextLine();; In.nextLine()) {
      if (In.takeWord("public-field")) {
        In.readBrackets(Param.PublicFields.emplace_back());
      } else if (In.takeWord("pointer-field")) {
        Param.Pointers.emplace_back().Name = In.name("the name of the field");
        In.readBrackets(Param.Pointers.back());
      } else {
        break;
      }
    }
    All.push_back(std::move(Param));
  }

  /// A list goes on in the next line after its `=` or a comma.
  template <class Number> void contents(std::vector<Number> &Into) {
    for (bool More = In.take('='); More; More = In.take(',')) {
      if (In.atEndOfLine())
        In.nextLine();
      Into.push_back(Number(In.number(std::numeric_limits<Number>::max())));
    }
    In.nextLine();
  }

  void symbol() {
    In.expect('@');
    Symbol &S = P.Symbols.emplace_back();
    S.Name = In.name("the name of the symbol");
    Scope.Symbols.add(S.Name);
    contents(S.Contents);
  }

  void table() {
    note(ProgramPart::Table, P.Tables.size());
    declare(In, Scope.Tables);
    In.readBrackets(P.Tables.emplace_back());
    contents(P.Tables.back().Entries);
  }

  void field() {
    note(ProgramPart::FieldOperation, P.FieldOperations.size());
    declare(In, Scope.FieldOperations);
    In.readBrackets(P.FieldOperations.emplace_back());
    contents(P.FieldOperations.back().Quadratic);
  }

  void function() { parseFunction(In, Scope, Out); }

  void composed() {
    once("composed");
    note(ProgramPart::Composition);
    Composition &C = P.Composed.emplace();
    C.Proof = In.choice<Composition::Argument>(In.word("the kind of proof"));
    In.readBrackets(C);
    In.nextLine();
    sites("placed-at", C.RefreshSites);
    sites("pini-at", C.PiniSites);
  }

  void sites(StringRef Keyword, std::vector<LocId> &Into) {
    if (!In.takeWord(Keyword))
      return;
    while (In.peek() == '!')
      Into.push_back(In.location());
    In.nextLine();
  }

  void remark() {
    note(ProgramPart::Remark, P.Remarks.size());
    std::string Text = In.name("the text of the remark");
    P.Remarks.push_back({In.location(), std::move(Text)});
    In.nextLine();
  }

  void location() {
    In.expect('!');
    const uint64_t Number = In.number();
    if (Number && P.Locations.empty())
      P.Locations.emplace_back();
    if (Number != P.Locations.size())
      In.fail("locations are numbered in order, and the next is !" +
              Twine(P.Locations.size()));
    note(ProgramPart::Location, P.Locations.size());
    In.readBrackets(P.Locations.emplace_back());
    In.nextLine();
  }

  Reader &In;
  ParsedProgram &Out;
  Program &P;
  ProgramScope Scope;
  StringSet<> Seen;
};

} // namespace

unsigned ParsedProgram::lineOf(ProgramPart Part) const {
  const auto Found = Lines.find(Part);
  return Found != Lines.end() ? Found->second : Lines.at({});
}

Expected<std::vector<ParsedProgram>> parsePrograms(StringRef Text,
                                                   StringRef File) {
  Reader In(Text);
  std::vector<ParsedProgram> Programs;
  do
    ProgramParser(In, Programs.emplace_back()).run();
  while (!In.atEnd());
  if (In.Failure)
    return createStringError(File + ":" + Twine(In.Failure->first) + ": " +
                             In.Failure->second);
  return Programs;
}

} // namespace maskpass

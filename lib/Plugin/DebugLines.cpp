//===- DebugLines.cpp - Source lines for masked machine code --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file `.loc` is not enough: debuggers look an address up in the ranges of a
/// unit, and LLVM's units leave out module-level assembly. So each function
/// gets a DWARF 4 unit of its own. Subsection 1 puts them behind LLVM's, which
/// must start their sections.

#include "DebugLines.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace maskpass {
namespace {

class UnitWriter {
public:
  UnitWriter(raw_ostream &OS, const Translation &E, const FunctionLines &F,
             const DISubprogram &Entry, bool IsBody)
      : OS(OS), F(F), Entry(Entry) {
    for (const FunctionLines::Row &Row : F.Rows)
      if (const DILocation *At =
              Row.Loc < E.Places.size() ? E.Places[Row.Loc].Line : nullptr)
        Rows.push_back(
            {Row.Label, At->getFile(), At->getLine(), At->getColumn()});
    if (Rows.empty())
      return;
    Rows.insert(Rows.begin(), Rows.front());
    Rows.front().Label = F.Begin;
    if (IsBody)
      Rows.front() = {F.Begin, Entry.getFile(), Entry.getLine(), 0};
    for (const Position &Row : Rows)
      Files.insert(Row.File);
  }

  /// Gadget routines have no lines, so that `step` goes over them.
  void write() {
    if (Rows.empty())
      return;
    inSection("abbrev", [&] { writeAbbreviations(); });
    inSection("info", [&] { sized("unit", [&] { writeUnit(); }); });
    inSection("line", [&] { sized("table", [&] { writeTable(); }); });
  }

private:
  struct Position {
    StringRef Label;
    const DIFile *File;
    unsigned Line, Column;
  };

  static constexpr unsigned Version = 4, AddressBytes = 4;
  enum { UnitCode = 1, FunctionCode };

  std::string label(const Twine &Suffix) const {
    return ("\".L" + F.Name + ".debug." + Suffix + "\"").str();
  }
  void emit(StringRef Directive, const Twine &Operand) {
    OS << "\t." << Directive << ' ' << Operand << '\n';
  }
  void numbers(ArrayRef<unsigned> Values) {
    emit("uleb128", formatv("{0}", make_range(Values.begin(), Values.end())));
  }
  void string(StringRef Text) {
    OS << "\t.asciz \"";
    OS.write_escaped(Text) << "\"\n";
  }
  void inSection(StringRef Name, function_ref<void()> Write) {
    // In two steps: LLVM 22 crashes if a new section opens at subsection 1.
    emit("pushsection", ".debug_" + Name + ",\"\",%progbits");
    emit("subsection", "1");
    OS << label(Name) << ":\n";
    Write();
    OS << "\t.popsection\n";
  }
  /// What Write writes, after its length.
  void sized(StringRef Name, function_ref<void()> Write) {
    const std::string Begin = label(Name), End = label(Name + ".end");
    emit("long", End + "-" + Begin);
    OS << Begin << ":\n";
    Write();
    OS << End << ":\n";
  }

  void writeAbbreviations() {
    auto CloseWithNameAndRange = [&] {
      numbers({DW_AT_name, DW_FORM_string, DW_AT_low_pc, DW_FORM_addr,
               DW_AT_high_pc, DW_FORM_data4, 0, 0});
    };
    numbers({UnitCode, DW_TAG_compile_unit, DW_CHILDREN_yes, DW_AT_language,
             DW_FORM_udata, DW_AT_stmt_list, DW_FORM_sec_offset, DW_AT_comp_dir,
             DW_FORM_string});
    CloseWithNameAndRange();
    numbers({FunctionCode, DW_TAG_subprogram, DW_CHILDREN_no});
    CloseWithNameAndRange();
    numbers({0});
  }

  void writeUnit() {
    auto NameAndRange = [&](StringRef Name) {
      string(Name);
      emit("long", F.Begin + ", " + F.End + "-" + F.Begin);
    };
    emit("short", Twine(Version));
    emit("long", label("abbrev"));
    numbers({AddressBytes, UnitCode, DW_LANG_C99});
    emit("long", label("line"));
    string(Entry.getUnit()->getDirectory());
    NameAndRange(Entry.getUnit()->getFilename());
    numbers({FunctionCode});
    NameAndRange(F.Name);
    numbers({0});
  }

  void writeHeader() {
    // Bytes and operations per instruction, is_stmt, line base and range, the
    // first special opcode, and the operands of each standard one.
    emit("byte", "1, 1, 1, -5, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1");
    // Directory 0 is the unit's. An empty name would end the list.
    auto HasOwnFolder = [&](const DIFile *File) {
      return !File->getDirectory().empty() &&
             File->getDirectory() != Entry.getUnit()->getDirectory();
    };
    for (const DIFile *File : make_filter_range(Files, HasOwnFolder))
      string(File->getDirectory());
    numbers({0});
    unsigned Folder = 0;
    for (const DIFile *File : Files) {
      string(File->getFilename());
      numbers({HasOwnFolder(File) ? ++Folder : 0, 0, 0});
    }
    numbers({0});
  }

  void writeTable() {
    emit("short", Twine(Version));
    sized("header", [&] { writeHeader(); });
    numbers({0, 1 + AddressBytes, DW_LNE_set_address});
    emit("long", F.Begin);
    Position Last = {F.Begin, Files.front(), 1, 0};
    auto AdvanceTo = [&](StringRef Label) {
      emit("uleb128", Twine(unsigned(DW_LNS_advance_pc)) + ", " + Label + "-" +
                          Last.Label);
    };
    for (const Position &Row : Rows) {
      AdvanceTo(Row.Label);
      if (Row.File != Last.File)
        numbers({DW_LNS_set_file,
                 unsigned(find(Files, Row.File) - Files.begin() + 1)});
      numbers({DW_LNS_set_column, Row.Column, DW_LNS_advance_line});
      emit("sleb128", Twine(int64_t(Row.Line) - Last.Line));
      numbers({DW_LNS_copy});
      Last = Row;
    }
    AdvanceTo(F.End);
    numbers({0, 1, DW_LNE_end_sequence});
  }

  raw_ostream &OS;
  const FunctionLines &F;
  const DISubprogram &Entry;
  std::vector<Position> Rows;
  SetVector<const DIFile *> Files;
};

} // namespace

std::string debugLinesAssembly(const Translation &Code, const FunctionLines &F,
                               const Entry &Source, bool IsBody) {
  std::string Text;
  raw_string_ostream OS(Text);
  UnitWriter(OS, Code, F, *Source.Source->getSubprogram(), IsBody).write();
  return Text;
}

void describeWrapper(llvm::Function &Wrapper, const MaskedEntry &E) {
  if (!E.Code.Machine.DebugInfo || !E.Code.Machine.Thumb2)
    return;
  const DISubprogram &Entry = *E.Source->Source->getSubprogram();
  DIBuilder Builder(*Wrapper.getParent(), false, Entry.getUnit());
  DISubprogram *Scope = Builder.createFunction(
      Entry.getFile(), Wrapper.getName(), "", Entry.getFile(), Entry.getLine(),
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({})),
      Entry.getLine(), DINode::FlagZero, DISubprogram::SPFlagDefinition);
  Builder.finalizeSubprogram(Scope);
  Wrapper.setSubprogram(Scope);
  for (Instruction &I : Wrapper.getEntryBlock())
    I.setDebugLoc(
        DILocation::get(Wrapper.getContext(), Entry.getLine(), 0, Scope));
}

} // namespace maskpass

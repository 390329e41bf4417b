//===- TextFile.cpp - A program, and the file that it came from -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TextFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace maskpass::tool {

ProgramInFile::ProgramInFile(ParsedProgram Read, StringRef File)
    : Parsed(std::move(Read)), File(File),
      Borrows(Parsed.Code.Locations.size() == 1) {
  if (!Borrows)
    return;
  Program &P = Parsed.Code;
  for (auto [Part, Line] : Parsed.Lines) {
    if (Part.What != ProgramPart::Value)
      continue;
    P.Functions[Part.Owner][Part.Index].Loc = P.Locations.size();
    P.Locations.emplace_back().Line = Line;
  }
}

void ProgramInFile::print(raw_ostream &OS) const {
  if (!Borrows)
    return maskpass::print(Parsed.Code, OS);
  Program P = Parsed.Code;
  P.Locations.resize(1);
  for (Function &F : P.Functions)
    for (Inst &I : F.Values)
      I.Loc = 0;
  for (Note &Remark : P.Remarks)
    Remark.Loc = 0;
  if (std::optional<Composition> &C = P.Composed) {
    C->FallbackLoc = 0;
    C->RefreshSites.assign(C->RefreshSites.size(), 0);
    C->PiniSites.assign(C->PiniSites.size(), 0);
  }
  maskpass::print(P, OS);
}

std::string ProgramInFile::placeOf(ProgramPart Part) const {
  return File + ":" + utostr(Parsed.lineOf(Part));
}

std::string ProgramInFile::placeOf(LocId Loc) const {
  const Location &Place = Parsed.Code.Locations[Loc];
  if (!Place.Line)
    return placeOf(ProgramPart());
  if (Borrows && Loc)
    return File + ":" + utostr(Place.Line);
  std::string Text;
  raw_string_ostream OS(Text);
  printEscapedString(Place.File, OS);
  OS << ":" << Place.Line << ":" << Place.Column;
  return Text;
}

Expected<std::vector<ProgramInFile>> readPrograms(StringRef Path) {
  constexpr uint64_t MostMebibytes = 256;
  const StringRef File = Path == "-" ? "<stdin>" : Path;
  auto TooLarge = [&] {
    return createStringError(File + ": the file is larger than " +
                             Twine(MostMebibytes) + " MiB");
  };
  if (uint64_t Size = 0;
      !sys::fs::file_size(Path, Size) && Size > MostMebibytes << 20)
    return TooLarge();
  ErrorOr<std::unique_ptr<MemoryBuffer>> Text =
      MemoryBuffer::getFileOrSTDIN(Path);
  if (!Text)
    return createStringError(File + ": " + Text.getError().message());
  if ((*Text)->getBufferSize() > MostMebibytes << 20)
    return TooLarge();
  Expected<std::vector<ParsedProgram>> Parsed =
      parsePrograms((*Text)->getBuffer(), File);
  if (!Parsed)
    return Parsed.takeError();
  std::vector<ProgramInFile> Programs;
  for (ParsedProgram &Each : *Parsed)
    Programs.emplace_back(std::move(Each), File);
  return Programs;
}

} // namespace maskpass::tool

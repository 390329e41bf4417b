//===- TextFile.h - A program, and the file that it came from -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_OPT_TEXTFILE_H
#define MASKPASS_TOOLS_MASK_OPT_TEXTFILE_H

#include "maskpass/Program/Parser.h"

namespace maskpass::tool {

/// A program without locations borrows the lines of its file, so that a pass's
/// refusal has a place. They are never printed.
class ProgramInFile {
public:
  ProgramInFile(ParsedProgram Read, llvm::StringRef File);

  Program &code() { return Parsed.Code; }
  void print(llvm::raw_ostream &OS) const;

  /// Such as "chi.mask:12", or "chi.c:3:9" for a location in the source.
  std::string placeOf(LocId Loc) const;
  std::string placeOf(ProgramPart Part) const;

private:
  ParsedProgram Parsed;
  std::string File;
  bool Borrows;
};

/// "-" is the standard input.
llvm::Expected<std::vector<ProgramInFile>> readPrograms(llvm::StringRef Path);

} // namespace maskpass::tool

#endif

//===- Parser.h - Reads the text form of programs -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file docs/mask-opt.md defines the form, and print() writes it. The two lose
/// nothing but the numbers of the values, and those that no block lists.
#ifndef MASKPASS_PROGRAM_PARSER_H
#define MASKPASS_PROGRAM_PARSER_H

#include "maskpass/Program/Verifier.h"

#include <map>

namespace maskpass {

struct ParsedProgram {
  Program Code;
  /// Where each part stands in the text, from 1.
  std::map<ProgramPart, unsigned> Lines;

  /// That of the program if the part has none.
  unsigned lineOf(ProgramPart Part) const;
};

/// Each program of Text, verified. An error reads "File:line: cause".
llvm::Expected<std::vector<ParsedProgram>> parsePrograms(llvm::StringRef Text,
                                                         llvm::StringRef File);

} // namespace maskpass

#endif

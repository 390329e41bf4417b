//===- FunctionParser.h - Reads the text form of one function -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PROGRAM_TEXT_FUNCTIONPARSER_H
#define MASKPASS_LIB_PROGRAM_TEXT_FUNCTIONPARSER_H

#include "Reader.h"

#include "maskpass/Program/Parser.h"

#include "llvm/ADT/StringMap.h"

namespace maskpass::text {

/// A function or symbol, by its name or as #n.
struct Reference {
  std::string Name;
  std::optional<uint32_t> Number;
  unsigned Line = 0;

  static Reference read(Reader &In);
};

/// The functions or the symbols of a program. They may share names.
class Directory {
public:
  explicit Directory(llvm::StringRef What) : What(What) {}
  void add(llvm::StringRef Name);
  /// Fails unless exactly one is meant.
  uint32_t find(const Reference &Wanted, Reader &In) const;

private:
  static constexpr uint32_t Several = ~0u;

  const llvm::StringRef What;
  llvm::StringMap<uint32_t> Numbers;
  uint32_t Count = 0;
};

/// What the code of a program can name.
struct ProgramScope {
  Directory Functions{"function"}, Symbols{"symbol"};
  llvm::StringMap<uint32_t> Tables, FieldOperations;

  /// A call may come before its callee.
  struct Call {
    size_t Caller;
    ValueId Value;
    Reference Callee;
  };
  std::vector<Call> Calls;
};

/// Reads the name of a table, field operation, slot or block, which must be new
/// to Declared, and gives it the next number there.
llvm::StringRef declare(Reader &In, llvm::StringMap<uint32_t> &Declared);

/// Reads from after the word `function` to the line after the last block.
void parseFunction(Reader &In, ProgramScope &Scope, ParsedProgram &Out);

} // namespace maskpass::text

#endif

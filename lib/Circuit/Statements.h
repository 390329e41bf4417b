//===- Statements.h - Splits a circuit file into statements and tokens ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CIRCUIT_STATEMENTS_H
#define MASKPASS_LIB_CIRCUIT_STATEMENTS_H

#include "maskpass/Circuit/CircuitFile.h"

#include "llvm/ADT/SmallVector.h"

namespace maskpass::circuit_file {

enum class Keyword : uint8_t {
  None,
  In,
  Out,
  Xor,
  And,
  Or,
  Not,
  Refresh,
  Negate,
  ShiftLeft,
  ShiftRight,
  RotateLeft,
  RotateRight,
  Constant,
  ConstantAll,
};

Keyword keywordOf(llvm::StringRef Token);
bool isName(llvm::StringRef Token);
bool isNumber(llvm::StringRef Token);
/// Quoted for a message, and cut short if it is long.
std::string quoted(llvm::StringRef Token);

/// Steps through the lines that hold more than blanks and comments.
class Statements {
public:
  Statements(llvm::StringRef Text, llvm::StringRef FileName)
      : Text(Text), Rest(Text), FileName(FileName) {}

  /// False at the end. A character that cannot occur is a token of its own.
  bool next();
  llvm::ArrayRef<llvm::StringRef> tokens() const { return Tokens; }
  unsigned line() const { return Line; }

  CircuitFile::Range rangeOf(llvm::StringRef Part) const {
    return {uint32_t(Part.data() - Text.data()), uint32_t(Part.size())};
  }
  CircuitFile::Range statement() const { return rangeOf(Current); }
  llvm::Error error(const llvm::Twine &Cause) const;
  llvm::Error tooManyGates(const CircuitLimits &Limits) const;

private:
  void split();

  llvm::StringRef Text, Rest, FileName, Current;
  llvm::SmallVector<llvm::StringRef, 8> Tokens;
  unsigned Line = 0;
};

llvm::Error parseNamed(Statements In, const CircuitLimits &Limits,
                       CircuitFile &File);
llvm::Error parseIndexed(Statements In, const CircuitLimits &Limits,
                         CircuitFile &File);

} // namespace maskpass::circuit_file

#endif

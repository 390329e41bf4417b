//===- Verifier.h - Checks that a program is well formed ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The rules of the three levels, as Program.h states them. The passes
/// rely on these, and check none themselves. Nothing here is about security:
/// that a word shows what its Exposure says is for mask-verify to prove.
#ifndef MASKPASS_PROGRAM_VERIFIER_H
#define MASKPASS_PROGRAM_VERIFIER_H

#include "maskpass/Program/Program.h"

#include <tuple>

namespace maskpass {

/// Something in a program that has a line of its own in the text form.
struct ProgramPart {
  enum Kind : uint8_t {
    Whole,
    Composition,
    Parameter,
    Table,
    FieldOperation,
    Location,
    Remark,
    // These belong to function number Owner.
    Function,
    Slot,
    Block,
    Exit, ///< The end of block number Index.
    Value,
  };
  Kind What = Whole;
  size_t Index = 0, Owner = 0;

  bool operator<(const ProgramPart &O) const {
    return std::tie(What, Index, Owner) < std::tie(O.What, O.Index, O.Owner);
  }
};

struct Malformation {
  ProgramPart In;
  std::string Cause;
};

/// The first rule of the level P.At that P breaks, if any.
std::optional<Malformation> verify(const Program &P);

/// Whether the legal level allows I, which is well formed at the source level.
bool isLegal(const Function &F, const Inst &I);
/// Whether I may be an operand.
bool hasResult(const Inst &I);
/// Whether I, which is no leaf or parameter, gives a wide address.
bool isWideByOperands(const Function &F, const Inst &I);

} // namespace maskpass

#endif

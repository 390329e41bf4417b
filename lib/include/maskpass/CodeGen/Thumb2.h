//===- Thumb2.h - Thumb-2 code for a shared program -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_CODEGEN_THUMB2_H
#define MASKPASS_CODEGEN_THUMB2_H

#include "maskpass/Program/Program.h"

#include "llvm/ADT/StringMap.h"

namespace maskpass {

/// Where the code of each source position starts in one function.
struct FunctionLines {
  struct Row {
    std::string Label;
    LocId Loc;
  };
  /// Labels are spelled as in the assembly.
  std::string Name, Begin, End;
  std::vector<Row> Rows;
};

/// What one call of an entry takes.
struct EntryStack {
  /// The deepest the stack gets, without what plain callees take.
  uint32_t Bytes = 0;
  /// Of its body and of all that it calls.
  std::vector<StackFrame> Frames;
};

struct ThumbCode {
  /// For the module's assembly. Each function is a local AAPCS function under
  /// its Function::Name, and every other label starts with such a name.
  std::string Assembly;
  /// One for each entry.
  std::vector<EntryStack> Stacks;
  /// See estimateCycles().
  double Cycles = 0;
  /// Empty without Target::DebugInfo.
  std::vector<FunctionLines> Lines;
};

enum class Addressing : uint8_t { Absolute, FromPc, FromR9 };

/// What the code must keep to, beyond its Target.
struct Platform {
  bool ReservesR9 = false, ReservesR11 = false;
  /// For each of Program::Symbols whose address is taken.
  llvm::StringMap<Addressing> Symbols;
  Addressing Tables = Addressing::Absolute;
};

/// P is at the shared level, and each Op::Gadget in it has a tuned routine. If
/// it is the code of a bundle, Bodies are its entries.
llvm::Expected<ThumbCode> emitThumb(Program &P,
                                    const Platform &Conventions = {},
                                    llvm::ArrayRef<unsigned> Bodies = {});

} // namespace maskpass

#endif

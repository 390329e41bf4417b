//===- GccFlags.h - What each of gcc's flags can change -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file docs/flags.md has the same for users. A flag that no list names is
/// passed to clang, and is an error if clang lacks it or ignores it.
#ifndef MASKPASS_TOOLS_MASK_CC_GCCFLAGS_H
#define MASKPASS_TOOLS_MASK_CC_GCCFLAGS_H

#include "CompileCommand.h"

namespace maskpass {

bool startsWithAny(llvm::StringRef Word,
                   llvm::ArrayRef<llvm::StringRef> Prefixes);

/// It steers gcc's driver, assembler or link, and never goes to clang.
bool isForGccAlone(const Flag &F);

/// It only tunes code or asks for a report, so it is dropped if clang lacks it.
bool isHarmless(llvm::StringRef Option);

/// Clang accepts it, but does not make of it what gcc does.
bool isRefused(const Flag &F);

/// A flag that changes the meaning of some sources, in a way that clang lacks.
struct Dialect {
  /// What it changes, and how to write a source that does not depend on it.
  llvm::StringRef Changes, Fix;
};
std::optional<Dialect> dialectOf(llvm::StringRef Option);

/// The limit on alignment that clang takes from -fpack-struct[=N].
std::optional<llvm::StringRef> packingOf(llvm::StringRef Option);

} // namespace maskpass

#endif

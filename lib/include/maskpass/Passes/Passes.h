//===- Passes.h - The one list of passes, and how they are run ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The plugin runs the whole list, mask-check its start, and mask-opt the
/// passes that it is asked for. A pass does nothing where the settings do not
/// call for it.
#ifndef MASKPASS_PASSES_PASSES_H
#define MASKPASS_PASSES_PASSES_H

#include "maskpass/Program/Program.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace maskpass {

struct Bundle;

struct ProgramPass {
  llvm::StringRef Name;
  /// A name for it and its neighbours together; may be empty.
  llvm::StringRef Group;
  Level Takes, Gives;
  /// A refusal is a MaskError.
  llvm::Error (*Run)(Program &);
  llvm::StringRef Summary;
  /// For a bundle, if it is not enough to run on all its functions.
  llvm::Error (*RunOnMembers)(Bundle &) = nullptr;
};

using PassRange = llvm::ArrayRef<ProgramPass>;

/// In the order in which they take a program from the source level to shares.
PassRange allPasses();
/// The pass or the group of this name. The error lists the names.
llvm::Expected<PassRange> passesNamed(llvm::StringRef Name);
/// The list up to the end of a pass or group, which must exist.
PassRange passesThrough(llvm::StringRef Name);

struct PassOptions {
  /// Called after each pass that succeeds.
  llvm::function_ref<void(const ProgramPass &)> After = nullptr;
  /// Runs the verifier after every pass, and not only where the level changes.
  bool VerifyEach = false;
};

/// Stops at the first MaskError. A program that the verifier refuses, at the
/// start or later, is an internal error.
llvm::Error runPasses(Program &P, PassRange Passes,
                      const PassOptions &Options = {});
llvm::Error runPasses(Bundle &Whole, PassRange Passes,
                      const PassOptions &Options = {});

} // namespace maskpass

#endif

//===- Inputs.h - From the files on the command line to firmware ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_INPUTS_H
#define MASKPASS_TOOLS_MASK_SIM_INPUTS_H

#include "Options.h"
#include "Process.h"

namespace maskpass::sim {

struct Subject {
  std::unique_ptr<Firmware> Code;
  /// The entry's, if a harness was generated for it.
  std::optional<Settings> Masking;
};

/// Loads linked firmware. Anything else is first masked if it is source, and
/// linked with a harness, using the installation at Prefix.
llvm::Expected<Subject> loadSubject(const Options &O, llvm::StringRef Prefix);

/// The strictest that any entry in File was compiled for; without entries, the
/// value model.
Model modelOfSignatures(const binary::Image &File);

// The steps that a comparison takes too.

llvm::Expected<binary::Image> openImage(const std::string &Path);

/// One of ARMBuildAttrs, or 0 if the object does not state it.
unsigned attributeOf(const binary::Image &Object, unsigned Tag);

/// On failure: "could not " and then Purpose.
llvm::Error runTo(const llvm::Twine &Purpose, const Words &Command);

/// Masks Sources together, with the compiler flags of O.
llvm::Error maskSources(const Options &O, llvm::StringRef Prefix,
                        const Words &Sources, const std::string &Object);

} // namespace maskpass::sim

#endif

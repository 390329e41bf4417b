//===- Commands.h - What mask-sim can do with firmware --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMMANDS_H
#define MASKPASS_TOOLS_MASK_SIM_COMMANDS_H

#include "Options.h"

namespace maskpass::sim {

// Each prints its report and gives the tool's exit status.

llvm::Expected<int> measureCost(const Firmware &Code, const Options &O);

/// Masking is that of the entry if the harness was generated, or else null.
llvm::Expected<int> testLeakage(const Firmware &Code, const Options &O,
                                const Settings *Masking);

/// Builds what it runs itself, using the installation at Prefix.
llvm::Expected<int> compareWithPlain(const Options &O, llvm::StringRef Prefix);

} // namespace maskpass::sim

#endif

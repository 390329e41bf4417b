//===- Programs.h - Builds the masked and the plain program ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_PROGRAMS_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_PROGRAMS_H

#include "../Options.h"
#include "Call.h"
#include "Probes.h"

namespace maskpass::sim::compare {

/// Both lie in one address space, so that the adapters can call either.
struct Programs {
  static constexpr uint32_t PlainBase = 0x08000000, MaskedBase = 0x10000000;
  static constexpr uint32_t SramBytes = 64 << 20;
  /// Missing symbol i stands at MissingBase + i * MissingStep, in no memory.
  static constexpr uint32_t MissingBase = 0x04000000, MissingStep = 0x1000;

  std::optional<binary::Image> Plain, Masked;
  std::vector<std::string> Missing;
  bool IsArmV8 = false;
  std::vector<Call> Calls;
  std::vector<Site> Sites;
};

/// Uses the installation at Prefix.
llvm::Expected<Programs> buildPrograms(const Options &O,
                                       llvm::StringRef Prefix);

} // namespace maskpass::sim::compare

#endif

//===- Options.h - The command line ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_OPTIONS_H
#define MASKPASS_TOOLS_MASK_SIM_OPTIONS_H

#include "Campaign.h"
#include "Checkers.h"
#include "Recorder.h"

namespace maskpass::sim {

/// How to call a masked entry. The maps are by parameter name.
struct HarnessConfig {
  std::string Entry;
  std::map<std::string, uint64_t> Arguments, Sizes;
  std::map<std::string, std::string> Fixed;
  /// The secrets that are random in the random class; empty for all.
  std::vector<std::string> Varied;
  /// How many shares are random; 0 for all.
  unsigned Shares = 0;
  std::vector<std::string> CompilerFlags;
  std::string SourceOut, FirmwareOut;
  /// One of the flags that set the above, if any was given.
  std::string FlagGiven;
};

struct CompareConfig {
  /// Inputs for each entry; 0 without --compare.
  uint64_t Count = 0;
  /// Those of the masked objects.
  std::vector<std::string> Sources;
};

struct Options {
  std::vector<std::string> Inputs;
  MachineConfig Machine;
  HarnessConfig Harness;
  bool Json = false;
  std::optional<bool> OnlyUnicorn;

  uint64_t Regions = 0;
  bool Profile = false;

  CampaignConfig Campaign;
  RecordConfig Record;
  std::optional<Model> Leakage;
  bool AluResult = false, Control = false;
  uint64_t Sites = 8;

  CompareConfig Compare;
};

/// Words start with the name of the program. --help and --version end it.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Words);

} // namespace maskpass::sim

#endif

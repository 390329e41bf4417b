//===- EntryGroup.h - Entries that share masked code ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PLUGIN_ENTRYGROUP_H
#define MASKPASS_LIB_PLUGIN_ENTRYGROUP_H

#include "Plugin.h"

namespace maskpass {

/// Translates entries of one goal and one set of settings, so that they have
/// their large helpers in common. Returns false if any is refused.
bool translateTogether(Frontend &Front, llvm::ArrayRef<MaskedEntry *> Entries);

/// Parts translated entries into the smallest sets that have no function in
/// common.
std::vector<std::vector<MaskedEntry *>>
partBySharedCode(llvm::ArrayRef<MaskedEntry *> Entries);

struct EntryGroup {
  /// Takes translated entries through the stages as one bundle. Their own code
  /// stays as it is, and they learn of their proofs and the remarks.
  static llvm::Expected<EntryGroup>
  stage(llvm::ArrayRef<MaskedEntry *> Members);

  /// The bundle's code, with its ties to the module.
  MaskedEntry Whole;
  std::vector<MaskedEntry *> Members;
  /// The function of each member.
  std::vector<unsigned> Bodies;
};

} // namespace maskpass

#endif

//===- Profile.h - Where the cycles go ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_PROFILE_H
#define MASKPASS_TOOLS_MASK_SIM_PROFILE_H

#include "Machine.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/JSON.h"

namespace maskpass::sim {

class Profile {
public:
  void add(const Instruction &I, unsigned Cycles, uint64_t RandomWords) {
    ByInstruction[&I].add({Cycles, 1, RandomWords, 0});
  }
  void clear() { ByInstruction.clear(); }

  void printText(llvm::raw_ostream &OS, const Firmware &Code) const;
  void addAttributes(llvm::json::OStream &Json, const Firmware &Code) const;

private:
  /// The dearest first. An instruction without a name is left out.
  using Table = std::vector<std::pair<std::string, Counters>>;
  Table
  groupBy(llvm::function_ref<std::string(const Instruction &)> Name) const;
  std::array<std::pair<llvm::StringRef, Table>, 3>
  tables(const Firmware &Code) const;

  llvm::DenseMap<const Instruction *, Counters> ByInstruction;
};

} // namespace maskpass::sim

#endif

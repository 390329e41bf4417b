//===- Spill.h - Which values are in registers when -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The first half of allocating a block. It names no register yet.
#ifndef MASKPASS_LIB_CODEGEN_SPILL_H
#define MASKPASS_LIB_CODEGEN_SPILL_H

#include "Hazards.h"
#include "Pacing.h"

#include "maskpass/CodeGen/InstrInfo.h"

#include "llvm/ADT/bit.h"

namespace maskpass::codegen {

/// What the steps of allocation share.
struct AllocationContext {
  const MFunction &F;
  const InstrInfo &Isa;
  Hazards &Rules;
  RegSet Usable;
  /// At the start of the current block.
  Pacing Generator = {};

  unsigned registers() const { return llvm::popcount(Usable); }
};

/// What a block is given, and what it has to leave.
struct Boundary {
  llvm::SmallVector<VReg, MaxRegs> InRegisters;
  std::vector<VReg> InMemory;
  /// The values that are wanted after the block, with how long after.
  std::vector<std::pair<VReg, uint32_t>> Wanted;

  /// A distance for values that are next wanted in memory.
  static constexpr uint32_t ToMemory = 1u << 24;
};

struct SpilledBlock {
  /// With spills, reloads and repeated constants, and with last uses marked.
  std::vector<MInst> Code;
  /// The wanted values that are in registers at the end.
  llvm::SmallVector<VReg, MaxRegs> InRegisters;
  /// The values that came in a register and were given up, and those of them
  /// that had not even been read.
  llvm::SmallVector<VReg, MaxRegs> Displaced, Unread;
};

class Spiller {
public:
  explicit Spiller(const AllocationContext &Context);

  SpilledBlock run(llvm::ArrayRef<MInst> Code, const Boundary &Ends);

private:
  struct Held {
    VReg Value;
    /// Where in the output its spill would go.
    uint32_t SpillAt;
    bool CameIn, Read;
  };

  void findNextUses(llvm::ArrayRef<MInst> Code, const Boundary &Ends);
  Held *find(VReg V);
  void evict(Held &Victim);
  void makeRoom(const MInst &For, uint32_t Now);
  void fetch(VReg V, const MInst &For, uint32_t Now);
  void step(MInst I, uint32_t Now);
  void stepOverCall(MInst I);
  void mergeSpills();
  void markLastUses();
  unsigned registersDuring(const MInst &I, unsigned Before);
  void gatherLoads(unsigned AtEntry);

  const MFunction &F;
  Hazards &Rules;
  unsigned Registers;
  bool LoadsOverlap;
  // Indexed by value.
  std::vector<uint32_t> Next;
  std::vector<uint8_t> HasCopy, Live;
  /// The use after each definition and use, the last one first.
  std::vector<uint32_t> Later;
  llvm::SmallVector<Held, MaxRegs> File;
  std::vector<std::pair<uint32_t, VReg>> Spills;
  SpilledBlock Out;
};

} // namespace maskpass::codegen

#endif

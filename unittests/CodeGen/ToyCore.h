//===- ToyCore.h - A made-up core, and a back end for it ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file It differs from the Cortex-M4 wherever the machine layer could assume
/// too much. It has 32 registers, with the arguments from 20, and no AND-NOT.
/// Loads do not overlap, and share a bus with the ALU's result. A stored word
/// passes the second operand port. Its XOR may have only two addresses.
#ifndef MASKPASS_UNITTESTS_CODEGEN_TOYCORE_H
#define MASKPASS_UNITTESTS_CODEGEN_TOYCORE_H

#include "maskpass/CodeGen/InstrInfo.h"

namespace maskpass::toy {

using namespace codegen;

constexpr Reg Zero = 0, Link = 1, StackPointer = 2;
extern const TargetInfo ToyCore;

enum Opcode : uint8_t { Copy = 40, Xor, And, Not, AddImmediate };

class ToyInstrInfo : public InstrInfo {
public:
  explicit ToyInstrInfo(bool TiedXor = false)
      : InstrInfo(ToyCore), TiedXor(TiedXor) {}

  MInst move(VReg V) const override;
  MInst gate(Gate Which, VReg Dst, VReg A, VReg B) const override;
  bool hasAndNot() const override { return false; }
  MInst addConstant(VReg Dst, VReg A, int32_t Bytes) const override;
  uint32_t baseFor(uint32_t Address) const override { return Address; }

  unsigned cycles(const MInst &I) const override {
    return I.Code == MOp::Load ? Core.Cycles.Load : 1;
  }
  int registerCost(const MInst &, Reg) const override { return 0; }

  Drives drives(const MInst &I) const override;
  llvm::SmallVector<MInst, 2> aluSeparators(Reg Clears, Reg) const override;
  MInst loadSeparator(const Frame &Stack, Reg Into) const override;
  MInst storeSeparator(const Frame &Stack, const MInst *Over,
                       Reg) const override;
  unsigned clearedByPrologue() const override { return 0; }
  unsigned clearedByEpilogue() const override { return 0; }

  RegSet registersForSpills(const Frame &) const override { return 0; }
  void resolveFrame(MFunction &F) const override;

private:
  bool TiedXor;
};

} // namespace maskpass::toy

#endif

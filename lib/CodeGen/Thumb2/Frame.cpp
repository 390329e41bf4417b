//===- Frame.cpp - How Thumb-2 reaches the words of its frame -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Instructions.h"

#include <utility>

using namespace maskpass;
using namespace maskpass::thumb2;

/// Beyond the reach of SP, spill words are reached from LR.
RegSet Thumb2InstrInfo::registersForSpills(const Frame &Stack) const {
  return Stack.start(Area::Spill) + Stack[Area::Spill] <= MaxOffset + 1
             ? 0
             : regBit(LR);
}

static void resolveOffsets(const Frame &Stack, MBlock &B) {
  std::vector<MInst> Code;
  uint32_t InLr = None;
  for (MInst I : B.Insts) {
    if (I.Code == MOp::Call)
      InLr = None;
    if (I.Code == MOp::FrameAddress || I.isMemory())
      I.Imm = Stack.offsetOf(I);
    if ((I.isMemory() || I.Code == MOp::Compare) && I.A == None)
      I.RA = SP;
    if (I.isMemory() && I.RA == SP && I.Imm > MaxOffset) {
      MInst Base(MOp::FrameAddress, AnyPublic, None, None, I.Imm & ~MaxOffset);
      Base.RDst = I.RA = I.In == Area::Spill ? LR : I.RDst;
      if (I.In != Area::Spill || std::exchange(InLr, Base.Imm) != Base.Imm)
        Code.push_back(Base);
      I.Imm &= MaxOffset;
    }
    Code.push_back(I);
  }
  B.Insts = std::move(Code);
}

void Thumb2InstrInfo::resolveFrame(MFunction &F) const {
  for (MBlock &B : F.Blocks)
    resolveOffsets(F.Stack, B);
}

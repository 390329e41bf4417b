//===- ToyCore.cpp - A made-up core, and a back end for it ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "ToyCore.h"

using namespace maskpass;
using namespace maskpass::toy;

const TargetInfo toy::ToyCore = {
    "toy",
    {/*Count=*/32, /*Allocatable=*/0xfffffff8, /*Floats=*/0},
    {/*FirstArgument=*/20, /*Arguments=*/6, /*Result=*/21, StackPointer,
     /*FramePointer=*/3, Link, /*Scratch=*/31, /*CallerSaved=*/0xfff00000,
     /*CalleeSaved=*/0x000ffff8, /*StackAlignment=*/16, 0, 0},
    {/*Load=*/3, /*OverlappedLoad=*/3, 0, 0, 0, 0, 0, 0},
    {},
    {{"", "a register", LeakSourceInfo::PerRegister,
      eventSet(LeakEvent::WriteRegister)},
     {"", "the first port", LeakSourceInfo::Single,
      eventSet(LeakEvent::ReadFirst)},
     {"", "the second port", LeakSourceInfo::Single,
      eventSet(LeakEvent::ReadSecond)},
     {"", "the result bus", LeakSourceInfo::Single,
      eventSet(LeakEvent::Compute, LeakEvent::Load)},
     {"", "", LeakSourceInfo::Single, 0},
     {"", "the store bus", LeakSourceInfo::Single, eventSet(LeakEvent::Store)},
     {"", "", LeakSourceInfo::Single, 0},
     {"", "a memory word", LeakSourceInfo::PerAddress,
      eventSet(LeakEvent::Store)}}};

static MInst compute(Opcode Code, VReg Dst, VReg A, VReg B, uint32_t Imm = 0) {
  MInst I(MOp::Compute, Dst, A, B, Imm);
  I.Opcode = Code;
  I.Commutes = Code == Xor || Code == And;
  return I;
}

MInst ToyInstrInfo::move(VReg V) const { return compute(Copy, V, None, V); }

MInst ToyInstrInfo::gate(Gate Which, VReg Dst, VReg A, VReg B) const {
  assert(Which != Gate::AndNot && "the core has none");
  MInst I = compute(Which == Gate::Xor   ? Xor
                    : Which == Gate::And ? And
                                         : Not,
                    Dst, A, B);
  I.Tied = TiedXor && Which == Gate::Xor;
  return I;
}

MInst ToyInstrInfo::addConstant(VReg Dst, VReg A, int32_t Bytes) const {
  return compute(AddImmediate, Dst, A, None, Bytes);
}

/// Only a register drives a port.
Drives ToyInstrInfo::drives(const MInst &I) const {
  Drives Words;
  if (I.Code == MOp::Separator) {
    Words[LeakEvent::ReadFirst] = Words[LeakEvent::ReadSecond] =
        Words[LeakEvent::Compute] = AnyPublic;
  } else if (I.usesAlu()) {
    Words[LeakEvent::ReadFirst] = I.A;
    Words[LeakEvent::ReadSecond] = I.B;
    Words[LeakEvent::Compute] = I.Dst;
  } else if (I.Code == MOp::Store) {
    Words[LeakEvent::Store] = Words[LeakEvent::ReadSecond] = I.B;
  } else if (I.Code != MOp::Call) {
    Words[LeakEvent::Load] = I.Dst;
  }
  return Words;
}

llvm::SmallVector<MInst, 2> ToyInstrInfo::aluSeparators(Reg Clears, Reg) const {
  MInst I(MOp::Separator, AnyPublic, None, None);
  I.RDst = Clears;
  return {I};
}

MInst ToyInstrInfo::loadSeparator(const Frame &Stack, Reg Into) const {
  MInst I(MOp::Load, AnyPublic, None, None, Stack.start(Area::Quiet));
  I.RA = StackPointer;
  I.RDst = Into;
  return I;
}

MInst ToyInstrInfo::storeSeparator(const Frame &Stack, const MInst *Over,
                                   Reg) const {
  MInst I(MOp::Store, None, None, AnyPublic,
          Over ? Over->Imm : Stack.start(Area::Quiet));
  I.RA = Over ? Over->RA : StackPointer;
  I.RB = Zero;
  return I;
}

void ToyInstrInfo::resolveFrame(MFunction &F) const {
  for (MBlock &B : F.Blocks) {
    for (MInst &I : B.Insts) {
      if (I.isMemory() || I.Code == MOp::FrameAddress)
        I.Imm = F.Stack.offsetOf(I);
      if ((I.isMemory() || I.Code == MOp::Compare) && I.A == None)
        I.RA = StackPointer;
    }
  }
}

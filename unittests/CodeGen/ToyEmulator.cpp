//===- ToyEmulator.cpp - Runs finished code for the made-up core ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "ToyEmulator.h"

#include "llvm/ADT/STLExtras.h"

#include "gtest/gtest.h"

using namespace maskpass;
using namespace maskpass::toy;

void ToyEmulator::put(uint32_t &Source, uint32_t Word) {
  Transitions.push_back(std::exchange(Source, Word) ^ Word);
}

void ToyEmulator::write(Reg R, uint32_t Word) {
  put(ResultBus, Word);
  if (R == NoReg)
    return;
  put(Regs[R], Word);
  Written |= regBit(R);
}

uint32_t ToyEmulator::compute(const MFunction &F, const MInst &I) const {
  if (I.Code == MOp::Constant)
    return I.Imm;
  if (I.Code == MOp::FrameAddress)
    return Regs[StackPointer] + I.Imm;
  EXPECT_TRUE(!I.Tied || I.RDst == I.RA) << "in " << F.Name;
  switch (I.Opcode) {
  case Copy:
    return Regs[I.RB];
  case Not:
    return ~Regs[I.RB];
  case Xor:
    return Regs[I.RA] ^ Regs[I.RB];
  case And:
    return Regs[I.RA] & Regs[I.RB];
  default:
    EXPECT_EQ(I.Opcode, AddImmediate) << "in " << F.Name;
    return Regs[I.RA] + I.Imm;
  }
}

void ToyEmulator::execute(const MFunction &F, const MInst &I) {
  if (I.usesAlu() && I.RA != NoReg)
    put(FirstPort, Regs[I.RA]);
  if ((I.usesAlu() || I.Code == MOp::Store) && I.RB != NoReg)
    put(SecondPort, Regs[I.RB]);
  switch (I.Code) {
  case MOp::Compare: {
    const uint32_t A = Regs[I.RA], B = I.RB == NoReg ? I.Imm : Regs[I.RB];
    EXPECT_TRUE(I.When == Cond::Ne || I.When == Cond::Ls);
    Taken = I.When == Cond::Ne ? A != B : A <= B;
    return;
  }
  case MOp::Poll:
    write(I.RDst, 1);
    [[fallthrough]];
  case MOp::Load: {
    const uint32_t At = Regs[I.RA] + I.Imm;
    return write(I.RDst, At == RngData ? Random() : Memory.lookup(At));
  }
  case MOp::Store:
    put(StoreBus, Regs[I.RB]);
    return put(Memory[Regs[I.RA] + I.Imm], Regs[I.RB]);
  case MOp::Separator:
    put(FirstPort, 0);
    put(SecondPort, 0);
    return write(I.RDst, 0);
  case MOp::Call:
    if (const CallSite &Site = F.Calls[I.Imm]; !Site.Foreign)
      return call(*llvm::find_if(Code.Functions, [&](const MFunction &Callee) {
        return Callee.Name == Site.Callee;
      }));
    // The generator pushes each register in turn, and uses all that it may.
    for (Reg R = StackPointer + 1; R < 32; ++R) {
      put(StoreBus, Regs[R]);
      if (ToyCore.Abi.CallerSaved & regBit(R))
        put(Regs[R], 0);
    }
    return write(ToyCore.Abi.Result, Random());
  default:
    return write(I.RDst, compute(F, I));
  }
}

void ToyEmulator::call(const MFunction &F) {
  const uint32_t Base = Regs[StackPointer] -= F.Stack.totalBytes();
  EXPECT_EQ(Base % 16, 0u);
  if (F.Stack[Area::Quiet])
    put(Memory[Base + F.Stack.start(Area::Quiet)], 0);
  for (const MBlock *B = &F.Blocks[0];;) {
    for (const MInst &I : B->Insts)
      execute(F, I);
    if (B->Ends == Block::Return)
      break;
    B = &F.Blocks[B->Edges[B->Ends == Block::Branch && !Taken].To];
  }
  for (uint32_t Offset = 0; Offset < F.Stack.WipedBytes; Offset += 4)
    put(Memory[Base + Offset], 0);
  Regs[StackPointer] += F.Stack.totalBytes();
}

uint32_t ToyEmulator::run(llvm::ArrayRef<uint32_t> Arguments) {
  Regs[StackPointer] = 0x20010000;
  llvm::copy(Arguments, Regs + ToyCore.Abi.FirstArgument);
  call(Code.Functions[0]);
  return Regs[ToyCore.Abi.Result];
}

//===- Frame.cpp - What a function saves and wipes ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Frame.h"

#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

static RegSet writtenRegisters(const MFunction &F, const InstrInfo &Isa,
                               RegSet Usable) {
  RegSet Written = Isa.registersForSpills(F.Stack);
  for (const MBlock &B : F.Blocks) {
    for (const MInst &I : B.Insts) {
      if (I.RDst != NoReg)
        Written |= regBit(I.RDst);
      if (I.Code == MOp::Call)
        Written |= regBit(Isa.Core.Abi.ReturnAddress) |
                   (F.Calls[I.Imm].Foreign ? 0 : Usable);
    }
  }
  return Written;
}

/// Only the entry keeps its caller's registers. Its callees may overwrite any.
static void chooseSaved(MFunction &F, const InstrInfo &Isa, RegSet Usable) {
  const CallingConvention &Abi = Isa.Core.Abi;
  RegSet Written = writtenRegisters(F, Isa, Usable);
  F.Stack.Saved = Written & regBit(Abi.ReturnAddress);
  if (F.IsEntry)
    F.Stack.Saved = (Written & Abi.CalleeSaved) | regBit(Abi.ReturnAddress) |
                    (~Usable & regBit(Abi.FramePointer));
}

/// The entry wipes for all its callees, unless they must each wipe their own
/// frame because the next callee would overwrite it with other shares.
static void chooseWiped(MFunction &F, const Settings &Options) {
  if (!Options.Order)
    return;
  bool EachItsOwn = Options.Leakage == Model::Transition;
  Frame &Stack = F.Stack;
  Stack.WipesBelow = F.IsEntry && !EachItsOwn;
  bool SpillsShares = llvm::any_of(F.Blocks, [&](const MBlock &B) {
    return llvm::any_of(B.Insts, [&](const MInst &I) {
      return I.isSpill() && !F.Values[I.B].isPublic();
    });
  });
  if (!F.IsEntry && !EachItsOwn)
    return;
  Area Last = Stack[Area::Far]    ? Area::Far
              : SpillsShares      ? Area::Spill
              : Stack[Area::Near] ? Area::Near
                                  : Area::Quiet;
  if (F.IsEntry || Last != Area::Quiet || Stack[Area::Outgoing])
    Stack.WipedBytes = Stack.start(Last) + Stack[Last];
}

void codegen::planFrame(MFunction &F, const InstrInfo &Isa,
                        const Settings &Options, RegSet Usable) {
  F.Stack.Alignment = Isa.Core.Abi.StackAlignment;
  chooseSaved(F, Isa, Usable);
  chooseWiped(F, Options);
}

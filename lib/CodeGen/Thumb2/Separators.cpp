//===- Separators.cpp - What Thumb-2 drives, and what clears it -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file SP is public and always at hand, so it is the word in between.
///
///   add sp, #0          both operand ports and the result
///   add rd, sp, #0      the same, and rd
///   ldr rd, [sp, #q]    the load bus, the common bus and rd
///   str sp, [sp, #q]    the store bus, the common bus and that word
#include "Instructions.h"

using namespace maskpass;
using namespace maskpass::thumb2;

Drives Thumb2InstrInfo::drives(const MInst &I) const {
  Drives Words;
  if (I.usesAlu()) {
    Words[LeakEvent::ReadFirst] = I.A;
    Words[LeakEvent::ReadSecond] = I.B == None ? AnyPublic : I.B;
    Words[LeakEvent::Compute] = I.Dst == None ? AnyPublic : I.Dst;
  } else if (I.Code == MOp::Separator) {
    Words[LeakEvent::ReadFirst] = Words[LeakEvent::ReadSecond] =
        Words[LeakEvent::Compute] = AnyPublic;
  } else if (I.Code == MOp::Poll) {
    // The test of the status may be a shift, which leaves the first port alone.
    Words[LeakEvent::ReadSecond] = Words[LeakEvent::Compute] = AnyPublic;
    Words[LeakEvent::Load] = I.Dst;
  } else if (I.Code == MOp::Load) {
    Words[LeakEvent::Load] = I.Dst;
  } else if (I.Code == MOp::Store) {
    Words[LeakEvent::Store] = I.B;
  }
  return Words;
}

MInst Thumb2InstrInfo::aluSeparator(Reg Clears) const {
  MInst I(MOp::Separator, AnyPublic, None, None);
  I.RDst = Clears;
  return I;
}

static MInst quietAccess(const Frame &Stack, MOp Code) {
  MInst I(Code, None, None, None, Stack.start(Area::Quiet));
  I.RA = SP;
  return I;
}

MInst Thumb2InstrInfo::loadSeparator(const Frame &Stack, Reg Into) const {
  MInst I = quietAccess(Stack, MOp::Load);
  I.Dst = AnyPublic;
  I.RDst = Into;
  return I;
}

MInst Thumb2InstrInfo::storeSeparator(const Frame &Stack,
                                      const MInst *Over) const {
  MInst I = Over ? *Over : quietAccess(Stack, MOp::Store);
  I.B = AnyPublic;
  I.RB = SP;
  return I;
}

/// In the transition model every function has a frame. It moves SP to make that
/// and to give it back, and writes the quiet word.
unsigned Thumb2InstrInfo::clearedByPrologue() const {
  return AluEvents | eventSet(LeakEvent::Store);
}

unsigned Thumb2InstrInfo::clearedByEpilogue() const { return AluEvents; }

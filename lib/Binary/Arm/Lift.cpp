//===- Lift.cpp - IT blocks, transfers, branches and events ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file An IT instruction has no operations. It only sets the mode, from which
/// each instruction of its block takes a guard:
///
///   ite eq                      mode 0      -> eq, then, else
///   moveq r0, #1                guard Z     r0 = Move 1
///   popne {r4, pc}              guard !Z    r4 = Load sp, 0
///                                           t0 = Load sp, 4
///                                           Jump t0
///                                           sp = Add sp, 8

#include "Lift.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::binary::arm {
namespace {

/// The immediate of the BKPT that asks for semihosting.
constexpr uint32_t Semihosting = 0xab;

Predicate predicateOf(Condition Test, bool Opposite) {
  // The rows of a truth table in which each flag is set.
  constexpr unsigned N = 0xaaaa, Z = 0xcccc, C = 0xf0f0, V = 0xff00;
  // Each odd condition is the opposite of the one before it.
  constexpr unsigned Even[] = {Z,  C, N, V, C & ~Z, ~(N ^ V), ~Z & ~(N ^ V),
                               ~0u};
  const unsigned Table = Even[unsigned(Test) / 2];
  return {uint16_t(Opposite == (unsigned(Test) % 2 != 0) ? Table : ~Table)};
}

// A mode has the block's condition in its low four bits. Above them is a bit
// for each instruction to come, set for an "else", and then one set bit.

Mode enterBlock(const Decoded &It) {
  return (It.ElseMask | 1 << It.Guarded) << 4 | unsigned(It.Test);
}

Mode advanceBlock(Mode In) {
  const unsigned Rest = In >> 5;
  return Rest <= 1 ? 0 : Rest << 4 | (In & 15);
}

Predicate guardOf(const Decoded &I, Mode In) {
  Predicate Guard;
  if (In != 0)
    Guard = predicateOf(Condition(In & 15), (In & 16) != 0);
  if (I.Code == ThumbOp::Branch)
    Guard.Table &= predicateOf(I.Test, false).Table;
  return Guard;
}

bool isTransfer(const Decoded &I) {
  return I.Kind == Decoded::Load || I.Kind == Decoded::Store;
}

unsigned cyclesOf(const Decoded &I, const Timing &Cycles) {
  if (!isTransfer(I))
    return I.Cycles ? Cycles.*I.Cycles : 1;
  const bool Buffered =
      I.Single && I.Kind == Decoded::Store && I.Index == NoReg;
  return Buffered ? 1 : Cycles.Load + I.Transferred.size() - 1;
}

StringRef groupOf(const Decoded &I) {
  if (I.Kind == Decoded::Load)
    return I.Base == SP ? "load from stack" : "load";
  if (I.Kind == Decoded::Store)
    return I.Base == SP ? "store to stack" : "store";
  if (I.Flow != Instruction::Straight || I.Kind == Decoded::IfThen)
    return "branch";
  if (I.Kind == Decoded::Compute && I.Written.empty())
    return "compare";
  switch (I.Code) {
  case ThumbOp::Eor:
    return "xor";
  case ThumbOp::And:
  case ThumbOp::Bic:
  case ThumbOp::Orr:
  case ThumbOp::Orn:
    return "and, or";
  case ThumbOp::Mvn:
    return "not";
  case ThumbOp::Mov:
    return I.ShiftAmount ? "shift, bit field" : "move";
  case ThumbOp::MovTop:
    return "move";
  case ThumbOp::FloatMove:
    return "move to or from FPU";
  default:
    if (I.Code >= ThumbOp::Add && I.Code <= ThumbOp::Rsb)
      return "add, subtract";
    if (I.Code >= ThumbOp::ShiftByRegister && I.Code <= ThumbOp::Clz)
      return "shift, bit field";
    if (I.Code >= ThumbOp::Mul && I.Code <= ThumbOp::UMaaL)
      return "multiply, divide";
    return "other";
  }
}

void describeAddress(const Decoded &I, Instruction &Out) {
  Out.Base =
      I.Base == PC ? Operand::constant(I.alignedPc()) : Operand::whole(I.Base);
  Out.Index = I.Index == NoReg ? Operand::constant(I.Offset)
                               : Operand::shiftedLeft(I.Index, I.ShiftAmount);
  Out.Width = I.Width;
  Out.Stores = I.Kind == Decoded::Store;
  Out.Overlaps = I.Single;
  if (I.Single && !Out.Stores)
    Out.Loaded = I.Transferred[0];
}

void appendLoad(Instruction &Out, Location To, Operand Base, Operand Index,
                uint8_t Bytes) {
  Out.Operations.push_back({Opcode::Load, To, Bytes, Base, Index, {}});
}

void liftTransfer(const Decoded &I, Instruction &Out) {
  constexpr Location Fetched = FirstTemporary, SavedBase = FirstTemporary + 1;
  Operand Base = Out.Base, Index = Out.Index;
  if (!Out.Stores && is_contained(drop_end(I.Transferred), I.Base)) {
    append(Out, Opcode::Copy, SavedBase, Base);
    Base = Operand::whole(SavedBase);
  }
  for (const Location R : I.Transferred) {
    if (Out.Stores) {
      Out.Operations.push_back(
          {Opcode::Store, NoLocation, I.Width, Base, Index, sourceOf(I, R)});
    } else if (R == PC) {
      appendLoad(Out, Fetched, Base, Index, I.Width);
      append(Out, Opcode::Jump, NoLocation, Operand::whole(Fetched));
    } else if (I.SignExtends) {
      appendLoad(Out, Fetched, Base, Index, I.Width);
      append(Out, Opcode::Move, R,
             Operand::field(Fetched, 0, 8 * I.Width, /*Signed=*/true));
    } else {
      appendLoad(Out, R, Base, Index, I.Width);
    }
    // Only a single transfer has a register for its index.
    Index = Operand::constant(Index.Keep + 4);
  }
  if (I.WritesBack)
    append(Out, Opcode::Add, I.Base, Base, Operand::constant(I.Increment));
}

void liftBranch(const Decoded &I, Instruction &Out) {
  const Operand Target = Operand::constant(I.Target | ThumbBit);
  const Operand Base = sourceOf(I, I.Base);
  if (I.Code == ThumbOp::BranchTable) {
    constexpr Location Entry = FirstTemporary;
    appendLoad(Out, Entry, Base, Operand::shiftedLeft(I.Index, I.ShiftAmount),
               I.Width);
    append(Out, Opcode::Add, Entry, Operand::shiftedLeft(Entry, 1),
           Operand::constant((I.Address + 4) | ThumbBit));
    append(Out, Opcode::Jump, NoLocation, Operand::whole(Entry));
  } else if (I.Code == ThumbOp::BranchIfZero) {
    append(Out, Opcode::JumpIfZero, NoLocation, Target, Base);
  } else if (I.Code == ThumbOp::BranchIfNotZero) {
    append(Out, Opcode::JumpIfNotZero, NoLocation, Target, Base);
  } else {
    append(Out, Opcode::Jump, NoLocation,
           I.Code == ThumbOp::Branch ? Target : Base);
  }
  if (I.isCall())
    append(Out, Opcode::Copy, LR, Operand::constant(I.next() | ThumbBit));
}

/// Arm defines few uses of the PC as an operand, and LLVM lets some others by.
bool misusesPc(const Decoded &I) {
  const bool Written = I.Flow != Instruction::Straight;
  if (I.Code == ThumbOp::FloatMove)
    return Written;
  if (I.Kind != Decoded::Compute)
    return I.Index == PC || (I.WritesBack && I.Base == PC);
  const bool Plain =
      (I.Code == ThumbOp::Mov || I.Code == ThumbOp::Add) && I.ShiftAmount == 0;
  return !Plain && (Written || is_contained(I.Sources, PC) || I.Addend == PC);
}

void liftOperations(const Decoded &I, Instruction &Out) {
  switch (misusesPc(I) ? ThumbOp::Opaque : I.Code) {
  case ThumbOp::Nop:
    return;
  case ThumbOp::IfThen:
    // Arm leaves the effect of one inside a block open.
    if (Out.In != 0)
      Out.Operations.emplace_back();
    return;
  case ThumbOp::Opaque:
    Out.Operations.emplace_back();
    if (I.Kind == Decoded::Compute)
      Out.Events.push_back(I.Written.empty()
                               ? Event{LeakEvent::Compute, AllOnes, 0, 0, 0}
                               : Event{LeakEvent::Compute, I.Written[0], 0});
    return;
  case ThumbOp::Trap:
    append(Out, Opcode::Trap, NoLocation, {});
    return;
  case ThumbOp::Breakpoint:
    append(Out,
           I.Constant == Semihosting ? Opcode::HostCall : Opcode::Unmodelled, 0,
           Operand::whole(0), Operand::whole(1));
    return;
  case ThumbOp::FloatMove:
    for (const auto &[To, From] : zip(I.Written, I.Transferred))
      append(Out, Opcode::Copy, To, sourceOf(I, From));
    return;
  case ThumbOp::Load:
  case ThumbOp::Store:
    return liftTransfer(I, Out);
  default:
    if (I.Kind != Decoded::Compute)
      return liftBranch(I, Out);
    liftCompute(I,
                I.Flags == Decoded::SetsFlags ||
                    (I.Flags == Decoded::SetsFlagsOutsideIt && Out.In == 0),
                Out);
  }
}

void addRead(const Decoded &I, LeakEvent What, Location R, Instruction &Out) {
  if (const Operand Read = sourceOf(I, R); R != NoReg)
    Out.Events.push_back({What, Read.From, Event::Before, 0, Read.Keep});
}

void addPortEvents(const Decoded &I, Instruction &Out) {
  const auto OnPort = [&](LeakEvent Port, Location R) {
    if (R != Immediate)
      addRead(I, Port, R, Out);
  };
  if (I.Kind == Decoded::Compute) {
    addRead(I, LeakEvent::ReadFirst, I.Sources[0], Out);
    addRead(I, LeakEvent::ReadSecond, I.Sources[1], Out);
    OnPort(LeakEvent::RegisterOnFirst, I.Sources[0]);
    OnPort(LeakEvent::RegisterOnSecond, I.Sources[1]);
  } else if (isTransfer(I)) {
    OnPort(LeakEvent::RegisterOnFirst, I.Base);
    OnPort(LeakEvent::RegisterOnSecond, I.Index);
  }
  if (I.Kind == Decoded::Store)
    for (const Location R : I.Transferred)
      OnPort(I.Single && I.Index == NoReg ? LeakEvent::RegisterOnSecond
                                          : LeakEvent::RegisterOnFirst,
             R);
  if (I.ReadsDestination && !I.Written.empty())
    addRead(I, LeakEvent::ReadDestination, I.Written[0], Out);
  if (I.Kind == Decoded::Load)
    Out.Events.push_back({LeakEvent::LoadAddress, AllOnes});
}

void addTransferEvents(const Decoded &I, Instruction &Out) {
  const uint32_t Width = maskTrailingOnes<uint32_t>(8 * I.Width);
  for (const auto &[N, R] : enumerate(I.Transferred)) {
    const Operand Moved = sourceOf(I, R);
    if (Out.Stores) {
      Out.Events.push_back({LeakEvent::Store, Moved.From, Event::Before,
                            uint8_t(4 * N), Moved.Keep & Width});
      addRead(I, LeakEvent::StoreWholeRegister, R, Out);
      continue;
    }
    // What was loaded into the PC cannot be read back, and counts as 0.
    for (const LeakEvent What : {LeakEvent::Load, LeakEvent::LoadWholeWord})
      Out.Events.push_back({What, Moved.From, 0, 0, R == PC ? 0 : Width});
  }
}

} // namespace

Operand sourceOf(const Decoded &I, Location R) {
  if (R == NoReg || R == Immediate)
    return Operand::constant(R == NoReg ? 0 : I.Constant);
  return R == PC ? Operand::constant(I.Address + 4) : Operand::whole(R);
}

Instruction liftDecoded(const Decoded &I, Mode In, const Timing &Cycles) {
  Instruction Out;
  Out.Address = I.Address;
  Out.Size = I.Size;
  Out.Flow = I.Flow;
  Out.In = In;
  Out.After = I.Kind == Decoded::IfThen ? enterBlock(I) : advanceBlock(In);
  Out.Guard = guardOf(I, In);
  Out.MovesStack = I.MovesStack;
  Out.Cycles = cyclesOf(I, Cycles);
  Out.SameTimeIfSkipped = I.Kind == Decoded::Compute && Out.Cycles == 1 &&
                          I.Flow == Instruction::Straight &&
                          I.Flags != Decoded::SetsFlags;
  Out.FoldsAfter = I.Kind == Decoded::IfThen ? 2 : 0;
  Out.Target = I.Target;
  Out.Text = I.Text;
  Out.Group = groupOf(I);

  if (isTransfer(I))
    describeAddress(I, Out);
  addPortEvents(I, Out);
  liftOperations(I, Out);
  if (I.Kind == Decoded::Store)
    addTransferEvents(I, Out);
  for (const Location R : I.Written)
    Out.Events.push_back({LeakEvent::WriteRegister, R, 0});
  if (I.Kind == Decoded::Load)
    addTransferEvents(I, Out);
  return Out;
}

} // namespace maskpass::binary::arm

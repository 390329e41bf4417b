//===- Instruction.h - A decoded Thumb-2 instruction ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_BINARY_INSTRUCTION_H
#define MASKPASS_BINARY_INSTRUCTION_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>

namespace maskpass::binary {

/// r0 to r15 are 0 to 15, and s0 to s31 are 16 to 47.
using Reg = uint8_t;
constexpr Reg SP = 13, LR = 14, PC = 15, S0 = 16, NumRegs = 48;
constexpr Reg Immediate = 0xfe, NoReg = 0xff;

std::string registerName(Reg R);

/// In the order of their encodings.
enum class Condition : uint8_t {
  Eq,
  Ne,
  Cs,
  Cc,
  Mi,
  Pl,
  Vs,
  Vc,
  Hi,
  Ls,
  Ge,
  Lt,
  Gt,
  Le,
  Always
};

llvm::StringRef nameOf(Condition Test);

enum class ShiftKind : uint8_t { Lsl, Lsr, Asr, Ror, Rrx };

/// What an instruction computes. A and B are Instruction::Sources, B after the
/// barrel shifter, and C is Instruction::Addend. Semantics.h evaluates these.
enum class Opcode : uint8_t {
  /// Decoded for the cycle and leakage models only: floating-point arithmetic,
  /// SIMD, saturation, exclusive accesses and system instructions.
  Opaque,
  Nop,

  // TST, TEQ, CMP and CMN are And, Eor, Sub and Add with nothing written.
  // Shifts by a constant, MOVW and ADR are Mov, and BFC is Bic.
  Mov,
  Mvn,
  And,
  Bic,
  Orr,
  Orn,
  Eor,
  Add,
  Adc,
  Sub,
  Sbc,
  Rsb,
  MovTop,
  /// A shifted by the low byte of B, as Instruction::Shift says.
  ShiftByRegister,
  /// Width bits of B from Lsb, extended. Also UXTB and its kin, which add A if
  /// they have one.
  ExtractUnsigned,
  ExtractSigned,
  /// A with the low Width bits of B at Lsb.
  Insert,
  /// PKHBT takes its low half from A, and PKHTB its high half.
  PackLow,
  PackHigh,
  Rev,
  Rev16,
  RevSh,
  RBit,
  Clz,
  Mul,
  Mla,
  Mls,
  UDiv,
  SDiv,
  /// Written is the low word, then the high one.
  UMulL,
  SMulL,
  UMlaL,
  SMlaL,
  UMaaL,

  Load,
  Store,
  /// VMOV: Transferred[i] is copied to Written[i].
  FloatMove,
  IfThen,
  /// To Target, if Test holds. Calls also write LR.
  Branch,
  /// To Target, if Base is zero, or is not.
  BranchIfZero,
  BranchIfNotZero,
  /// To the address in Base.
  BranchToRegister,
  /// TBB and TBH, through the entry of Width bytes at Base + Index * Width.
  BranchTable,
  /// BKPT; Constant is its number.
  Breakpoint,
  /// UDF.
  Trap,
};

struct Instruction {
  enum Class : uint8_t { Compute, Load, Store, IfThen, Other };
  enum Control : uint8_t { Straight, MayBranch, Branches };
  enum FlagUse : uint8_t { KeepsFlags, SetsFlags, SetsFlagsOutsideIt };

  uint32_t Address = 0;
  uint8_t Size = 0;
  Class Kind = Other;
  Opcode Code = Opcode::Opaque;
  /// As if it stood outside any IT block.
  Control Flow = Straight;
  FlagUse Flags = KeepsFlags;
  /// On a Cortex-M4, before pipelining, folding and branch refill.
  uint8_t Cycles = 1;
  bool MovesStack = false;
  /// Results first, then an updated base. Never holds the PC: a write of that
  /// shows in Flow.
  llvm::SmallVector<Reg, 4> Written;

  /// Compute: the operands on ports A and B, as LeakEvent defines them.
  Reg Sources[2] = {NoReg, NoReg};
  /// The third operand of MLA and its kin.
  Reg Addend = NoReg;
  /// The operand that is Immediate.
  uint32_t Constant = 0;
  /// Whether Constant was encoded rotated, so that its top bit is the carry.
  bool ConstantCarries = false;
  /// Applies to operand B, or to Index.
  ShiftKind Shift = ShiftKind::Lsl;
  uint8_t ShiftAmount = 0;
  uint8_t Lsb = 0;
  /// Bits of a field, or bytes for each transferred register.
  uint8_t Width = 4;

  /// Load and Store: upwards from Base + (Index << ShiftAmount) + Offset. A
  /// Base of PC stands for alignedPc(). May hold the PC.
  llvm::SmallVector<Reg, 4> Transferred;
  Reg Base = NoReg, Index = NoReg;
  int32_t Offset = 0;
  /// What is added to Base afterwards, if WritesBack.
  int32_t Step = 0;
  bool WritesBack = false, SignExtends = false;
  /// LDR or STR, of any width, of one core register.
  bool Single = false;

  /// Of a conditional branch, or of the first instruction after IT.
  Condition Test = Condition::Always;
  uint32_t Target = 0;
  /// IfThen: the length of the block, and bit i for an "else" in place i.
  uint8_t Guarded = 0, ElseMask = 0;

  /// The disassembly, without the condition of an enclosing IT.
  std::string Text;

  uint32_t next() const { return Address + Size; }
  uint32_t alignedPc() const { return (Address + 4) & ~3u; }
  bool isCall() const {
    return (Code == Opcode::Branch || Code == Opcode::BranchToRegister) &&
           !Written.empty();
  }
};

} // namespace maskpass::binary

#endif

//===- Machine.h - Thumb-2 code before it is text -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Instruction selection gives SSA over virtual registers. Allocation
/// then fills in real registers and keeps the virtual ones, because they say
/// what each word may reveal. Flags never live from one MInst to the next.
#ifndef MASKPASS_MACHINE_H
#define MASKPASS_MACHINE_H

#include "maskpass/Program/Program.h"

#include <map>

namespace maskpass::thumb {

using VReg = uint32_t;
constexpr VReg None = ~0u;

using Reg = uint8_t;
constexpr Reg FramePointer = 7, SP = 13, LR = 14, NumRegs = 15, NoReg = 0xff;
using RegSet = uint16_t;
constexpr RegSet regBit(Reg R) { return RegSet(1u << R); }
constexpr unsigned ArgumentRegs = 4;
constexpr uint32_t MaxOffset = 4095;

enum class Opc : uint8_t {
  // Dst = A op X, where X is B after its shift, or Imm if there is no B.
  Eor,
  And,
  Orr,
  Bic,
  Orn,
  Add,
  Sub,
  Rsb,
  // Dst = op X.
  Mov,
  Mvn,
  Rev,
  Ubfx, ///< Width bits of B from bit Amount.
  Sbfx,
  ShiftBy, ///< A shifted by B.
  Mul,
  UDiv,
  SDiv,
  AddSp,   ///< SP + B.
  SetIf,   ///< 1 if A and X compare as When, else 0.
  Compare, ///< A, or SP, against X, for the branch that ends the block.

  // These have no operand, and are repeated rather than spilled.
  Constant,
  Address,      ///< Of MFunction::Symbols[Imm].
  FrameAddress, ///< Of byte Imm of the area In.

  /// Width bytes at A + Imm, or at A + shifted B. A is SP if it is None, and
  /// the start of the area In is added to Imm.
  Load,
  Store, ///< Of B, likewise.
  /// Waits at the generator's status register near B, then loads from A + Imm.
  Poll,
  Call, ///< MFunction::Calls[Imm].
  /// Puts public words on both ports, on the result, and in RDst if any.
  Separator,
  /// Only orders other instructions while they are scheduled.
  Fence,
};

enum class Shift : uint8_t { Ror, Lsl, Lsr, Asr };

/// A condition and its opposite differ in the lowest bit.
enum class Cond : uint8_t { Eq, Ne, Lo, Hs, Lt, Ge, Hi, Ls, Gt, Le, Carry };
inline Cond opposite(Cond C) { return Cond(uint8_t(C) ^ 1); }

/// The parts of a frame, from SP upwards.
enum class Area : uint8_t {
  Elsewhere,
  Outgoing,
  /// One public word, for the loads and stores that separate others.
  Quiet,
  Near,
  Spill,
  Far,
  Incoming,
};

struct MInst {
  Opc Code = Opc::Fence;
  Shift By = Shift::Ror;
  uint8_t Amount = 0, Width = 4;
  Cond When = Cond::Ne;
  Area In = Area::Elsewhere;
  Reg RDst = NoReg, RA = NoReg, RB = NoReg;
  /// For a call, a bit for each argument that arrives in a register.
  uint8_t HeldArgs = 0;
  /// The register's value is not read again.
  bool KillsA = false, KillsB = false, DeadDst = false;
  /// It yields a fresh random word.
  bool Draws = false;
  bool Volatile = false, ReadOnly = false;
  VReg Dst = None, A = None, B = None;
  uint32_t Imm = 0;
  /// As Access::Region, and the share that the address belongs to, if known.
  uint32_t Region = 0;
  int32_t Share = -1;
  /// In Area::Spill, the number of the word.
  uint32_t Slot = None;
  /// The inline gadget that it is part of, from 1.
  uint32_t Gadget = 0;
  LocId Loc = 0;

  MInst() = default;
  MInst(Opc Code, VReg Dst, VReg A, VReg B, uint32_t Imm = 0)
      : Code(Code), Dst(Dst), A(A), B(B), Imm(Imm) {}

  bool usesAlu() const { return Code <= Opc::FrameAddress; }
  bool isMemory() const { return Code == Opc::Load || Code == Opc::Store; }
  bool isSpill() const { return Code == Opc::Store && In == Area::Spill; }
  bool isReload() const { return Code == Opc::Load && In == Area::Spill; }
  bool isShifted() const { return Amount != 0; }
  bool commutes() const {
    return Code <= Opc::Orr && B != None && !isShifted();
  }
};

/// The gadgets whose outputs a word may be computed from. They are numbered in
/// source order; those before the last 64 are all taken to count.
struct Ancestry {
  uint32_t Newest = 0;
  /// Bit k stands for gadget Newest - k.
  uint64_t Recent = 0;

  static Ancestry only(uint32_t Gadget) { return {Gadget, 1}; }
  static Ancestry upTo(uint32_t Gadget) { return {Gadget, ~uint64_t(0)}; }
  void merge(Ancestry Other);
  bool has(uint32_t Gadget) const {
    return Gadget <= Newest &&
           (Newest - Gadget >= 64 || (Recent >> (Newest - Gadget) & 1));
  }
};

struct Value {
  Exposure Shows;
  /// Its share index means nothing outside this run of the block.
  bool Passing = false;
  /// A wire of the two-share gadget that a routine applies to shares Pair.
  bool InPair = false;
  uint16_t Pair[2] = {0, 0};
  /// For a wire, its gadget.
  uint32_t Gadget = 0;
  Ancestry From;
  /// Index into MFunction::Recipes if it can be made again from nothing.
  uint32_t Recipe = None;

  bool isPublic() const { return Shows.What == Exposure::Public; }
  bool isWire() const { return Shows.isWire(); }
  bool hasFixedShare() const {
    return Shows.What == Exposure::Share && !Passing;
  }
};

/// Every function's first values stand for words that it no longer names.
constexpr VReg AnyPublic = 0, AnyWord = 1;
constexpr VReg anyShare(unsigned Index) { return 2 + Index; }

struct MEdge {
  BlockId To = 0;
  std::vector<VReg> Args;
};

struct MBlock {
  std::vector<VReg> Params;
  /// Before a Branch, the last one is its Compare.
  std::vector<MInst> Insts;
  Block::Exit Ends = Block::Trap;
  VReg Result = None;
  llvm::SmallVector<MEdge, 2> Edges;
  double Weight = 1;
  /// The instructions already stand in a good order.
  bool Ordered = false;
};

struct CallSite {
  std::string Callee;
  /// Code that we did not write, which may save or overwrite any register.
  bool Foreign = false;
  llvm::SmallVector<VReg, ArgumentRegs> Args;
};

struct Frame {
  /// In bytes, indexed by Area.
  uint32_t Size[unsigned(Area::Incoming)] = {};
  RegSet Saved = 0;
  /// Bytes below SP that our own callees use.
  uint32_t Below = 0;
  /// Bytes above SP to clear before returning, and whether Below as well.
  uint32_t WipedBytes = 0;
  bool WipesBelow = false;

  uint32_t &operator[](Area A) { return Size[unsigned(A)]; }
  uint32_t start(Area A) const;
  /// What the prologue subtracts from SP once it has saved the registers.
  uint32_t localBytes() const;
  uint32_t totalBytes() const { return start(Area::Incoming); }
};

struct MFunction {
  MFunction(std::string Name, unsigned Shares);

  std::string Name;
  bool IsEntry = false;
  std::vector<Value> Values;
  std::vector<MInst> Recipes;
  /// In reverse post-order until allocation, then in the order of the text.
  std::vector<MBlock> Blocks;
  std::vector<CallSite> Calls;
  std::vector<std::string> Symbols;
  Frame Stack;

  VReg addValue(const Value &V = {});
  /// The value that How makes; one for each different instruction.
  VReg repeatable(MInst How);
  VReg constant(uint32_t Imm) {
    return repeatable({Opc::Constant, None, None, None, Imm});
  }
  VReg frameAddress(Area In, uint32_t Offset);
  VReg addressOf(llvm::StringRef Symbol);
  bool isRepeatable(VReg V) const { return Values[V].Recipe != None; }
  const MInst &recipe(VReg V) const { return Recipes[Values[V].Recipe]; }

  /// The instruction that puts a fresh random word in Dst.
  MInst draw(VReg Dst, const Settings &Options);
  MInst call(CallSite Site, VReg Dst = None);

  /// Calls Visit on each value that I reads.
  template <class Visitor>
  void forEachUse(const MInst &I, Visitor Visit) const {
    if (I.A != None)
      Visit(I.A);
    if (I.B != None)
      Visit(I.B);
    if (I.Code == Opc::Call)
      for (VReg Arg : Calls[I.Imm].Args)
        Visit(Arg);
  }

private:
  std::map<std::tuple<Opc, Area, uint32_t>, VReg> Repeatables;
};

/// Whether a data-processing instruction can hold Imm.
bool isModifiedImmediate(uint32_t Imm);

/// By the Cortex-M4's manual, without branches and callees.
unsigned countCycles(llvm::ArrayRef<MInst> Code);

} // namespace maskpass::thumb

#endif

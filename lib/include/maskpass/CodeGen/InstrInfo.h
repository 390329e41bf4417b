//===- InstrInfo.h - What the machine layer asks of an instruction set ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Besides this, a back end has only to select instructions before
/// lower(), and to print them after it. Each MInst carries its own operands and
/// constraints, and the core's description has the registers.
#ifndef MASKPASS_CODEGEN_INSTRINFO_H
#define MASKPASS_CODEGEN_INSTRINFO_H

#include "maskpass/CodeGen/MachineIR.h"

#include "llvm/ADT/bit.h"

#include <array>

namespace maskpass::codegen {

/// The word that an instruction has for each event; None if it has no such
/// event. Its write of RDst is understood. The events happen in the order of
/// their numbers. It is always safe to leave out one whose word is public.
class Drives {
public:
  /// Stands for what RDst held.
  static constexpr VReg OldContents = None - 1;

  Drives() { Words.fill(None); }
  VReg &operator[](LeakEvent Event) { return Words[unsigned(Event)]; }
  VReg operator[](LeakEvent Event) const { return Words[unsigned(Event)]; }
  void set(unsigned Events, VReg Word) {
    for (; Events; Events &= Events - 1)
      Words[llvm::countr_zero(Events)] = Word;
  }

private:
  std::array<VReg, NumLeakEvents> Words;
};

constexpr unsigned FirstPortEvents = eventSet(LeakEvent::ReadFirst,
                                              LeakEvent::RegisterOnFirst),
                   SecondPortEvents = eventSet(LeakEvent::ReadSecond,
                                               LeakEvent::RegisterOnSecond),
                   AluEvents = FirstPortEvents | SecondPortEvents |
                               eventSet(LeakEvent::Compute),
                   LoadEvents =
                       eventSet(LeakEvent::Load, LeakEvent::LoadWholeWord),
                   StoreEvents = eventSet(LeakEvent::Store,
                                          LeakEvent::StoreWholeRegister);

class InstrInfo {
public:
  explicit InstrInfo(const TargetInfo &Core) : Core(Core) {}
  virtual ~InstrInfo() = default;

  const TargetInfo &Core;

  // The instructions that the machine layer makes itself.

  /// A copy of V, which it reads as B.
  virtual MInst move(VReg V) const = 0;
  /// AndNot complements B. Not has only a B.
  enum class Gate : uint8_t { Xor, And, AndNot, Not };
  virtual MInst gate(Gate Which, VReg Dst, VReg A, VReg B) const = 0;
  virtual bool hasAndNot() const = 0;
  virtual MInst addConstant(VReg Dst, VReg A, int32_t Bytes) const = 0;
  /// The base from which a load best reaches a device's register.
  virtual uint32_t baseFor(uint32_t Address) const = 0;

  // Costs.

  /// On its own, and for a call without the callee.
  virtual unsigned cycles(const MInst &I) const = 0;
  /// What it costs to put I's result in R, such as a longer encoding, in
  /// sixteenths of a cycle. I's operands have their registers.
  virtual int registerCost(const MInst &I, Reg R) const = 0;

  // Leakage.

  /// I has its registers. Until the frame is resolved, this may be a guess.
  virtual Drives drives(const MInst &I) const = 0;
  // A separator may read the register Public, unless that is NoReg.
  /// The ways to put a public word in Clears, unless that is NoReg, and in the
  /// sources of AluEvents. If none reaches all of those, each reaches some.
  /// They write no other register.
  virtual llvm::SmallVector<MInst, 2> aluSeparators(Reg Clears,
                                                    Reg Public) const = 0;
  /// Loads the frame's quiet word.
  virtual MInst loadSeparator(const Frame &Stack, Reg Into) const = 0;
  /// Stores a public word where Over stores, or else in the quiet word.
  virtual MInst storeSeparator(const Frame &Stack, const MInst *Over,
                               Reg Public) const = 0;
  /// The events whose last word is public once a function has made its frame,
  /// and once it has returned.
  virtual unsigned clearedByPrologue() const = 0;
  virtual unsigned clearedByEpilogue() const = 0;

  // The frame.

  /// The registers that must stay free if every spill word is to be reached.
  virtual RegSet registersForSpills(const Frame &Stack) const = 0;
  /// Turns areas and spill words into offsets from a register.
  virtual void resolveFrame(MFunction &F) const = 0;

  // These follow from the above.

  Reg argument(unsigned Position) const {
    return Core.Abi.FirstArgument + Position;
  }
  /// The instruction that puts a fresh random word in Dst.
  MInst draw(MFunction &F, VReg Dst, const Settings &Options) const;
  /// Without branches and callees.
  unsigned countCycles(llvm::ArrayRef<MInst> Code) const;
};

} // namespace maskpass::codegen

#endif

//===- RoutineBuilder.h - Labelled code for a gadget's routine ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_ROUTINEBUILDER_H
#define MASKPASS_LIB_CODEGEN_ROUTINEBUILDER_H

#include "maskpass/CodeGen/InstrInfo.h"
#include "maskpass/Gadgets/Gadget.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace maskpass::codegen {

using VRegs = llvm::SmallVector<VReg, 8>;

/// Writes blocks whose instructions already stand in a good order.
class RoutineBuilder {
public:
  /// Looped says that share indices only tell the words of one block apart. The
  /// caller has drawn Given random words, and passes them on the stack.
  RoutineBuilder(const Program &P, const InstrInfo &Isa, std::string Name,
                 unsigned Arguments, bool Looped, unsigned Given = 0);

  MFunction F;
  VRegs Args;

  /// Of two words of one share.
  VReg gate(InstrInfo::Gate Which, VReg A, VReg B);
  VReg offset(VReg Pointer, int32_t Bytes);
  VReg load(unsigned Index, VReg Base, uint32_t Offset, Area In = {});
  void store(VReg Word, VReg Base, uint32_t Offset, Area In = {});
  void call(std::string Callee, const VRegs &Arguments);
  /// Applies G, a gadget on two shares whose wires are numbered as in Kind's.
  VRegs apply(GadgetKind Kind, const Gadget &G, VRegs Inputs);

  /// Under MASK_RNG_POOL, in loops that are not counted: the next Count words
  /// that are drawn are those below Pointer. Returns where they start.
  VReg drawBelow(VReg Pointer, unsigned Count);
  VReg emit(const MInst &I);

  /// With parameters that show what Like do. It returns unless told otherwise.
  BlockId addBlock(double Weight, const VRegs &Like = {});
  /// Goes on in that block, and returns its parameters.
  VRegs enter(BlockId Id);
  double weight() const { return F.Blocks[Current].Weight; }
  void jump(BlockId To, const VRegs &Arguments);
  void branch(Cond When, VReg A, VReg B, BlockId Taken, BlockId Other,
              const VRegs &TakenArgs, const VRegs &OtherArgs);
  /// Body gets the pointers, and how many shares past them it is to work.
  void forEachShare(unsigned Count, VRegs Pointers, llvm::ArrayRef<int> Strides,
                    llvm::function_ref<void(const VRegs &, unsigned)> Body);

private:
  void draw(VReg Dst);
  VReg share(unsigned Index);

  const Program &P;
  const InstrInfo &Isa;
  bool Looped;
  /// How many of the caller's random words are still unused.
  unsigned Given;
  /// Where the next word lies, after drawBelow().
  VReg WordsAt = None;
  uint32_t NextWord = 0;
  BlockId Current = 0;
  uint32_t Applied = 0;
};

} // namespace maskpass::codegen

#endif

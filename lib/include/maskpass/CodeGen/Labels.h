//===- Labels.h - What selection must keep of a program's shares ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The part of instruction selection that is the same on every target.
#ifndef MASKPASS_CODEGEN_LABELS_H
#define MASKPASS_CODEGEN_LABELS_H

#include "maskpass/CodeGen/MachineIR.h"

#include <map>

namespace maskpass::codegen {

/// Refuses a function of P in which a share could decide the time or an
/// address. The earlier stages leave none, so this is a last guard.
llvm::Error checkPublicOperands(const Program &P, unsigned Index);

/// Works out what each value of a function may reveal. It is given the values
/// in the order of their blocks.
class Labeller {
public:
  explicit Labeller(const Function &F) : F(F), Labels(F.Values.size()) {}

  /// Labels the parameters.
  void enter(BlockId Id);
  /// Returns the inline gadget that V's instructions belong to, or 0.
  uint32_t label(ValueId V);
  /// From here on, a load may yield an output of any gadget so far.
  void noteStoredShares() { SharesStored = true; }

  const WordLabel &operator[](ValueId V) const { return Labels[V]; }

private:
  const Function &F;
  std::vector<WordLabel> Labels;
  uint32_t Gadgets = 0;
  // These hold for the current block.
  bool SharesStored = false;
  std::map<Exposure::Owner, uint32_t> GadgetNumbers;
};

/// If I is a wire of a gadget that has Neighbours, its operands that are the
/// gadget's inputs, each with its wire.
llvm::SmallVector<std::pair<ValueId, uint32_t>, 2>
inputsOfWire(const Inst &I, unsigned Shares);

/// Drops the instructions that selection has made needless. Also forgets what a
/// word showed in its own block, if it leaves that block and is no plain share.
void removeUnused(MFunction &M);

} // namespace maskpass::codegen

#endif

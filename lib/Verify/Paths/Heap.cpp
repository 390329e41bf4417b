//===- Heap.cpp - Blocks of shares from the allocator ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Masked code gets and returns such a block through two plain routines.
/// Each is handed the address of its operands:
///
///   maskpass.allocate    in: a stride     out: share 0 or null, and its stride
///   maskpass.release     in: share 0, and its stride
///
/// They are not followed. A new block is a secret of its own, and all zero.

#include "Machine.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr int32_t StrideOperand = 8;
constexpr const char *Assumed = "the allocator gives new memory, and the "
                                "routines around it only zero a block";

/// Forgets all that was stored to it.
void clear(Path &P, ObjectId Block) {
  const auto IsOwn = [&](ObjectId Id) {
    const size_t Output = Id - Objects::FirstOutput;
    return Id == Block ||
           (Output < P.Pending.size() && P.Pending[Output].Buffer == Block);
  };
  for (const uint64_t Key : P.Memory.sortedKeys())
    if (IsOwn(Pages::addressOf(Key).Object))
      P.Memory.erase(Key);
  erase_if(P.Fields, [&](Pages::Address At) { return At.Object == Block; });
  P.Stale.erase(P.Stale.lower_bound({Block, INT32_MIN}),
                P.Stale.upper_bound({Block, INT32_MAX}));
  P.Written.erase(Block);
  P.Scrawled.erase(Block);
}

} // namespace

void Machine::allocate() {
  const std::optional<Spot> Operands = follow(numberIn(argument(0)));
  if (!Operands || Operands->In != Spot::Stack || Operands->Terms != 0)
    return giveUp("it is not known where the allocator leaves its block");
  Objects &Handed = Run.Entry.Handed;
  const ObjectId Block = Handed.blockFrom(scramble(
      Run.Calls.back().Point + numberIn(Core.Abi.ReturnAddress).Const));
  if (!P.Blocks.insert(Block).second)
    return giveUp("it may allocate here again before it frees the last block");
  Run.Assumptions.insert(Assumed);
  Storage.closeViews();
  clear(P, Block);
  Storage.store(*Operands, 4, Handed.addressOf(Block));
  Storage.store(Operands->plus(StrideOperand), 4, Handed.strideOf(Block));
}

void Machine::release() {
  const std::optional<Spot> Operands = follow(numberIn(argument(0)));
  if (!Operands || Operands->In != Spot::Stack)
    return giveUp("it is not known which block is freed");
  const Value Address = Storage.load(*Operands, 4),
              Stride = Storage.load(Operands->plus(StrideOperand), 4);
  if (!needPublic(Address, "the block to free") ||
      !needPublic(Stride, "the size of a block"))
    return;
  Run.Assumptions.insert(Assumed);
  // Of any other block, all that was stored must hold up as an output.
  const Objects &Handed = Run.Entry.Handed;
  const std::optional<ObjectId> Block =
      Table[open().numberOf(Address).Terms].Object;
  if (!Block || !Handed.isSecret(*Block) ||
      open().numberOf(Address) != Handed.addressOf(*Block) ||
      open().numberOf(Stride) != Handed.strideOf(*Block))
    return;
  Storage.closeViews();
  clear(P, *Block);
  P.Blocks.erase(*Block);
}

} // namespace maskpass::verify

//===- Transfers.cpp - The program's own loads and stores -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Transfers.h"

using namespace llvm;

namespace maskpass {

Access accessTo(ObjectId Id, unsigned Bytes, unsigned Align) {
  Access Mem;
  Mem.Region = Id;
  Mem.Bytes = Bytes;
  Mem.Align = std::min(Align, 4u);
  return Mem;
}

/// Whether the access has to be made a byte at a time.
static bool needsBytes(const Program &P, const Access &Mem) {
  return Mem.Bytes == 3 ||
         (Mem.Align < Mem.Bytes && !P.Machine.UnalignedAccess);
}

/// The same load just before, as a macro makes that names its argument twice.
static ValueId recentLoad(Builder &B, ValueId Address, ValueId Stride,
                          const Access &Mem) {
  constexpr size_t Window = 24;
  const Function &F = B.function();
  const auto [Base, Offset] = B.splitOffset(Address);
  for (ValueId V :
       reverse(ArrayRef(F.Blocks[B.Current].Insts).take_back(Window))) {
    const Inst &I = F[V];
    if (I.hasEffect() || Mem.Volatile)
      break;
    if (I.Code == Op::Load && I.Args[0] == Base && I.Imm == Offset &&
        I.Mem.Bytes == Mem.Bytes &&
        (I.isSecret() ? I.Args[1] : NoValue) == Stride)
      return V;
  }
  return NoValue;
}

ValueId emitLoad(Workspace &W, ValueId Address, ValueId Stride, Access Mem,
                 LocId Mark) {
  Builder &B = W.B;
  if (const ValueId Same = recentLoad(B, Address, Stride, Mem); Same != NoValue)
    return Same;
  const unsigned Parts = needsBytes(W.P, Mem) ? Mem.Bytes : 1;
  if (Parts > 1)
    Mem.Bytes = Mem.Align = 1;
  ValueId Value = B.constant(0);
  for (unsigned I = 0; I < Parts; ++I) {
    const ValueId Part = B.load(Address, Stride, I, Mem);
    if (Stride != NoValue)
      W.setMark(Part, Mark);
    Value = B.bitXor(Value, B.shl(Part, 8 * I));
  }
  return Value;
}

void emitStore(Workspace &W, ValueId Value, ValueId Address, ValueId Stride,
               Access Mem) {
  Builder &B = W.B;
  const unsigned Parts = needsBytes(W.P, Mem) ? Mem.Bytes : 1;
  if (Parts > 1)
    Mem.Bytes = Mem.Align = 1;
  for (unsigned I = 0; I < Parts; ++I)
    B.store(B.lshr(Value, 8 * I), Address, Stride, I, Mem);
}

} // namespace maskpass

//===- Legalize.cpp - From any operation to XOR and AND -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Legalize/Legalize.h"

#include "maskpass/Program/Builder.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {

static bool isLegal(const Function &F, const Inst &I) {
  auto isSecret = [&](ValueId V) { return F[V].isSecret(); };
  switch (I.Code) {
  case Op::Xor:
  case Op::Not:
  case Op::And:
  case Op::ByteSwap:
  case Op::Field:
  case Op::Share:
  case Op::Refresh:
  case Op::Declassify:
    return true;
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
  case Op::RotR:
  case Op::Store:
    return none_of(drop_begin(I.Args), isSecret);
  case Op::Select:
    return !isSecret(I.Args[0]);
  default:
    return none_of(I.Args, isSecret);
  }
}

/// The later stages apply whatever they are given to each share, so nothing
/// else may slip through.
static Error checkLegal(const Function &F) {
  for (const Block &Blk : F.Blocks)
    for (ValueId V : Blk.Insts)
      if (!isLegal(F, F[V]))
        return make_error<MaskError>(
            F[V].Loc, "cannot mask '" + nameOf(F[V].Code) +
                          "' on a secret; rewrite it with bitwise operations, "
                          "or declassify the operand");
  return Error::success();
}

/// Slicing pays for each lane of a product that is used, even as a sharing of
/// zero, so those lanes are masked off.
static void dropZeroLanes(Program &P, Function &F) {
  Builder B(P, F);
  std::vector<uint32_t> Zeros(F.Values.size());
  for (const Block &Blk : F.Blocks)
    for (ValueId V : Blk.Insts)
      Zeros[V] = F.isProduct(V) ? B.knownZero(V) : 0;
  for (B.Current = 0; B.Current < F.Blocks.size(); ++B.Current) {
    for (ValueId V : std::exchange(F.Blocks[B.Current].Insts, {})) {
      if (Zeros[V]) {
        B.Loc = F[V].Loc;
        const ValueId Product = B.append(F[V]), Used = B.constant(~Zeros[V]);
        F[V].Args = {Product, Used};
      }
      F.Blocks[B.Current].Insts.push_back(V);
    }
  }
}

Error dropZeroLanes(Program &P) {
  if (schemeOf(P.Options).isSliced())
    for (Function &F : P.Functions)
      dropZeroLanes(P, F);
  return Error::success();
}

Error checkLegal(Program &P) {
  for (const Function &F : P.Functions)
    if (Error Illegal = checkLegal(F))
      return Illegal;
  return Error::success();
}

} // namespace maskpass

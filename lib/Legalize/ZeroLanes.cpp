//===- ZeroLanes.cpp - The pass drop-zero-lanes ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Share slicing pays for each bit of a product that is used, even as a
/// sharing of zero, so those bits are masked off. For bytes:
///
///   $y = and $a, $b    -->    $p = and $a, $b
///                             $y = and $p, 0xff

#include "maskpass/Legalize/Legalize.h"

#include "maskpass/Program/Builder.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "drop-zero-lanes"

STATISTIC(NumNarrowed, "Products with bits masked off");

using namespace llvm;

namespace maskpass {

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
        F[V].By = GadgetKind::Isw;
        ++NumNarrowed;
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

} // namespace maskpass

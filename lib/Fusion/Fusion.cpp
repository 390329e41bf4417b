//===- Fusion.cpp - The pass fuse -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file On arrays of shares, each linear operation would be a loop that loads
/// and stores every share. This pass gathers them into few loops, between
/// batches of independent gadgets:
///
///   $3 = rotr $0, 1                 group
///   $4 = and.isw $3, $1               $3 = rotr $0, 1
///   $5 = xor $1, $2        -->        $5 = xor $1, $2
///   $6 = and.isw $5, $0             group
///   $7 = xor $6, $2                   $4 = and.isw $3, $1
///                                   group
///                                     $6 = and.isw $5, $0
///                                     $7 = xor $6, $2
///
/// The first group is one loop. The last XOR needs none, since the product's
/// routine takes it in. With few shares a block is unrolled instead, and its
/// groups only order the code so that few words are live.

#include "Grouping.h"

#include "maskpass/Schemes/GadgetUses.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "fuse"

STATISTIC(NumLoops, "Loops over the shares");
STATISTIC(NumInLoops, "Linear operations in those loops");
STATISTIC(NumRepeated, "Shifts and NOTs that are repeated");

using namespace llvm;

namespace maskpass {

/// An instruction that stands in several groups is copied.
static void reorder(Function &F, Block &B, ArrayRef<Group> Groups) {
  DenseMap<ValueId, ValueId> Latest;
  B.Insts.clear();
  for (const Group &G : Groups) {
    for (ValueId V : G.Insts) {
      auto [Placed, IsNew] = Latest.try_emplace(V, V);
      if (!IsNew) {
        Placed->second = F.Values.size();
        F.Values.push_back(Inst(F[V]));
        ++NumRepeated;
      }
      Inst &I = F[B.Insts.emplace_back(Placed->second)];
      I.StartsGroup = V == G.Insts.front();
      for (ValueId &Arg : I.Args)
        if (auto Copy = Latest.find(Arg); Copy != Latest.end())
          Arg = Copy->second;
    }
    if (G.What == Group::Region && B.Form == BlockForm::Rolled) {
      ++NumLoops;
      NumInLoops += G.Insts.size();
    }
  }
}

Error fuse(Program &P) {
  if (Error E = checkGadgets(P))
    return E;
  // A sliced word holds every share already.
  if (schemeOf(P.Options).isSliced())
    return Error::success();
  for_each(P.Functions, removeDeadCode);
  auto Rolled = chooseForms(P);
  for (auto [F, Groups] : zip_equal(P.Functions, Rolled)) {
    if (hasFieldOperation(F))
      continue;
    const BitVector Escaping = escapingValues(F);
    for (auto [B, OfBlock] : zip_equal(F.Blocks, Groups)) {
      if (B.Form == BlockForm::Unrolled)
        OfBlock = chooseGroups(P, F, B, Escaping, B.Form);
      reorder(F, B, OfBlock);
    }
  }
  return Error::success();
}

} // namespace maskpass

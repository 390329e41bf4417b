//===- Liveness.cpp - Which values cross which edges ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Liveness.h"

#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

FirstUses codegen::firstUses(const MFunction &F, llvm::ArrayRef<MInst> Code) {
  FirstUses First;
  uint32_t Distance = 0;
  for (const MInst &I : Code) {
    if (I.Code == MOp::Call)
      Distance = FarAway;
    F.forEachUse(I, [&](VReg V) { First.insert({V, Distance}); });
    Distance = std::min(Distance + 1, FarAway);
  }
  return First;
}

Liveness::Liveness(const MFunction &F)
    : LiveIn(F.Blocks.size()), Predecessors(F.Blocks.size()) {
  std::vector<BlockId> DefinedIn(F.Values.size(), None);
  std::vector<std::pair<VReg, BlockId>> Outside;
  for (BlockId Id = 0; Id < F.Blocks.size(); ++Id) {
    const MBlock &B = F.Blocks[Id];
    auto Use = [&](VReg V) {
      if (DefinedIn[V] != Id && !F.isRepeatable(V))
        Outside.emplace_back(V, Id);
    };
    for (VReg Param : B.Params)
      DefinedIn[Param] = Id;
    for (const MInst &I : B.Insts) {
      F.forEachUse(I, Use);
      if (I.Dst != None)
        DefinedIn[I.Dst] = Id;
    }
    for (const MEdge &E : B.Edges) {
      Predecessors[E.To].push_back(Id);
      llvm::for_each(E.Args, Use);
    }
    if (B.Result != None)
      Use(B.Result);
    Uses.push_back(firstUses(F, B.Insts));
  }

  // One value after the other, so a block that has it has it last.
  llvm::sort(Outside);
  for (auto [V, User] : Outside) {
    llvm::SmallVector<BlockId> Work{User};
    while (!Work.empty()) {
      BlockId Id = Work.pop_back_val();
      if (Id == DefinedIn[V] || (!LiveIn[Id].empty() && LiveIn[Id].back() == V))
        continue;
      LiveIn[Id].push_back(V);
      Work.append(Predecessors[Id]);
    }
  }
}

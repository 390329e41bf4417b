//===- Insertion.cpp - Puts refreshes into a rolled program ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Insertion.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::composition;

ValueId Insertion::create(Op Code, ValueId Of, LocId Loc) {
  Inst &I = F.Values.emplace_back();
  I.Code = Code;
  I.Domain = SharingDomain::Boolean;
  I.Args = {Of};
  I.Loc = Loc;
  return F.Values.size() - 1;
}

ValueId Insertion::sharedCopy(ValueId V, LocId Loc) {
  assert(F[V].isSecret() && !F[V].isLeaf());
  if (!After.contains(V))
    After[V] = create(Op::Refresh, V, Loc);
  return After[V];
}

void Insertion::refreshArgument(ValueId User, unsigned Argument) {
  ValueId V = F[User].Args[Argument];
  if (!F[V].isSecret())
    Before[User].push_back(V = create(Op::Share, V, F[User].Loc));
  Before[User].push_back(V = create(Op::Refresh, V, F[User].Loc));
  F[User].Args[Argument] = V;
}

void Insertion::finish() {
  for (Block &B : F.Blocks) {
    std::vector<ValueId> Insts;
    auto AddCopy = [&](ValueId V) {
      if (auto It = After.find(V); It != After.end())
        Insts.push_back(It->second);
    };
    for_each(B.Params, AddCopy);
    for (ValueId V : B.Insts) {
      append_range(Insts, Before.lookup(V));
      Insts.push_back(V);
      AddCopy(V);
    }
    B.Insts = std::move(Insts);
  }
}

//===- Joins.cpp - One join for a chain of else-ifs -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each `else if` has a join of its own, and at each join the whole state
/// may have to move between registers or arrays.
///
///   b2: jump b4($1)                b2: jump b5($1)
///   b3: jump b4($2)        -->     b3: jump b5($2)
///   b4($3): jump b5($3)

#include "Joins.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {

/// A loop keeps its one way in and its one way back.
static BitVector loopHeaders(const Function &F) {
  BitVector Headers(F.Blocks.size());
  for (auto [Id, B] : enumerate(F.Blocks))
    for (const Edge &E : B.Edges)
      if (E.To <= Id)
        Headers.set(E.To);
  return Headers;
}

void mergeJoins(Function &F) {
  const std::vector<unsigned> Uses = countUses(F);
  const BitVector Headers = loopHeaders(F);
  BitVector OnlyForwards(F.Blocks.size());
  for (auto [Id, B] : enumerate(F.Blocks))
    OnlyForwards[Id] = B.Insts.empty() && B.Ends == Block::Jump &&
                       !Headers[Id] && !Headers[B.Edges[0].To] &&
                       all_of(B.Params, [&, &Out = B.Edges[0]](ValueId Param) {
                         return Uses[Param] == unsigned(count(Out.Args, Param));
                       });
  if (OnlyForwards.none())
    return;

  for (Block &B : F.Blocks)
    for (Edge &E : B.Edges)
      while (OnlyForwards[E.To]) {
        const Block &Join = F.Blocks[E.To];
        Edge Onward = Join.Edges[0];
        for (ValueId &Arg : Onward.Args)
          if (auto Param = find(Join.Params, Arg); Param != Join.Params.end())
            Arg = E.Args[Param - Join.Params.begin()];
        E = std::move(Onward);
      }
  removeDeadCode(F);
}

} // namespace maskpass

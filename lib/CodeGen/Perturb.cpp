//===- Perturb.cpp - An order of a block that is close to another ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file One step of a search whose judge is the allocator itself. Moving x
/// down by three takes y along, which needs it:
///
///   x = a ^ b           u = c ^ d
///   u = c ^ d           v = u & c
///   y = x & a    -->    x = a ^ b
///   v = u & c           y = x & a
#include "Perturb.h"
#include "Dependences.h"

#include "maskpass/Support/Random.h"

#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

std::vector<MInst> codegen::perturb(llvm::ArrayRef<MInst> Code, uint64_t Seed) {
  constexpr size_t Lengths[] = {1, 1, 1, 2, 2, 4, 8},
                   Reaches[] = {3, 8, 24, 64};
  const SplitMix64 Random(Seed);
  const size_t At = Random[0] % Code.size();
  const size_t Length = Lengths[Random[1] % std::size(Lengths)];
  const size_t Distance =
      1 + Random[2] % Reaches[Random[3] % std::size(Reaches)];
  const bool Down = Random[4] % 2;

  std::vector<MInst> Result(Code.begin(), Code.end());
  size_t Begin = At, End = At;
  while (End - Begin < Length + Distance) {
    if (Down ? End == Code.size() || isBarrier(Code[End])
             : !Begin || isBarrier(Code[Begin - 1]))
      break;
    Down ? ++End : --Begin;
  }
  const Dependences G(Code.slice(Begin, End - Begin));
  std::vector<bool> Moves(G.size());
  std::vector<uint32_t> Order;
  for (uint32_t Step = 0; Step < G.size(); ++Step) {
    const uint32_t Node = Down ? Step : G.size() - 1 - Step;
    Moves[Node] =
        Step < Length || llvm::any_of(
                             Down ? G.Before[Node] : G.After[Node],
                             [&](uint32_t Other) { return Moves[Other]; });
    Order.push_back(Step);
  }
  std::stable_partition(Order.begin(), Order.end(),
                        [&](uint32_t Node) { return Moves[Node] != Down; });
  llvm::copy(G.arrange(Order), Result.begin() + Begin);
  return Result;
}

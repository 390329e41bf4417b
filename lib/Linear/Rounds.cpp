//===- Rounds.cpp - Where the rounds of written-out code begin ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A mask that never changes is easier to learn from many samples, so
/// each round takes a fresh word. But a block may hold several rounds, from a
/// macro or an unrolled loop. One ends when all the state that it was given has
/// been replaced by values that depend on its products:
///
///   b1($a, $b):                  still live from before the round
///     $c = $a ^ f($b)            $b
///     $d = $b ^ f($c)            nothing
///     $e = $c ^ f($d)            $d: its first product began the next round
///
/// Plain values, such as a key, are no state. Nor is what outlives a round.

#include "Rounds.h"

#include "maskpass/Linear/Linear.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::linear {

/// A shorter round would spend its time waiting for the generator.
constexpr unsigned FewestProducts = 4, MostProducts = 32;

BitVector roundStarts(const Function &F) {
  const BitVector Plain = plainValues(F);
  BitVector Starts(F.Values.size());
  const std::vector<unsigned> Uses = countUses(F);
  for (const Block &B : F.Blocks) {
    struct State {
      /// The last round with a product that it depends on.
      size_t Round;
      unsigned UsesLeft;
    };
    DenseMap<ValueId, State> Of;
    // By round. The parameters come from round 0.
    SmallVector<unsigned> Live = {0};
    unsigned Products = MostProducts;
    for (ValueId V : concat<const ValueId>(B.Params, B.Insts)) {
      size_t Round = 0;
      if (F.isProduct(V)) {
        if (Products == MostProducts ||
            (Products >= FewestProducts && !Live[Live.size() - 2])) {
          Starts.set(V);
          Live.push_back(0);
          Products = 0;
        }
        ++Products;
        Round = Live.size() - 1;
      }
      for (ValueId Arg : F[V].Args)
        if (const auto Known = Of.find(Arg); Known != Of.end()) {
          State &Read = Known->second;
          Round = std::max(Round, Read.Round);
          Live[Read.Round] -= !--Read.UsesLeft;
        }
      if (!Plain[V] && Uses[V]) {
        Of[V] = {Round, Uses[V]};
        ++Live[Round];
      }
    }
  }
  return Starts;
}

} // namespace maskpass::linear

//===- Shuffles.cpp - Regular permutations of a word's bits ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A swap moves many bits at once. This one exchanges the two middle
/// nibbles of each half word:
///
///   t = (x ^ x >> 4) & 0x00f000f0
///   x = x ^ t ^ t << 4

#include "Shuffles.h"

#include "Bits.h"

#include <numeric>
#include <set>

using namespace llvm;

namespace maskpass {

using Swap = std::pair<uint32_t, unsigned>;

/// Whether every bit takes part.
static bool isTotal(Swap S) { return !~(S.first | S.first << S.second); }

static unsigned operationsOf(Swap S) {
  if (!isTotal(S))
    return 4;
  return S.second == 16 ? 0 : S.second == 8 ? 1 : 3;
}

ValueId Shuffle::apply(Builder &B, ValueId X) const {
  for (auto [Mask, Distance] : Swaps) {
    if (!isTotal({Mask, Distance})) {
      ValueId Moving = B.mask(B.bitXor(X, B.lshr(X, Distance)), Mask);
      X = B.bitXor(X, Moving);
      X = B.bitXor(X, B.shl(Moving, Distance));
    } else if (Distance >= 8) {
      X = B.rotr(Distance == 8 ? B.make(Op::ByteSwap, {X}) : X, 16);
    } else {
      ValueId Down = B.mask(B.lshr(X, Distance), Mask);
      X = B.bitXor(Down, B.shl(B.mask(X, Mask), Distance));
    }
  }
  return X;
}

static std::vector<Swap> elementarySwaps() {
  auto clear = [](unsigned Bit) { return repeated(lowBits(Bit), 2 * Bit); };
  std::vector<Swap> All;
  for (unsigned High = 1; High < 32; High *= 2) {
    All.emplace_back(clear(High), High);
    for (unsigned Low = 1; Low < High; Low *= 2) {
      All.emplace_back(clear(High) & ~clear(Low), High - Low);
      All.emplace_back(clear(High) & clear(Low), High + Low);
    }
  }
  return All;
}

/// All 3,840, cheapest first, by Dijkstra's search.
static std::vector<Shuffle> allShuffles() {
  std::vector<Shuffle> All;
  std::set<std::array<uint8_t, 32>> Seen;
  std::multimap<unsigned, std::pair<size_t, Swap>> Queue = {{0, {0, {}}}};
  const std::vector<Swap> Swaps = elementarySwaps();
  for (; !Queue.empty(); Queue.erase(Queue.begin())) {
    auto [Parent, Last] = Queue.begin()->second;
    Shuffle Next;
    std::iota(Next.To.begin(), Next.To.end(), 0);
    if (!All.empty()) {
      Next = All[Parent];
      Next.Swaps.push_back(Last);
    }
    auto [Mask, Distance] = Last;
    for (uint8_t &At : Next.To)
      At += Mask >> At & 1               ? Distance
            : Mask << Distance >> At & 1 ? -Distance
                                         : 0;
    if (!Seen.insert(Next.To).second)
      continue;
    Next.Operations = Queue.begin()->first;
    for (Swap S : Swaps)
      Queue.insert({Next.Operations + operationsOf(S), {All.size(), S}});
    All.push_back(std::move(Next));
  }
  return All;
}

const Shuffle &bestShuffle(ArrayRef<BitMove> Moves) {
  static const std::vector<Shuffle> All = allShuffles();
  const Shuffle *Best = &All.front();
  unsigned Least = ~0u;
  for (const Shuffle &S : All) {
    unsigned Total = S.Operations, User = 0;
    if (Total >= Least)
      break;
    uint32_t Rotations = 0;
    for (BitMove Move : Moves) {
      if (std::exchange(User, Move.User) != Move.User)
        Total += 2 * popcount(std::exchange(Rotations, 0));
      Rotations |= 1u << ((Move.To - S.To[Move.From]) & 31);
    }
    Total += 2 * popcount(Rotations);
    if (Total < Least) {
      Least = Total;
      Best = &S;
    }
  }
  return *Best;
}

} // namespace maskpass

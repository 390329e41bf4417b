//===- CommonXors.cpp - Shares work among many XOR sums -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Here five XORs become three:
///
///   p = a ^ b ^ c           t = a ^ b
///   q = a ^ b ^ d    -->    p = t ^ c
///   r = a ^ b               q = t ^ d    r = t

#include "maskpass/Tables/CommonXors.h"

#include "llvm/ADT/STLExtras.h"

#include <queue>

using namespace llvm;

namespace maskpass {
namespace {

/// A pair that only one sum contains saves nothing.
constexpr unsigned MinUses = 2;

class PairFinder {
public:
  PairFinder(std::vector<std::vector<unsigned>> &Sums, unsigned Terms)
      : Sums(Sums), Holders(Terms), Counts(Terms) {
    for (unsigned S = 0; S < Sums.size(); ++S)
      for (unsigned Term : Sums[S])
        Holders[Term].push_back(S);
    for (unsigned Term = 0; Term < Terms; ++Term)
      offerPairsOf(Term);
  }

  std::vector<std::pair<unsigned, unsigned>> run();

private:
  void offerPairsOf(unsigned Term);

  std::vector<std::vector<unsigned>> &Sums;
  /// For each term, the sums that contain it, in order.
  std::vector<std::vector<unsigned>> Holders;
  std::vector<unsigned> Counts;
  /// Uses, then the pair. Uses only fall, so stale entries are put back.
  std::priority_queue<std::tuple<unsigned, unsigned, unsigned>> Queue;
};

} // namespace

void PairFinder::offerPairsOf(unsigned Term) {
  std::vector<unsigned> Met;
  for (unsigned S : Holders[Term])
    for (unsigned Other : Sums[S])
      if (Other < Term && !Counts[Other]++)
        Met.push_back(Other);
  for (unsigned Other : Met)
    if (unsigned Uses = std::exchange(Counts[Other], 0); Uses >= MinUses)
      Queue.emplace(Uses, Term, Other);
}

std::vector<std::pair<unsigned, unsigned>> PairFinder::run() {
  std::vector<std::pair<unsigned, unsigned>> Pairs;
  while (!Queue.empty()) {
    auto [Uses, X, Y] = Queue.top();
    Queue.pop();
    std::vector<unsigned> Both;
    std::set_intersection(Holders[X].begin(), Holders[X].end(),
                          Holders[Y].begin(), Holders[Y].end(),
                          std::back_inserter(Both));
    if (Both.size() < Uses) {
      if (Both.size() >= MinUses)
        Queue.emplace(Both.size(), X, Y);
      continue;
    }
    unsigned Pair = Holders.size();
    for (unsigned S : Both) {
      for (unsigned Term : {X, Y}) {
        erase(Sums[S], Term);
        erase(Holders[Term], S);
      }
      Sums[S].push_back(Pair);
    }
    Pairs.emplace_back(Y, X);
    Holders.push_back(std::move(Both));
    Counts.push_back(0);
    offerPairsOf(Pair);
  }
  return Pairs;
}

std::vector<std::pair<unsigned, unsigned>>
extractCommonXors(std::vector<std::vector<unsigned>> &Sums, unsigned Terms) {
  return PairFinder(Sums, Terms).run();
}

} // namespace maskpass

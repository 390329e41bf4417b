//===- WindowSearch.h - Local search for a cheaper order ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A window slides over the code. Within it instructions are moved at
/// random, and a move is kept unless it costs cycles in a model of the later
/// steps. The search is seeded and bounded by its moves, so the same input
/// gives the same order.
#ifndef MASKPASS_LIB_CODEGEN_WINDOWSEARCH_H
#define MASKPASS_LIB_CODEGEN_WINDOWSEARCH_H

#include "Dependences.h"

#include <random>

namespace maskpass::codegen {

struct SearchEffort {
  unsigned MovesPerInstruction;
  unsigned Seed;
};

/// An instruction, with the position of the next use of each of its values.
struct SearchItem {
  static constexpr uint32_t Never = ~0u;
  enum Kind : uint8_t { Nothing, Alu, Commuting, Load, Poll, Store };

  SearchItem() = default;
  SearchItem(const MInst &I, uint32_t Node);

  Kind What = Nothing;
  uint32_t Node = 0;
  VReg Dst = None, A = None, B = None;
  uint32_t NextDst = Never, NextA = Never, NextB = Never;
};

class WindowSearch {
public:
  virtual ~WindowSearch() = default;

  /// The next use of V that lies beyond the code.
  void setUseBeyond(VReg V, uint32_t At) { Beyond[V] = At; }

protected:
  static constexpr uint32_t Never = SearchItem::Never;

  WindowSearch(const MFunction &F, SearchEffort How)
      : Beyond(F.Values.size(), Never), Next(Beyond), How(How),
        Random(How.Seed + 1) {}

  /// Fills Items, in G's order.
  void load(const Dependences &G);
  /// Reorders them. The model has to be at the start of the code.
  void search(const Dependences &G);

  /// Brings the next uses in the window [Begin, End) up to date. For Held, and
  /// for the values of the window, Next then has the first use from Begin on.
  void linkWindow(uint32_t Begin, uint32_t End, llvm::ArrayRef<VReg> Held);

  /// The cost of [Begin, Stop), when the window ends at End. It may give up
  /// past Limit.
  virtual unsigned simulate(uint32_t Begin, uint32_t End, uint32_t Stop,
                            unsigned Limit) = 0;
  /// The code that was simulated last is final, and the next starts after it.
  virtual void commit(uint32_t Begin, uint32_t Stop) = 0;

  std::vector<SearchItem> Items;
  /// By value.
  std::vector<uint32_t> Beyond, Next;

private:
  bool move(const Dependences &G, uint32_t Begin, uint32_t End);

  SearchEffort How;
  std::minstd_rand Random;
  /// The move that last took each node along.
  std::vector<uint32_t> MovedBy;
  uint32_t Moves = 0;
};

} // namespace maskpass::codegen

#endif

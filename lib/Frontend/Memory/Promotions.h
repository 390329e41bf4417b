//===- Promotions.h - What needs more than its usual treatment ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file An allocation, or a call through a pointer, is left to plain code for
/// as long as that works. When a secret needs more, the call is promoted and
/// the entry is evaluated again:
///
///   p = malloc(16);     attempt 1: a plain call
///   p[0] = key;         would be refused, so attempt 2 puts it in the frame
///   context->p = p;     now it outlives the call: attempt 3 uses the heap
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_PROMOTIONS_H
#define MASKPASS_LIB_FRONTEND_MEMORY_PROMOTIONS_H

#include "Attempt.h"

#include <deque>

namespace maskpass {

/// One call in the source, as reached through one chain of calls.
struct CallSite {
  enum Treatment : uint8_t {
    Plain,
    /// Of a call through a pointer: it chooses among masked candidates.
    Dispatched,
    /// Of an allocation: where its shares lie.
    InFrame,
    OnHeap,
  };

  Treatment How = Plain;
  /// What Plain gives way to; Plain if there is nothing.
  Treatment Next = Plain;
  /// InFrame: the most bytes that it asks for.
  uint32_t Bytes = 0;
  /// OnHeap: the field that keeps the block, and whose target it then is.
  const MemberMark *KeptIn = nullptr;
};

struct Promotions {
  static Promotions &of(Attempt &Try) {
    if (!Try.Strategy.Promoted)
      Try.Strategy.Promoted = std::make_shared<Promotions>();
    return *Try.Strategy.Promoted;
  }

  /// The last call of Chain.
  CallSite &current() {
    CallSite *&Site = ByChain[Chain];
    return *(Site = Site ? Site : &Sites.emplace_back());
  }

  /// The calls that are being evaluated, outermost first.
  std::vector<const llvm::Instruction *> Chain;
  std::deque<CallSite> Sites;
  /// Locals that have a Mirror, and those that a failure would give one.
  llvm::DenseSet<const void *> Mirrored, Blurred;

private:
  std::map<std::vector<const llvm::Instruction *>, CallSite *> ByChain;
};

} // namespace maskpass

#endif

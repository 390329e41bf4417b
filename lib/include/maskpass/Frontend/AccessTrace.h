//===- AccessTrace.h - An entry with its accesses spelt out ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The masked code caches, merges and repeats accesses, so it does not
/// show which bytes the source touches. The drop-in needs just that.
#ifndef MASKPASS_FRONTEND_ACCESSTRACE_H
#define MASKPASS_FRONTEND_ACCESSTRACE_H

#include "maskpass/Program/Program.h"

#include "llvm/IR/ValueHandle.h"

namespace maskpass {

/// An access of the source to a secret buffer or to public memory.
struct Touch {
  static constexpr int PublicMemory = -1;
  static constexpr int64_t Unbounded = INT32_MAX;

  /// An index into Signature::Parameters, or PublicMemory.
  int Buffer = PublicMemory;
  uint32_t Bytes = 1;
  bool Writes = false;
  /// Plain code gets the pointer, if a call follows.
  bool Escapes = false;
  /// The pointer has several targets; it is in Buffer if Base is its start.
  bool IfAtBase = false;
  /// Offset is only a part of the way.
  bool Anywhere = false;
  /// Bounds on the offset.
  int64_t Least = -Unbounded, Most = Unbounded;
};

struct AccessTrace {
  /// One function, with the parameters of the entry and with Op::Touch.
  Program Code;
  std::vector<Touch> Touches;
  /// For each of Code.Symbols. Null for a secret global, which goes by name.
  std::vector<llvm::WeakTrackingVH> Symbols;
};

} // namespace maskpass

#endif

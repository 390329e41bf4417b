//===- Loans.h - The caller's memory behind a window ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The helper was written without a look at its callers, so each of them
/// checks that its bytes are what the helper takes them for. It then brings
/// memory up to date, and afterwards forgets what the helper may have changed.
#ifndef MASKPASS_LIB_FRONTEND_WINDOWS_LOANS_H
#define MASKPASS_LIB_FRONTEND_WINDOWS_LOANS_H

#include "Memory/Memory.h"
#include "Windows/Shape.h"

namespace maskpass {

/// The bytes of an object that R stands for, if its window is at one of Starts
/// within Field.
ByteRange placed(const Reach &R, const Span &Starts, ByteRange Field);

/// One pointer into tracked memory, and what the helper does through it.
class Loan : Workbench {
public:
  Loan(Memory &Mem, Pointer At, const WindowUse &Use);

  /// Whether a byte that the helper touches is secret, or lies in a secret
  /// field.
  bool meetsSecret() const;
  /// Whether the helper reads such a byte.
  bool givesSecret() const;
  bool fitsPublicWindow() const;
  bool fitsSecretWindow() const;
  /// How the two may lie, where that matters to the helper.
  ArgumentShape::Overlap overlapWith(const Loan &Other) const;
  bool isFloating() const;

  /// Before and after the call.
  void lend(bool AsSecret);
  void takeBack(bool AsSecret, LocId Mark);

private:
  /// A Reach, in one of the pointer's targets.
  struct Part {
    ObjectId Id;
    const Reach *Of;
    Span Starts;
    ByteRange Bytes;
  };

  bool hasSecret(const Part &P) const;
  bool holdsTrackedPointer(const Part &P) const;
  bool canBeWatched(const Part &P) const;
  bool fitsFields(const Part &P) const;
  bool fitsLocal(const Part &P) const;
  bool isPublicInWindow(const Part &P, uint32_t Byte) const;
  /// The words that the bytes lie in.
  ByteRange wordsOf(const Part &P) const;
  void account(const Part &P);

  Memory &Mem;
  const Pointer At;
  const WindowUse &Use;
  std::vector<Part> Parts;
};

} // namespace maskpass

#endif

//===- Ledger.h - What a dry run has done to each byte --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each secret parameter has a window on the caller's memory, with a byte
/// of flags for each of its bytes. Parameters that share their shares have one
/// window. Any other two paths to a byte see different copies of it, so a read
/// through one after a write through the other traps.
#ifndef MASKPASS_LIB_PLUGIN_DROPIN_LEDGER_H
#define MASKPASS_LIB_PLUGIN_DROPIN_LEDGER_H

#include "PlainBuilder.h"
#include "Slice.h"

namespace maskpass::dropin {

enum Flag : uint8_t {
  /// Must be shared before the call.
  Wanted = 1,
  /// The shares hold the last value written, for sure or perhaps.
  Written = 2,
  MaybeWritten = 4,
  /// May have been written through another pointer since.
  Stale = 8,
};

/// The windows lie in an array, and end with one whose Flags is null.
struct Window {
  /// Each is as wide as a pointer. Room is 0 if no pointer of the source can
  /// lead there.
  enum Field : uint8_t { Plain, Room, Flags, Shares, Fields };

  static llvm::Value *at(PlainBuilder &IR, llvm::Value *Windows, unsigned Index,
                         Field Which = Plain);
  static llvm::Value *get(PlainBuilder &IR, llvm::Value *Windows,
                          unsigned Index, Field Which);
};

/// Notes an access, or traps. Bytes is as in a Visit. Like gives the target.
void emitPublicVisit(PlainBuilder &IR, llvm::Function &Like,
                     llvm::Value *Windows, llvm::Value *Address, uint32_t Bytes,
                     Usage How);
/// The same, and it also traps outside the window.
void emitSecretVisit(PlainBuilder &IR, llvm::Function &Like,
                     llvm::Value *Windows, unsigned Index, llvm::Value *Offset,
                     uint32_t Bytes, Usage How);

} // namespace maskpass::dropin

#endif

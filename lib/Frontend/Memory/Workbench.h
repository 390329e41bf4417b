//===- Workbench.h - What every part of the frontend works on -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_WORKBENCH_H
#define MASKPASS_LIB_FRONTEND_MEMORY_WORKBENCH_H

#include "Memory/ByteCache.h"

namespace maskpass {

/// Short names for the function that is being written, and for its memory.
struct Workbench {
  Workbench(Workspace &W, ObjectTable &Objects, PointerTable &Pointers,
            ByteCache &Cache)
      : Try(W.Try), DL(W.Try.Facts.DL), W(W), B(W.B), Objects(Objects),
        Pointers(Pointers), Cache(Cache) {}

  Attempt &Try;
  const llvm::DataLayout &DL;
  Workspace &W;
  Builder &B;
  ObjectTable &Objects;
  PointerTable &Pointers;
  ByteCache &Cache;
};

} // namespace maskpass

#endif

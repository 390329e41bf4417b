//===- Memory.h - The memory of one function, byte by byte ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each part uses only those before it.
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_MEMORY_H
#define MASKPASS_LIB_FRONTEND_MEMORY_MEMORY_H

#include "Memory/FieldAdvice.h"
#include "Memory/Fields.h"

namespace maskpass {

struct Memory {
  explicit Memory(Workspace &W)
      : Objects(W), Pointers(W, Objects), Cache(W, Objects, Pointers),
        Bench(W, Objects, Pointers, Cache), Constants(Bench), Places(Bench),
        Accesses(Bench, Constants, Places), Typed(Bench, Places, Accesses),
        Advice(Bench) {}

  struct Checkpoint {
    Builder::Checkpoint Code;
    size_t Pointers, Stores;
  };
  Checkpoint checkpoint() const {
    return {Bench.B.checkpoint(), Pointers.size(), Cache.Stores.size()};
  }
  void rollBack(const Checkpoint &To) {
    Bench.W.rollBack(To.Code);
    Pointers.rollBack(To.Pointers);
    Cache.Stores.resize(To.Stores);
    Advice.rollBack(To.Code.Values);
  }

  ObjectTable Objects;
  PointerTable Pointers;
  ByteCache Cache;
  const Workbench Bench;
  ConstantReader Constants;
  Footprints Places;
  Accessor Accesses;
  Fields Typed;
  FieldAdvice Advice;
};

} // namespace maskpass

#endif

//===- FlatValue.h - What flattening knows of a word ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_COMPOSE_FLATVALUE_H
#define MASKPASS_LIB_COMPOSE_FLATVALUE_H

#include "maskpass/Program/Program.h"

namespace maskpass::composition {

/// A parameter's buffer, a symbol, a table or a stack slot.
using ObjectId = uint32_t;

struct FlatValue {
  enum Kind : uint8_t {
    Unknown,
    Known,
    /// Bits is the offset into Object.
    Address,
    /// The upper half of any 64-bit address in Object.
    UpperAddress,
    /// Bits is the wire.
    Secret,
  };
  Kind What = Unknown;
  uint32_t Bits = 0;
  ObjectId Object = 0;

  static FlatValue known(uint32_t Value) { return {Known, Value, 0}; }
  bool is(uint32_t Value) const { return What == Known && Bits == Value; }
  bool operator==(const FlatValue &O) const {
    return What == O.What && Bits == O.Bits && Object == O.Object;
  }
};

/// A pure operation on public words.
FlatValue evaluatePublic(Op Code, FlatValue A, FlatValue B, FlatValue C);

} // namespace maskpass::composition

#endif

//===- Sharings.h - Linear functions of sharings, for any share index -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The shares of one sharing must all be the same linear function of the
/// inputs and of the gadgets' outputs. This is that function.
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_SHARINGS_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_SHARINGS_H

#include "../BitMove.h"

#include "maskpass/Circuit/Circuit.h"

#include <array>

namespace maskpass::verify {

/// An entry of Sharings, rotated right. Entry 0 has no masks: it is public.
struct Sharing {
  uint32_t Ref = 0;

  uint32_t entry() const { return Ref >> 5; }
  int rotation() const { return int(Ref & 31); }
  Sharing rotated(int By) const {
    return {entry() == 0 ? 0 : (Ref & ~31u) | ((Ref + By) & 31)};
  }
};

class Sharings {
public:
  explicit Sharings(MoveTable &Moves);

  /// An input, or the output of a gadget.
  Sharing fresh(Gate::Kind What, uint32_t Origin, Sharing A = {},
                Sharing B = {});
  Sharing bitXor(Sharing A, Sharing B);
  Sharing move(Sharing A, MoveId Id);
  Sharing mask(Sharing A, uint32_t Keep) { return move(A, Moves.mask(Keep)); }

  /// Exact, however the two were computed.
  bool equal(Sharing A, Sharing B);
  bool equalUpToRotation(Sharing A, Sharing B);
  /// False only if A is not a function of the fresh sharing Of.
  bool mayDependOn(Sharing A, Sharing Of);

  /// Wires gets the wire of each sharing in Wanted.
  Circuit toCircuit(llvm::ArrayRef<Sharing> Wanted,
                    std::vector<WireId> &Wires) const;

private:
  struct Entry {
    Gate::Kind What;
    Sharing A, B;
    /// A MoveId, or a fresh sharing's origin.
    uint32_t Detail = 0;
    /// Its value on one arbitrary input, to tell most entries apart at once.
    uint32_t Sample = 0;
    /// An earlier entry that was found to be equal, or the entry itself.
    Sharing Same;
    uint32_t Visited = 0;
  };

  Sharing add(Entry New);
  Sharing canonical(Sharing A) const;
  uint32_t sample(Sharing A) const;
  bool cancel(Sharing A, Sharing B) const;

  MoveTable &Moves;
  std::vector<Entry> Entries;
  llvm::DenseMap<uint64_t, Sharing> Xors, Moved;
  uint32_t Searches = 0;
};

} // namespace maskpass::verify

#endif

//===- GateWriter.h - From instructions on secrets to gates ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_COMPOSE_GATEWRITER_H
#define MASKPASS_LIB_COMPOSE_GATEWRITER_H

#include "FlatValue.h"
#include "maskpass/Compose/Flatten.h"

namespace maskpass::composition {

/// Appends the gates of one path, and records the site that each reads.
class GateWriter {
public:
  explicit GateWriter(FlatProgram &Flat) : Flat(Flat), C(Flat.Gates) {}

  /// Site is that of I's first argument. False if I has no gate.
  bool add(const Inst &I, const FlatValue *Args, uint32_t Site);
  /// A gate for what Site reads, secret or not.
  WireId copyOf(FlatValue Value, uint32_t Site);
  /// The newest gate, as the result of a run of Id.
  FlatValue finish(InstId Id);
  /// Brings the lists by gate up to date.
  void cover();

  /// The call that the next gates belong to.
  uint32_t Call = 0;
  /// Of the path so far.
  FlatProgram::Ending Counts;

private:
  /// Records that the newest gate reads at Site, and gives that gate.
  WireId reads(unsigned Side, uint32_t Site);
  void addBitwise(const Inst &I, const FlatValue *Args, uint32_t Site);
  void addSelect(const FlatValue *Args, uint32_t Site);
  WireId addMove(Op Code, WireId A, FlatValue Amount);

  FlatProgram &Flat;
  Circuit &C;
};

} // namespace maskpass::composition

#endif

//===- Flatten.h - Unrolls a legal program into a circuit -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Public values run concretely and secrets symbolically, through memory
/// byte by byte. The circuit covers every way in which the entry can run: both
/// sides of a branch on an unknown value, which share the gates before it, and
/// a separate run for each output that may lie over an input.
///
///   for (i = 0; i < 2; ++i)         w0 = input            w1 = input
///     s[i] ^= s[0] & s[1];    -->   w2 = product w0, w1   w3 = xor w0, w2
///                                   w4 = product w3, w1   w5 = xor w1, w4
///
/// w2 and w4 are runs of one instruction, so a refresh goes to both or neither.
#ifndef MASKPASS_COMPOSE_FLATTEN_H
#define MASKPASS_COMPOSE_FLATTEN_H

#include "maskpass/Probing/Placement.h"
#include "maskpass/Program/Program.h"

namespace maskpass {

/// Numbers the values of all the functions of a program.
using InstId = uint32_t;

struct FlatProgram {
  struct InstRef {
    unsigned Function;
    ValueId Value;
  };
  /// Where a value is read: an argument of User, or else of an edge.
  struct Site {
    unsigned Function;
    ValueId User;
    BlockId Block;
    unsigned Edge, Argument;
  };
  struct Call {
    InstId Instruction;
    /// Index into Calls, where 0 is the entry itself.
    uint32_t Caller;
  };
  /// The last thing that an Output store left in a byte.
  struct OutputByte {
    /// Index into Signature::Parameters.
    uint32_t Parameter, Offset;
    /// The store's gate, and which of its bytes.
    WireId Wire;
    uint8_t Byte;
  };
  /// One way to a return of the entry.
  struct Ending {
    BlockId Return = 0;
    /// Xors are those of two secrets. Refreshes include the declassifications.
    uint64_t Products = 0, Xors = 0, Refreshes = 0;
    /// By parameter, then offset.
    std::vector<OutputByte> Outputs;
    /// The parameters and offsets through which these bytes can be reached.
    std::vector<std::pair<uint32_t, uint32_t>> Written;
  };

  /// Each run of a secret instruction or parameter has a gate of its own, the
  /// last one of those whose Origin is that InstId. Declassify is a Refresh.
  Circuit Gates{32};
  /// By gate.
  std::vector<uint32_t> CallOfGate;
  std::vector<Call> Calls;
  std::vector<Ending> Endings;
  /// Runs of the entry: one, and one for each overlap that matters.
  unsigned Layouts = 1;

  /// By InstId: the instruction, how often it made a gate, and for a store
  /// whether a load reads what it wrote.
  std::vector<InstRef> Insts;
  std::vector<uint64_t> Runs;
  std::vector<bool> ReadBack;

  /// Values and products are InstIds. They cost as much as they run, and ties
  /// go to fewer instructions, then to isolation.
  Choices Tied;
  std::vector<Site> Sites;

  const Inst &instOf(const Program &P, InstId Id) const {
    return P.Functions[Insts[Id].Function][Insts[Id].Value];
  }
  /// The gate's place in the source, then those of the calls that led to it.
  std::vector<LocId> pathOf(const Program &P, WireId W) const;
};

struct FlattenLimits {
  uint64_t Instructions = 20'000'000, Gates = 2'000'000;
  /// Sides of unknown branches, and ways to lay outputs over inputs.
  unsigned Paths = 16, Overlaps = 8;
};

/// Fails with a MaskError that says why there is no flat circuit.
llvm::Expected<FlatProgram> flatten(const Program &P,
                                    const FlattenLimits &Limits = {});

} // namespace maskpass

#endif

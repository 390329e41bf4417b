//===- Footprints.h - Where an access may land ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_FOOTPRINTS_H
#define MASKPASS_LIB_FRONTEND_MEMORY_FOOTPRINTS_H

#include "Memory/Workbench.h"

namespace maskpass {

/// How an instruction accesses memory.
struct Manner {
  unsigned Align = 1;
  bool Volatile = false;
};

/// The bytes that an access at a run-time offset may touch.
struct Footprint {
  uint32_t Begin = 0, End = 0, Step = 1, Bytes = 1;
  Enclosure::Lane Within;
  bool covers(uint32_t At) const {
    return (At - Begin) % Step < Bytes && Within.covers(At);
  }
};

/// Also keeps each object's account of how far accesses reach.
class Footprints : Workbench {
public:
  explicit Footprints(const Workbench &Bench) : Workbench(Bench) {}

  /// The object and offset, if both are known and the bytes can be cached.
  std::optional<std::pair<ObjectId, uint32_t>> exact(const Pointer &P,
                                                     unsigned Bytes);
  void noteExact(ObjectId Id, uint32_t Offset, unsigned Bytes, Manner How);
  /// Where in Id an access of that many bytes through P may start.
  Span offsetsOf(const Pointer &P, ObjectId Id, unsigned Bytes);
  Footprint footprint(const Pointer &P, ObjectId Id, unsigned Bytes);
};

} // namespace maskpass

#endif

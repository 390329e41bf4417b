//===- Scans.h - Memory at a secret index ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_SCANS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_SCANS_H

#include "Evaluator/Addressing.h"

namespace maskpass {

/// Reads or writes through a pointer that has secret Indices, by touching every
/// entry that they can pick.
class Scans : EvaluatorPart {
public:
  Scans(const EvaluatorPart &Base, Forks &Branches, Addressing &Addresses)
      : EvaluatorPart(Base), Branches(Branches), Addresses(Addresses) {}

  Datum load(const Pointer &P, unsigned Bytes, Manner How);
  void store(const Pointer &P, const Datum &Value, unsigned Bytes, Manner How);

private:
  /// The entries at Start + Scale * i, for i from First to Last. Index is one
  /// of those numbers. Start may have further Indices.
  struct Entries {
    Pointer Start;
    ValueId Index;
    int64_t Scale, First, Last;
    unsigned Bytes;
    /// If narrow entries were joined into words: their size and their index.
    unsigned LaneBytes = 0;
    ValueId Lane = NoValue;

    int64_t count() const { return Last - First + 1; }
    int64_t words() const { return count() * llvm::divideCeil(Bytes, 4); }
  };

  /// Tells whether a secret, which has one of Count successive values, is a
  /// public number.
  class Decoder {
  public:
    Decoder(Builder &B, ValueId Secret, int64_t Count);
    ValueId is(ValueId Number) const;

  private:
    Builder &B;
    /// For each five bits: a mask for them, and the word with that bit set.
    llvm::SmallVector<std::pair<uint32_t, ValueId>, 2> Digits;
  };

  std::optional<Entries> entriesOf(const Pointer &P, unsigned Bytes);
  bool keepInBounds(Entries &E);
  void joinLanes(Entries &E);
  PointerId entry(const Entries &E, ValueId Number);
  Datum pick(const Entries &E, ValueId From, int64_t First, int64_t Last,
             Manner How);
  Datum pickInLoop(const Entries &E, int64_t Group, Manner How);
  int64_t mostWrittenOut() const;
  void remark(const Entries &E, const char *Verb, int64_t Products);

  Forks &Branches;
  Addressing &Addresses;
};

} // namespace maskpass

#endif

//===- Value.h - What a register or a byte of memory holds ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_PATHS_VALUE_H
#define MASKPASS_LIB_VERIFY_PATHS_VALUE_H

#include "../Trace.h"
#include "Numbers.h"

namespace maskpass::verify {

/// Index into the table of KeptWord.
using Serial = uint32_t;

class Value {
public:
  enum Kind : uint16_t {
    Public,
    /// A word of the path's current segment. It may be public too.
    Traced,
    /// One from an earlier segment, or an input.
    Kept,
    /// Of these two no more is known. Each gets an identity when it is read.
    AnyPublic,
    AnyShare,
    /// In memory: nothing has been noted here yet.
    Absent,
  };
  /// For AnyShare: it need not be a share at all.
  static constexpr uint32_t NoIndex = 255;

  Value() = default;
  Value(Number N) : First(N.Const), Second(N.Terms) {}
  Value(TracedWord W)
      : Is(W.node() == 0 ? Public : Traced),
        First(W.node() == 0 ? W.Flip : W.Ref),
        Second(W.node() == 0 ? 0 : W.Flip) {}
  /// Like's rotation and flip apply to that word in place of its node.
  static Value kept(Serial Id, TracedWord Like = {}) {
    return {Kept, Id << 5 | Like.rotation(), Like.Flip};
  }
  static Value anyPublic() { return {AnyPublic, 0, 0}; }
  static Value anyShare(uint32_t Index) { return {AnyShare, Index, 0}; }
  static Value absent() { return {Absent, 0, 0}; }

  Kind kind() const { return Is; }
  bool isConstant() const { return Is == Public && Second == 0; }
  /// Of a Public value. It is rotated right by turn(), which is 0 in registers.
  Number number() const { return {First, Second}; }
  uint8_t turn() const { return Turn; }
  /// Of a Traced value, and of a Kept one with its serial for a node.
  TracedWord word() const { return {First, Second}; }
  Serial serial() const { return First >> 5; }
  uint32_t index() const { return First; }

  Value rotated(int By) const {
    if (isConstant())
      return Number{llvm::rotr(First, By & 31)};
    Value Result = *this;
    if (Is == Public)
      Result.Turn = (Turn + By) & 31;
    else if (Is == Traced || Is == Kept)
      Result = {Is, word().rotated(By).Ref, word().rotated(By).Flip};
    return Result;
  }
  bool operator==(const Value &That) const {
    return First == That.First && Second == That.Second && Is == That.Is &&
           Turn == That.Turn;
  }
  bool operator!=(const Value &That) const { return !(*this == That); }

private:
  Value(Kind Is, uint32_t First, uint32_t Second)
      : Is(Is), First(First), Second(Second) {}

  Kind Is = Public;
  uint16_t Turn = 0;
  uint32_t First = 0, Second = 0;
};

/// An aligned word of memory.
struct Cell {
  /// Byte i is byte i of Bytes[i].
  std::array<Value, 4> Bytes = {Value::absent(), Value::absent(),
                                Value::absent(), Value::absent()};
  SiteId StoredAt = 0;
  /// A bit for each byte that the function has stored to.
  uint8_t Written = 0;
  /// Those that may still hold what an earlier frame left. No valid C reads
  /// that, but it must be wiped. In a pending output: those that a store at an
  /// unknown offset may have replaced since.
  uint8_t Litter = 0;
  /// It holds a register that was pushed, so it lies in no array.
  bool Saved = false;

  bool isWhole() const {
    return Bytes[0] == Bytes[1] && Bytes[0] == Bytes[2] && Bytes[0] == Bytes[3];
  }
};

constexpr uint32_t bitsOfByte(unsigned Byte) { return 0xffu << 8 * Byte; }

} // namespace maskpass::verify

#endif

//===- ByteCache.h - Bytes at constant offsets ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A write-back cache. A store at a constant offset only records its
/// value, and is emitted when something could see it: an access at a run-time
/// offset, a merge of paths, a call, or the return.
///
///   s[0] = a; s[1] = b;      nothing yet
///   s[0] ^= s[1];            x = a ^ b
///   return s[n & 1];         store x; store b; load
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_BYTECACHE_H
#define MASKPASS_LIB_FRONTEND_MEMORY_BYTECACHE_H

#include "Memory/PointerTable.h"

namespace maskpass {

class ByteCache {
public:
  ByteCache(Workspace &W, ObjectTable &Objects, PointerTable &Pointers)
      : W(W), B(W.B), Objects(Objects), Pointers(Pointers) {}

  /// The start and the end of a local's life.
  ObjectId addLocal(uint32_t Size);
  void release(ObjectId Id);

  const Contents &contents(ObjectId Id);
  Contents &change(ObjectId Id);
  Word read(ObjectId Id, uint32_t Offset, unsigned Bytes);
  void write(ObjectId Id, uint32_t Offset, unsigned Bytes, Word Value);
  /// Joins cached bytes into a word.
  Word gather(const Contents &C, uint32_t Offset, unsigned Bytes);

  void flush(ObjectId Id, uint32_t Begin = 0, uint32_t End = Object::Unbounded);
  /// Drops cached bytes, which must be clean.
  void forget(ObjectId Id, uint32_t Begin = 0,
              uint32_t End = Object::Unbounded);
  /// The public fields of other objects that a write cannot hit, since a byte
  /// is of one kind under all its names.
  enum class Spared : uint8_t { None, Pointers, All };
  /// Before an access to these bytes of Id: writes back what other objects
  /// have cached of them, and before a write also drops it.
  void settleAliases(ObjectId Id, uint32_t Begin, uint32_t End, bool IsWrite,
                     Spared Fields = Spared::None);
  /// Before other code may read and write a Secret, under any of its names.
  void giveUp(ObjectId Id);
  /// Makes the caller's memory up to date.
  void flushResults();

  /// Hands what P points to over to code that we cannot see.
  void escape(const Pointer &P, const llvm::Twine &To);
  /// The same for a word, which may be a pointer or be computed from one.
  void escape(Word Value, const llvm::Twine &To);
  /// Whether a write through one may change what the other points to.
  bool mayOverlap(const Pointer &A, const Pointer &C);

  /// On the path that is being evaluated.
  State Now;
  /// The small objects and offsets that have been stored to, in order.
  std::vector<std::pair<ObjectId, uint32_t>> Stores;

private:
  Contents initial(ObjectId Id) const;
  void fill(ObjectId Id, uint32_t Begin, uint32_t End);
  unsigned alignmentAt(ObjectId Id, uint32_t Offset);

  Workspace &W;
  Builder &B;
  ObjectTable &Objects;
  PointerTable &Pointers;
};

} // namespace maskpass

#endif

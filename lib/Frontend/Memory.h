//===- Memory.h - Loads and stores, followed byte by byte -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Memory is a write-back cache. A store at a constant offset only
/// records its value, and is emitted when something could see it: an access at
/// a run-time offset, a merge of paths, a call, or the return.
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_H
#define MASKPASS_LIB_FRONTEND_MEMORY_H

#include "Objects.h"
#include "Workspace.h"

#include "llvm/ADT/IntEqClasses.h"

#include <deque>

namespace llvm {
class Constant;
} // namespace llvm

namespace maskpass {

/// How an instruction accesses memory.
struct Manner {
  unsigned Align = 1;
  bool Volatile = false;
};

class Memory {
public:
  /// Public memory that has no name.
  static constexpr ObjectId Elsewhere = 0;

  explicit Memory(Workspace &W);

  // Objects (Memory.cpp).
  ObjectId add(Object O);
  ObjectId addLocal(uint32_t Size);
  void release(ObjectId Id);
  bool isPublicField(ObjectId Id, uint32_t Offset) const;
  /// Accesses to the two objects may overlap from now on.
  void alias(ObjectId A, ObjectId B) { Aliases.join(A, B); }
  /// Hands what P points to over to code that we cannot see.
  void escape(const Pointer &P, const llvm::Twine &To);
  /// The same for a word, which may be a pointer or be computed from one.
  void escape(Word Value, const llvm::Twine &To);
  /// Whether a write through one may change what the other points to.
  bool mayOverlap(const Pointer &A, const Pointer &C);

  // The cache (Cache.cpp).
  const Contents &contents(ObjectId Id);
  Contents &change(ObjectId Id);
  Word read(ObjectId Id, uint32_t Offset, unsigned Bytes);
  void write(ObjectId Id, uint32_t Offset, unsigned Bytes, Word Value);
  void flush(ObjectId Id, uint32_t Begin = 0, uint32_t End = Object::Unbounded);
  /// Drops cached bytes, which must be clean.
  void forget(ObjectId Id, uint32_t Begin = 0,
              uint32_t End = Object::Unbounded);
  /// Before other code may read and write a Secret, under any of its names.
  void giveUp(ObjectId Id);
  /// Makes the caller's memory up to date.
  void flushResults();

  // Accesses through pointers (Accesses.cpp, Lookups.cpp).
  Datum load(PointerId From, unsigned Bytes, Manner How);
  void store(PointerId To, const Datum &Value, unsigned Bytes, Manner How);
  /// The pointer at P in one share of a secret, past the cache.
  Datum loadInShare(const Pointer &P, unsigned Share, Manner How);
  void storeInShare(const Pointer &P, unsigned Share, const Datum &Value,
                    Manner How);
  /// Where in Id an access of that many bytes through P may start.
  Span offsetsOf(const Pointer &P, ObjectId Id, unsigned Bytes);
  /// The object and offset, if both are known and the bytes can be cached.
  std::optional<std::pair<ObjectId, uint32_t>> exact(const Pointer &P,
                                                     unsigned Bytes);

  // Pointers (Pointers.cpp).
  const Pointer &operator[](PointerId Id) const { return Pointers[Id]; }
  Datum intern(Pointer P);
  Word part(Pointer P, bool High) { return intern(std::move(P))[High]; }
  Pointer to(ObjectId Id);
  Pointer plain(ValueId Address);
  Pointer moved(Pointer P, ValueId By);
  ValueId addressOf(const Pointer &P);
  /// The pointer that D is, or that its bits make.
  PointerId pointerIn(const Datum &D);
  /// The bits of W, without what they point to.
  ValueId numberIn(Word W);
  bool isTracked(const Pointer &P) const;
  /// Whether P may point both to shared and to unshared memory.
  bool isMixed(const Pointer &P) const;
  /// The run-time test whether Id is the target that P points into.
  ValueId isAt(const Pointer &P, ObjectId Id);
  Pointer narrowed(Pointer P, bool ToTracked);
  /// A pointer to what either points to. Base, Offset and Stride are A's.
  Pointer either(Pointer A, const Pointer &B);
  /// Select on a word that may be part of a pointer.
  Word choose(ValueId Test, Word IfOne, Word IfZero);
  bool areSame(Word A, Word B) const;
  /// W as a pointer, where it meets one at a merge.
  Pointer asPointer(Word W);

  // Constants (Constants.cpp).
  Datum valueOf(const llvm::Constant &C);
  ObjectId objectOf(llvm::GlobalValue &G);

  struct Checkpoint {
    Builder::Checkpoint Code;
    size_t Pointers, Stores;
  };
  Checkpoint checkpoint() const;
  void rollBack(const Checkpoint &To);

  /// Gives the locals their places and finishes the function (Frame.cpp).
  void layOutFrame();

  std::deque<Object> Objects;
  State Now;
  /// The small objects and offsets that have been stored to, in order.
  std::vector<std::pair<ObjectId, uint32_t>> Stores;
  /// Stands for the stride of the frame until that is laid out.
  ValueId FrameStride = NoValue;
  uint32_t Clock = 0;

private:
  /// The bytes that an access at a run-time offset may touch.
  struct Footprint {
    uint32_t Begin = 0, End = 0, Step = 1, Bytes = 1;
    bool covers(uint32_t At) const { return (At - Begin) % Step < Bytes; }
  };
  Footprint footprint(const Pointer &P, ObjectId Id, unsigned Bytes);
  Access describe(ObjectId Id, unsigned Bytes, unsigned Align) const;
  unsigned alignmentAt(ObjectId Id, uint32_t Offset);
  ValueId emitLoad(ValueId Address, ValueId Stride, Access Mem);
  void emitStore(ValueId Value, ValueId Address, ValueId Stride, Access Mem);

  Contents initial(ObjectId Id) const;
  void fill(ObjectId Id, uint32_t Begin, uint32_t End);
  Word gather(const Contents &C, uint32_t Offset, unsigned Bytes);
  /// Whether two different Secret objects may be the same memory.
  bool mayAlias(ObjectId A, ObjectId C) const;
  /// Before an access to these bytes of Id: writes back what other objects
  /// have cached of them, and before a write also drops it.
  void settleAliases(ObjectId Id, uint32_t Begin, uint32_t End, bool IsWrite);

  /// What an access through P may meet in the Secret Id.
  KindSet kindsUnder(const Pointer &P, ObjectId Id, unsigned Bytes);
  bool splitsIntoBytes(const Pointer &P, unsigned Bytes);
  void checkRead(const Pointer &P, unsigned Bytes);
  void checkWrite(const Pointer &P, ValueId Value, unsigned Bytes);
  Word loadWord(const Pointer &P, unsigned Bytes, Manner How);
  Word loadAnywhere(const Pointer &P, unsigned Bytes, Manner How);
  std::optional<Word> loadAmongPointers(const Pointer &P, unsigned Bytes);
  void storeWord(const Pointer &P, Word Value, unsigned Bytes, Manner How);
  void storeAnywhere(const Pointer &P, Word Value, unsigned Bytes, Manner How);
  bool clobber(const Pointer &P, ObjectId Id, ValueId Value, unsigned Bytes);
  void refuseSecretIn(ObjectId Id, ValueId Value);
  void noteExact(ObjectId Id, uint32_t Offset, unsigned Bytes, Manner How);

  std::optional<Word> constantAt(ObjectId Id, int64_t Offset, unsigned Bytes);
  Word lookUp(const Pointer &P, unsigned Bytes);
  ValueId lookUpIn(llvm::ArrayRef<Pointer::Term> Terms, ObjectId Id,
                   int64_t Offset, unsigned Bytes);
  std::optional<uint32_t> tableEntry(ObjectId Id, int64_t Offset,
                                     unsigned Bytes);

  Workspace &W;
  Builder &B;
  std::deque<Pointer> Pointers;
  llvm::IntEqClasses Aliases;
  llvm::SmallVector<ObjectId> Secrets;
  llvm::DenseMap<const llvm::GlobalValue *, ObjectId> Globals;
};

/// Merges narrow accesses into words, and removes repeated and dead ones.
void coalesceAccesses(Program &P, Function &F);

} // namespace maskpass

#endif

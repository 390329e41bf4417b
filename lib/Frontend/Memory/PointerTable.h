//===- PointerTable.h - Addresses that remember their objects -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file An address is a word like any other, and carries the number of its
/// Pointer beside it. After `p = n ? key : local + 4`, that says
///
///   Targets {key, local}, Base n ? key : local, Offset n ? 0 : 4,
///   Stride n ? the key's : the frame's
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_POINTERTABLE_H
#define MASKPASS_LIB_FRONTEND_MEMORY_POINTERTABLE_H

#include "Memory/ObjectTable.h"

namespace maskpass {

class PointerTable {
public:
  PointerTable(Workspace &W, ObjectTable &Objects)
      : W(W), B(W.B), Objects(Objects), Pointers(1) {}

  const Pointer &operator[](PointerId Id) const { return Pointers[Id]; }
  size_t size() const { return Pointers.size(); }
  void rollBack(size_t Size) { Pointers.resize(Size); }

  Datum intern(Pointer P);
  Word part(Pointer P, bool High) { return intern(std::move(P))[High]; }
  Pointer to(ObjectId Id);
  Pointer plain(ValueId Address);
  Pointer moved(Pointer P, ValueId By);
  ValueId addressOf(const Pointer &P);

  /// The pointer that D is, or that its bits make.
  PointerId pointerIn(const Datum &D);
  /// The bits of a word, without what they point to.
  ValueId numberIn(Word Bits);
  /// A word as a pointer, where it meets one at a merge.
  Pointer asPointer(Word Part);
  /// As Pointer::Origin, also for a word that is no pointer yet.
  unsigned originOf(Word Part) const;
  /// The tracked objects whose address a plain number may still be.
  llvm::SmallVector<ObjectId> objectsBehind(ValueId Number);

  bool isTracked(const Pointer &P) const;
  /// Whether P may point both to shared and to unshared memory.
  bool isMixed(const Pointer &P) const;
  /// The run-time test whether Id is the target that P points into.
  ValueId isAt(const Pointer &P, ObjectId Id);
  Pointer narrowed(Pointer P, bool ToTracked);

  /// A pointer to what either points to. Base, Offset and Stride are A's.
  Pointer either(Pointer A, const Pointer &Other);
  /// Select on words that may be parts of pointers.
  Word choose(ValueId Test, Word IfOne, Word IfZero);
  Datum choose(ValueId Test, const Datum &IfOne, const Datum &IfZero);
  bool areSame(Word A, Word Other) const;

private:
  Workspace &W;
  Builder &B;
  ObjectTable &Objects;
  std::deque<Pointer> Pointers;
};

} // namespace maskpass

#endif

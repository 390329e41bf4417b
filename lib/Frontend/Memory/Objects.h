//===- Objects.h - Memory as the evaluator sees it ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_OBJECTS_H
#define MASKPASS_LIB_FRONTEND_MEMORY_OBJECTS_H

#include "Memory/Enclosure.h"
#include "Values/Spans.h"

#include "llvm/ADT/BitVector.h"

#include <map>
#include <memory>

namespace llvm {
class GlobalValue;
} // namespace llvm

namespace maskpass {

struct CallSite;
class FieldMap;
struct Link;
struct SourceType;

using ObjectId = uint32_t;
/// Index into the PointerTable; 0 for a plain number.
using PointerId = uint32_t;

/// 32 bits of an LLVM value, and the pointer that they are part of.
struct Word {
  ValueId V = NoValue;
  PointerId Ptr = 0;
  /// The upper half of a 64-bit pointer.
  bool High = false;
};

/// An LLVM value of any type, as its bytes would lie in memory.
using Datum = llvm::SmallVector<Word, 2>;

struct Object {
  enum Kind : uint8_t {
    /// Public memory, whose contents we do not follow.
    Public,
    /// A global that nothing writes, or a function.
    Constant,
    /// In this function's frame.
    Local,
    /// A caller's local, seen from a helper that stays a function.
    Borrowed,
    /// A MASK_SECRET buffer or global.
    Secret,
  };
  static constexpr uint32_t Unbounded = ~0u;
  /// Keccak's state is the largest that is worth holding in values.
  static constexpr uint32_t LargestInValues = 256;

  Kind What = Public;
  std::string Name;
  uint32_t Size = Unbounded;
  ValueId Base = NoValue, Stride = NoValue;
  llvm::GlobalValue *Global = nullptr;

  /// What the Plan knows it by.
  const void *Key = nullptr;

  // Of a Secret.
  LocId Mark = 0;
  uint32_t Dereferenceable = 0;
  bool Restrict = false;
  /// What a MASK_SECRET_POINTER leads to: see PointerFields.cpp.
  bool IsFloating = false;
  /// Where the entry first writes it with no type; zeros count apart, and only
  /// until it is freed.
  std::optional<LocId> WrittenAsBytes, WipedAsBytes;
  /// Null if the types of its file could not be had.
  const SourceType *Declared = nullptr;
  FieldMap *Map = nullptr;
  /// Public fields repeat from here on, which the cache cannot follow.
  uint32_t CachedEnd = Unbounded;
  /// The struct that it starts with. Also of a Local.
  const SourceType *Type = nullptr;
  /// The size of the first struct that the code took it for.
  uint32_t StructBytes = 0;

  /// Of a Local: what the source aligns it to, and whether that can be seen.
  uint32_t Align = 1;
  bool ShowsAddress = false;

  /// The allocation that it stands for. In the frame, the next object then says
  /// whether it is in use.
  CallSite *Block = nullptr;
  /// Of a Local: its mirror, which its taint follows. See Mirrors.cpp.
  ObjectId Mirror = 0;

  /// Too large to keep in values: its secrets always go through memory.
  bool Large = false;
  /// Has a copy for each share even if no secret is seen to be stored in it.
  bool NeedsShares = false;
  bool Read = false, Written = false;
  /// The end of the accesses at constant offsets, and of all of them.
  uint32_t Extent = 0, Reach = 0;
  /// What the accesses at run-time offsets may touch.
  std::vector<ByteRange> Arrays;
  /// Locals whose lives do not overlap share stack.
  uint32_t Born = 0, Died = ~0u;

  bool isTracked() const { return What >= Local; }
};

struct Pointer {
  /// A secret index, the size of the elements that it picks, and their number
  /// if it is known to be below that.
  struct Term {
    ValueId Index;
    uint32_t Scale, Count;
  };

  /// Sorted. The null pointer has none.
  llvm::SmallVector<ObjectId, 2> Targets;
  /// The start of the target, the way into it, and its stride (0 if unshared).
  ValueId Base = NoValue, Offset = NoValue, Stride = NoValue;
  Enclosure Within;
  /// Nonzero if it was loaded from an undeclared pointer field of a secret.
  unsigned Origin = 0;
  /// The pointer field whose address the code has named with it.
  const Link *NamedField = nullptr;
  /// The call that gave it, if that can be promoted.
  CallSite *MadeBy = nullptr;
  llvm::SmallVector<Term, 0> Indices;
};

/// One byte of an object.
struct Cell {
  enum Place : uint8_t { Undefined, InMemory, Cached };

  /// If Cached: byte Byte of this word.
  Word Holder;
  uint8_t Byte = 0;
  Place Where = Undefined;
  /// A byte that is not secret has its value in share 0 and zero in the others.
  bool Secret = false;
  /// Memory does not have the cached value yet.
  bool Dirty = false;
};

struct Contents {
  std::vector<Cell> Bytes;
  /// Stands for all later bytes.
  Cell Tail;
  /// Code that we cannot see may use it.
  bool Escaped = false;
  uint8_t Align = 1;
  /// The mark behind the last secret stored.
  LocId Mark = 0;

  const Cell &at(size_t I) const { return I < Bytes.size() ? Bytes[I] : Tail; }
  void cover(size_t End) {
    if (Bytes.size() < End)
      Bytes.resize(End, Tail);
  }
};

/// All that is known at one point. Contents are copied on write.
struct State {
  std::map<ObjectId, std::shared_ptr<Contents>> Objects;
  Bounds Known;
};

} // namespace maskpass

#endif

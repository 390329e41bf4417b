//===- Layout.h - Which bytes of a type are public ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MARKS_LAYOUT_H
#define MASKPASS_LIB_FRONTEND_MARKS_LAYOUT_H

#include "Marks/SourceTypes.h"

#include <map>

namespace maskpass {

/// What one byte of a secret object is. Those before Address are masked.
enum class ByteKind : uint8_t {
  /// No struct is known to lie here.
  Untyped,
  Secret,
  /// One member of a union has a pointer here, and another has data.
  MaybeAddress,
  /// It may be a public field, so only a write by a field's name is safe.
  MaybePublic,
  /// Part of a pointer to public memory.
  Address,
  /// By a mark.
  Public,
  /// Part of a MASK_SECRET_POINTER: public, and not zero in the other shares.
  SecretPointer,
};

inline bool isPublic(ByteKind K) { return K >= ByteKind::Address; }

/// A field that points to data.
struct Link {
  /// From the start of the whole, as in "inner.keys[1]".
  std::string Path;
  /// The arguments with which to declare it, as in "struct inner, keys".
  std::string Declaration;
  /// Its target is declared public.
  bool ToPublic = false;
  const MemberMark *ToSecret = nullptr;
};

struct Layout {
  /// A type with public fields may have this many bytes.
  static constexpr uint32_t Largest = 1 << 24;

  std::vector<ByteKind> Bytes;
  std::map<uint32_t, Link> Links;
  /// A flexible array with public bytes: where it starts, and its element.
  uint32_t TailStart = 0;
  std::shared_ptr<const Layout> Tail;
  /// It ends in a flexible array, so it is never an element of an array.
  bool IsOpenEnded = false;
  bool IsTooLarge = false;
  /// Whether every byte is secret, and whether any has a mark.
  bool IsPlain = true, HasMarks = false;

  /// Whether any byte in [Begin, End) is of a kind from Least to Most.
  bool has(uint64_t Begin, uint64_t End, ByteKind Least,
           ByteKind Most = ByteKind::SecretPointer) const;
};

class Layouts {
public:
  const Layout &of(const SourceType &T);
  /// A union, where it is known to hold this member.
  const Layout &of(const SourceType &Union, const SourceType::Field &Member);

private:
  std::map<std::pair<const void *, const void *>, Layout> Known;
};

/// Whether MASK_SECRET on a T masks anything, itself or through a pointer.
bool coversSecret(const SourceType &T);

} // namespace maskpass

#endif

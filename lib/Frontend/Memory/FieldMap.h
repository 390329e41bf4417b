//===- FieldMap.h - The public bytes of one secret object -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The map starts as the declared type says. It grows when the code takes
/// a part of the object for a struct, as it must behind `void *`. For
/// `struct { MASK_PUBLIC uint8_t n; uint8_t key[2]; } p[static 2]` it is
///
///   PSS PSS ?.. ?.. and so on
///
/// What follows the second struct may be more of them, or other data. Once the
/// code names p[i].n for an i without a bound, it is PSS throughout.
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_FIELDMAP_H
#define MASKPASS_LIB_FRONTEND_MEMORY_FIELDMAP_H

#include "Marks/Layout.h"
#include "Values/Spans.h"

namespace maskpass {

/// The kinds that an access may meet.
class KindSet {
public:
  void add(ByteKind K) { Bits |= 1u << unsigned(K); }
  bool has(ByteKind K) const { return Bits >> unsigned(K) & 1; }
  bool hasPublic() const { return Bits >> unsigned(ByteKind::Address); }
  bool hasMasked() const { return Bits % (1u << unsigned(ByteKind::Address)); }
  bool hasDoubt() const {
    return has(ByteKind::MaybeAddress) || has(ByteKind::MaybePublic);
  }
  bool isOnly(ByteKind K) const { return Bits == 1u << unsigned(K); }

private:
  unsigned Bits = 0;
};

class FieldMap {
public:
  enum Outcome : uint8_t { Same, Grew, Impossible };

  /// The object starts with a T, and has at least SureBytes of them. If
  /// IsWhole, it has no more.
  FieldMap(const SourceType *T, uint64_t SureBytes, bool IsWhole, Layouts &All);

  /// A T, laid out as L, starts at each of these offsets.
  Outcome place(const SourceType &T, const Layout &L, const Span &Starts);

  ByteKind at(uint64_t Offset) const;
  KindSet under(const Span &Starts, unsigned Bytes) const;
  /// The pointer field that starts at Offset.
  const Link *linkAt(uint64_t Offset) const;
  /// Whether every byte is secret beyond doubt.
  bool isPlain() const { return IsPlain; }
  bool hasLinks() const {
    return !Links.empty() || (Pattern && !Pattern->Links.empty());
  }
  /// From here on, bytes are secret or follow an endless pattern.
  uint64_t knownEnd() const;
  /// The length of that pattern; 0 if there is none.
  uint32_t endlessPeriod() const {
    return Pattern && CertainEnd == Endless ? Period : 0;
  }

private:
  static constexpr uint64_t Endless = ~uint64_t(0);

  Outcome placeAt(const Layout &L, int64_t Start);
  Outcome repeat(const Layout &L, uint64_t Start, uint32_t Every);
  bool isPartOfAnother(const SourceType &T) const;

  std::vector<ByteKind> Bytes;
  std::map<uint32_t, const Link *> Links;
  /// Beneath Bytes: Pattern, every Period bytes from PatternStart.
  const Layout *Pattern = nullptr;
  uint64_t PatternStart = 0, CertainEnd = 0;
  uint32_t Period = 0;
  llvm::SmallPtrSet<const SourceType *, 4> Types;
  llvm::DenseSet<std::pair<const Layout *, int64_t>> Placed;
  bool IsPlain = true;
};

} // namespace maskpass

#endif

//===- Enclosure.h - The field that a pointer stays within ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file C keeps a pointer into a field within that field, which spares its
/// neighbours from an access at a run-time offset. A first member is the
/// exception, since its address is also that of the struct:
///
///   struct { struct base b; uint8_t key[24]; } d;
///   d.key + i           stays within key
///   d.b.id + i          stays within id, the first array of b
///   (char *)&d.b + i    may reach all of d
///
/// In an array of such structs, a[j].key + i stays within one of the keys.
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_ENCLOSURE_H
#define MASKPASS_LIB_FRONTEND_MEMORY_ENCLOSURE_H

#include "maskpass/Program/Signature.h"

#include <algorithm>
#include <array>

namespace maskpass {

struct Enclosure {
  static constexpr ByteRange Anywhere = {0, ~0u};
  /// What the name of a field says about its bytes.
  enum FieldKind : uint8_t {
    AnyField,
    PublicField,
    SecretField,
    /// A secret field, over bytes that another struct makes public.
    ContestedField,
  };
  /// An offset into the object, if it is constant.
  using Place = std::optional<uint32_t>;

  /// One field of every element: Bytes from Start on, again after each Period.
  struct Lane {
    uint32_t Period = 0, Start = 0, Bytes = 0;
    /// It is a first member, which counts only once its array is entered.
    bool IsLikely = false;

    bool covers(uint32_t At) const {
      return !Period || IsLikely || (At + Period - Start) % Period < Bytes;
    }
    std::array<uint64_t, 2> key() const {
      return {uint64_t(Period) << 32 | Start, uint64_t(Bytes) << 1 | IsLikely};
    }
  };

  Lane Repeated;
  ByteRange Sure = Anywhere;
  /// The first member that it points to, and probably stays within.
  ByteRange Likely = Anywhere;
  FieldKind Field = AnyField;
  uint32_t FieldBytes = 0;
  /// Field holds for this address only, and not after arithmetic.
  bool IsLoose = false;
  /// The code came here through a struct, and so knows of its public bytes.
  bool IsInStruct = false;

  /// A struct of this size lies here. Drops what is too small to hold it.
  void see(Place At, uint64_t Bytes) {
    auto Holds = [&](ByteRange R) {
      return At ? *At >= R.Begin && *At + Bytes <= R.End
                : Bytes <= R.End - R.Begin;
    };
    if (!Holds(Sure))
      Sure = Anywhere;
    if (!Holds(Likely))
      Likely = Anywhere;
    if (Bytes > Repeated.Bytes)
      Repeated = {};
    if (Bytes > FieldBytes)
      name(AnyField, 0, false);
  }

  /// Steps into a field that is an array, a struct or a union.
  void enterField(Place At, uint32_t Bytes, bool IsFirst) {
    if (!At)
      return;
    (IsFirst ? Likely : Sure) = {*At, *At + Bytes};
    if (!IsFirst)
      Likely = Anywhere;
  }

  /// Steps into an array, whose elements are no first members.
  void enterArray(Place At, uint64_t Bytes) {
    if (At && *At >= Likely.Begin && *At + Bytes <= Likely.End)
      trustLikely();
    IsLoose &= Bytes > FieldBytes;
    Repeated.IsLikely &= Bytes > Repeated.Bytes;
  }

  /// Steps out of the field, to the struct around it.
  void leave() {
    Sure = Likely = Anywhere;
    Repeated = {};
    name(AnyField, 0, false);
  }

  void trustLikely() {
    Sure = {std::max(Sure.Begin, Likely.Begin), std::min(Sure.End, Likely.End)};
    Likely = Anywhere;
  }

  /// Pointer arithmetic.
  void step() {
    if (IsLoose)
      name(AnyField, 0, false);
  }

  void name(FieldKind Kind, uint32_t Bytes, bool Loose) {
    Field = Kind;
    FieldBytes = Kind == AnyField ? 0 : Bytes;
    IsLoose = Kind != AnyField && Loose;
  }

  std::array<uint64_t, 10> key() const {
    const auto [Place, Size] = Repeated.key();
    return {Sure.Begin, Sure.End, Likely.Begin, Likely.End, Field,
            FieldBytes, IsLoose,  IsInStruct,   Place,      Size};
  }
  bool operator==(const Enclosure &O) const { return key() == O.key(); }
};

} // namespace maskpass

#endif

//===- Footprints.cpp - Where an access may land --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Footprints.h"

using namespace llvm;

namespace maskpass {
namespace {

/// Offsets into a buffer of unknown size beyond this are not cached.
constexpr uint32_t LargestCached = 1 << 16;

} // namespace

std::optional<std::pair<ObjectId, uint32_t>> Footprints::exact(const Pointer &P,
                                                               unsigned Bytes) {
  const std::optional<uint32_t> Offset = W.F.constant(P.Offset);
  if (!Offset || P.Targets.size() != 1 || !P.Indices.empty())
    return std::nullopt;
  const ObjectId Id = P.Targets[0];
  const Object &O = Objects[Id];
  const uint32_t Size = O.Size == Object::Unbounded ? LargestCached : O.Size;
  if (!O.isTracked() || O.IsFloating ||
      uint64_t(*Offset) + Bytes > std::min(Size, O.CachedEnd) ||
      Cache.contents(Id).Escaped)
    return std::nullopt;

  return std::pair(Id, *Offset);
}

void Footprints::noteExact(ObjectId Id, uint32_t Offset, unsigned Bytes,
                           Manner How) {
  Object &O = Objects[Id];
  if (O.What != Object::Secret)
    return;
  O.Large |= Offset >= Object::LargestInValues;
  O.Extent = std::max(O.Extent, Offset + Bytes);
  O.Reach = std::max(O.Reach, O.Extent);
  if (const unsigned Align = MinAlign(std::min(How.Align, 4u), Offset);
      Align > Cache.contents(Id).Align)
    Cache.change(Id).Align = Align;
}

Span Footprints::offsetsOf(const Pointer &P, ObjectId Id, unsigned Bytes) {
  Span Offsets = W.Ranges.of(P.Offset, Cache.Now.Known);
  if (Offsets.Step && P.Within.Sure.End != Object::Unbounded)
    Offsets =
        Offsets.within(P.Within.Sure.Begin, int64_t(P.Within.Sure.End) - Bytes);
  else if (Offsets.Step && P.Within.Sure.Begin)
    Offsets = Offsets.within(P.Within.Sure.Begin, Span::Limit);
  if (const uint32_t Size = Objects[Id].Size;
      Offsets.Step && Size != Object::Unbounded)
    Offsets = Offsets.within(0, int64_t(Size) - Bytes);
  return Offsets;
}

Footprint Footprints::footprint(const Pointer &P, ObjectId Id, unsigned Bytes) {
  Object &O = Objects[Id];
  if (O.isTracked() && !O.Large && O.Size != Object::Unbounded &&
      O.Size > Object::LargestInValues) {
    O.Large = true;
    Try.Strategy.LargeLocals.insert(O.Key);
  }
  if (O.isTracked() && !O.Large && O.Written)
    W.Irregular.push_back({P.Offset, false});
  Span Offsets = offsetsOf(P, Id, Bytes);
  if (Offsets.Min < 0)
    O.Reach = Object::Unbounded;
  Offsets = Offsets.within(0, int64_t(O.Size) - Bytes);
  Footprint Touched;
  if (Offsets.first() > Offsets.Max)
    return Touched;
  Touched.Begin = Offsets.first();
  Touched.End = O.Size == Object::Unbounded && Offsets.Max >= LargestCached
                    ? Object::Unbounded
                    : Offsets.Max + Bytes;
  Touched.Step = std::max<int64_t>(Offsets.Step, 1);
  Touched.Bytes = Bytes;
  // An access that is seen to leave its field, as container_of does, is let go.
  if (const Enclosure::Lane &Field = P.Within.Repeated;
      Field.Period && Offsets.Step && Bytes <= Field.Bytes &&
      (Offsets.Step % Field.Period ||
       (Field.covers(Touched.Begin) &&
        Field.covers(Touched.Begin + Bytes - 1))))
    Touched.Within = Field;
  O.Reach = std::max(O.Reach, Touched.End);
  if (!W.F.constant(P.Offset) || P.Targets.size() > 1)
    addRange(O.Arrays, {Touched.Begin, Touched.End});
  return Touched;
}

} // namespace maskpass

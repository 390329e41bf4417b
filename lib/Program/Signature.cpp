//===- Signature.cpp - The bytes of a secret parameter --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Program/Signature.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {

void addRange(std::vector<ByteRange> &Ranges, ByteRange New) {
  if (New.Begin >= New.End)
    return;
  const auto First = partition_point(
      Ranges, [&](ByteRange Each) { return Each.End <= New.Begin; });
  auto Last = First;
  for (; Last != Ranges.end() && Last->Begin < New.End; ++Last)
    New = {std::min(New.Begin, Last->Begin), std::max(New.End, Last->End)};
  Ranges.insert(Ranges.erase(First, Last), New);
}

/// Moves an offset in a later element to the one that is described.
static uint32_t described(ByteRange Repeated, uint32_t Offset) {
  if (Repeated.Begin == Repeated.End || Offset < Repeated.End)
    return Offset;
  return Repeated.Begin +
         (Offset - Repeated.Begin) % (Repeated.End - Repeated.Begin);
}

bool Parameter::isPublicAt(uint32_t Offset) const {
  Offset = described(Repeated, Offset);
  return any_of(PublicFields, [&](ByteRange Field) {
    return Field.Begin <= Offset && Offset < Field.End;
  });
}

const PointerField *Parameter::pointerAt(uint32_t Offset) const {
  Offset = described(Repeated, Offset);
  const auto Found = find_if(Pointers, [&](const PointerField &Field) {
    return Field.Offset == Offset;
  });
  return Found == Pointers.end() ? nullptr : &*Found;
}

} // namespace maskpass

//===- PointerFields.cpp - The pointer fields of secrets ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Share i of a secret pointer holds the address of share i of its
/// target. When such a field is first touched, its target gets a new region:
///
///   m, share 0:  | chain_0 | T          |      T:           | k_0 |
///   m, share 1:  | chain_1 | T + stride |      T + stride:  | k_1 |
///
/// The strides differ from target to target, so that code which takes the wrong
/// one does not find the shares by luck.

#include "SymbolicMemory.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace maskpass::verify {

std::optional<SymbolicMemory::PointerPlace>
SymbolicMemory::pointerOver(unsigned Buffer, int32_t Offset) const {
  const Parameter &P = Graph.layoutOf(Buffer);
  for (int32_t Start = Offset; Start > Offset - 4 && !P.Pointers.empty();
       --Start)
    if (const std::optional<uint32_t> At = describedOffset(P, Start))
      if (const PointerField *Field = P.pointerAt(*At))
        return PointerPlace{Buffer, Start, Field};
  return std::nullopt;
}

/// "m->keys", and for a later element of an array "(m + 40 bytes)->keys".
std::string SymbolicMemory::nameOf(PointerPlace At) const {
  const std::string &Owner = Graph.Buffers[At.Buffer].Name;
  const int64_t Further = int64_t(At.Offset) - At.Field->Offset;
  return (Further == 0 ? Owner
                       : "(" + Owner + " + " + itostr(Further) + " bytes)") +
         "->" + At.Field->Name;
}

/// A list or a tree would otherwise have no end.
bool SymbolicMemory::endsList(PointerPlace At) {
  Region *Head = nullptr;
  for (std::optional<unsigned> Buffer = At.Buffer; Buffer;
       Buffer = Regions[*Buffer].Owner)
    if (Graph.Buffers[*Buffer].Parameter == *At.Field->Target)
      Head = &Regions[*Buffer];
  if (!Head || ++Head->Successors < MaxListLength)
    return false;
  Seen.EndedList = true;
  return true;
}

std::optional<SymbolicMemory::Link>
SymbolicMemory::makeTarget(PointerPlace At) {
  const Arguments &Fixed = Graph.Asked.Fixed;
  for (const auto &[Field, Given] : Fixed.Pointers)
    if (Fixed.bufferOf(Field.first) == At.Buffer &&
        Field.second == uint32_t(At.Offset))
      return Given ? std::optional(Link{Given->first, Given->second})
                   : std::nullopt;
  if (!is_contained(Seen.Secret, At.Field))
    Seen.Secret.push_back(At.Field);
  if (is_contained(Chosen.NullPointers, At.Field) || endsList(At))
    return std::nullopt;

  const unsigned Buffer = Regions.size();
  const uint64_t Stride =
      alignTo(uint64_t(Parameters[*At.Field->Target].Bytes), 8) + 2 * Slack +
      8 * (Targets.size() + 1);
  if (NextTarget + Stride * Graph.shares() > PublicTarget - Slack) {
    Obstacle = "its secret pointers lead to too much memory";
    return std::nullopt;
  }
  Region &Placed = Regions.emplace_back();
  Placed.Start = NextTarget + Slack;
  Placed.Stride = Stride;
  Placed.Lead = Slack;
  Placed.Owner = At.Buffer;
  Targets[NextTarget] = Buffer;
  NextTarget += Stride * Graph.shares();
  Graph.Buffers.push_back({*At.Field->Target, nameOf(At)});
  return Link{Buffer, 0};
}

uint32_t SymbolicMemory::initialPointer(PointerPlace At, unsigned Share) {
  if (!At.Field->Target) {
    Seen.Public = true;
    return Share == 0 && Chosen.SetsPublicPointers ? PublicTarget : 0;
  }
  const auto [Entry, IsNew] = Links.try_emplace({At.Buffer, At.Offset});
  std::optional<Link> &To = Entry->second;
  if (IsNew)
    To = makeTarget(At);
  HasNullPointer |= !To;
  return To ? addressOf(To->Buffer) + To->Offset + Share * strideOf(To->Buffer)
            : 0;
}

bool SymbolicMemory::isNearNull(uint32_t Address) const {
  // Flash may start at zero, but then with the core's exception vectors.
  constexpr uint32_t VectorBytes = 64;
  return Address < VectorBytes || (Address < Slack && !File.sectionAt(Address));
}

/// Whether the next call may take these for the shares of a secret pointer.
bool SymbolicMemory::areSharesOfPointer(ArrayRef<uint32_t> Values) const {
  const uint32_t First = Values[0], Stride = Values[1] - First;
  for (const auto &[Share, Value] : enumerate(Values))
    if (Value != uint32_t(First + Share * Stride))
      return false;
  // A local's life has ended, so nothing may follow such a pointer.
  if (First == 0 || isStack(First))
    return (First == 0) == (Stride == 0);
  // It may point just past the end.
  return any_of(std::array{First, First - 1}, [&](uint32_t Address) {
    const std::optional<ShareAddress> At = locate(Address);
    return At && At->Share == 0 && strideOf(At->Where.Buffer) == Stride;
  });
}

std::vector<SymbolicMemory::StrayPointer> SymbolicMemory::strayPointers() {
  std::vector<StrayPointer> Stray;
  std::set<std::pair<unsigned, int32_t>> Checked;
  for (const Output &Out : Graph.Outputs) {
    for (const int32_t Byte : seq(4)) {
      const std::optional<PointerPlace> At =
          pointerOver(Out.Where.Buffer, Out.Where.Offset + Byte);
      if (!At || !At->Field->Target ||
          !Checked.emplace(At->Buffer, At->Offset).second)
        continue;
      SmallVector<uint32_t> Values;
      for (const unsigned Share : seq(Graph.shares()))
        Values.push_back(
            Graph.value(read(addressOf({{At->Buffer, At->Offset}, Share}), 4)));
      if (!areSharesOfPointer(Values))
        Stray.push_back({nameOf(*At), Out.Site});
    }
  }
  return Stray;
}

} // namespace maskpass::verify

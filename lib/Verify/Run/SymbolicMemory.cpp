//===- SymbolicMemory.cpp - Symbolic memory -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SymbolicMemory.h"

#include "llvm/Support/MathExtras.h"

#include <set>

using namespace llvm;

namespace maskpass::verify {
namespace {

bool isSecret(const Parameter &P) {
  return P.What == Parameter::Secret || P.What == Parameter::SecretGlobal;
}

} // namespace

SymbolicMemory::SymbolicMemory(Trace &Graph, const binary::Image &File,
                               const Scenario &Chosen)
    : Graph(Graph), File(File), Chosen(Chosen),
      Parameters(Graph.Asked.Entry.Interface.Parameters),
      Regions(Parameters.size()) {
  for (const auto &[Position, P] : enumerate(Parameters)) {
    if (P.isPassed() && Position >= MaxParameters) {
      Obstacle = "it has more than 63 parameters";
      return;
    }
    if (P.isPassed())
      NextTarget = FirstRegion + (Position + 1) * RegionBytes;
    if (P.What != Parameter::SecretTarget)
      placeParameter(Position);
  }
}

void SymbolicMemory::placeParameter(unsigned Position) {
  const Parameter &P = Parameters[Position];
  const Arguments &Fixed = Graph.Asked.Fixed;
  if (Fixed.bufferOf(Position) != Position) {
    Regions[Position] = Regions[Fixed.bufferOf(Position)];
    return;
  }
  uint64_t Size = 0;
  for (const auto &[Other, Same] : enumerate(Parameters))
    if (Fixed.bufferOf(Other) == Position)
      Size = std::max(Size, alignTo(uint64_t(Same.Bytes), 4));
  if (P.What == Parameter::SecretGlobal) {
    const binary::ImageSymbol *Symbol = File.findSymbol(P.Name);
    if (!Symbol || Size == 0 || Size > RegionBytes || Symbol->Address % 4 != 0)
      Obstacle = "its secret global '" + P.Name + "' is missing or misplaced";
    else
      Regions[Position] = {Symbol->Address, uint32_t(Size), 0};
    return;
  }
  if (Graph.Asked.Packed.count(Position)) {
    Regions[Position] = {FirstRegion + Position * RegionBytes, uint32_t(Size),
                         0, true};
    return;
  }
  const uint64_t Stride = Size + 2 * Slack;
  if (Stride * (isSecret(P) ? Graph.shares() : 1) > RegionBytes)
    Obstacle = "its parameter '" + P.Name + "' is too large";
  Regions[Position] = {FirstRegion + Position * RegionBytes + Slack,
                       uint32_t(Stride), Slack};
}

std::optional<SymbolicMemory::ShareAddress>
SymbolicMemory::locateIn(unsigned Buffer, uint32_t Address) const {
  const Region &R = Regions[Buffer];
  const uint32_t Distance = Address - (R.Start - R.Lead);
  const uint32_t Slot = Distance / R.Stride, Shares = Graph.shares();
  if (R.Packed && Distance < RegionBytes)
    return ShareAddress{
        {Buffer, int32_t(Slot / Shares * R.Stride + Distance % R.Stride)},
        Slot % Shares};
  if (Slot < Shares)
    return ShareAddress{{Buffer, int32_t(Distance % R.Stride - R.Lead)}, Slot};
  return std::nullopt;
}

std::optional<SymbolicMemory::ShareAddress>
SymbolicMemory::locate(uint32_t Address) const {
  for (unsigned Position = 0; Position < Parameters.size(); ++Position)
    if (isSecret(Parameters[Position]))
      if (const std::optional<ShareAddress> At = locateIn(Position, Address))
        return At;
  const auto After = Targets.upper_bound(Address);
  return After == Targets.begin() ? std::nullopt
                                  : locateIn(std::prev(After)->second, Address);
}

std::optional<unsigned> SymbolicMemory::publicBufferAt(uint32_t Address) const {
  for (const auto &[Position, P] : enumerate(Parameters)) {
    if (P.What != Parameter::PublicPointer)
      continue;
    const auto Fixed = Graph.Asked.Fixed.Values.find(Position);
    if (Fixed == Graph.Asked.Fixed.Values.end()
            ? (Address - FirstRegion) / RegionBytes == Position
            : uint32_t(Address - Fixed->second) < Slack &&
                  !File.sectionAt(Address))
      return Position;
  }
  return std::nullopt;
}

uint32_t SymbolicMemory::addressOf(ShareAddress At) const {
  const Region &R = Regions[At.Where.Buffer];
  const uint32_t Before = R.Packed ? alignDown(At.Where.Offset, R.Stride) : 0;
  return R.Start + Before * (Graph.shares() - 1) + At.Share * R.Stride +
         At.Where.Offset;
}

std::optional<uint8_t> SymbolicMemory::fixedByte(unsigned Parameter,
                                                 uint32_t Offset) const {
  const auto &Fixed = Graph.Asked.Fixed.Bytes;
  const auto Entry = Fixed.find({Parameter, Offset});
  return Entry == Fixed.end() ? std::nullopt : std::optional(Entry->second);
}

uint8_t SymbolicMemory::publicByte(uint32_t Address) const {
  if (File.sectionAt(Address)) {
    const ArrayRef<uint8_t> Bytes = File.bytesAt(Address);
    return Bytes.empty() ? 0 : Bytes.front();
  }
  const unsigned Position = (Address - FirstRegion) / RegionBytes;
  if (Position < Parameters.size() && Parameters[Position].isPassed())
    if (const auto Byte = fixedByte(Position, Address - addressOf(Position)))
      return *Byte;
  return Chosen.Zeros ? 0 : scramble(Address);
}

/// A pointer into an array of structs also has elements before it.
std::optional<uint32_t> SymbolicMemory::describedOffset(const Parameter &P,
                                                        int32_t Offset) {
  if (Offset >= 0)
    return Offset;
  if (P.Repeated.Begin != 0 || P.Repeated.End == 0)
    return std::nullopt;
  const int64_t Element = P.Repeated.End;
  return (Offset % Element + Element) % Element;
}

bool SymbolicMemory::isPublicByte(unsigned Buffer, int32_t Offset) const {
  const Parameter &P = Graph.layoutOf(Buffer);
  const std::optional<uint32_t> At = describedOffset(P, Offset);
  return At && (P.isPublicAt(*At) || pointerOver(Buffer, Offset));
}

uint32_t SymbolicMemory::publicBits(SecretWord Where) const {
  uint32_t Bits = 0;
  for (int32_t Byte = 0; Byte < 4; ++Byte)
    if (isPublicByte(Where.Buffer, Where.Offset + Byte))
      Bits |= 0xffu << 8 * Byte;
  return Bits;
}

/// What one share of a public byte holds at the call.
uint8_t SymbolicMemory::fieldByte(ShareAddress At) {
  const auto [Buffer, Offset, Varying] = At.Where;
  const std::optional<PointerPlace> Pointer = pointerOver(Buffer, Offset);
  const std::optional<uint8_t> Fixed =
      fixedByte(Graph.Buffers[Buffer].Parameter, Offset);
  if (Pointer && (Pointer->Field->Target || !Fixed))
    return initialPointer(*Pointer, At.Share) >> 8 * (Offset - Pointer->Offset);
  return At.Share == 0 ? Fixed.value_or(0) : 0;
}

void SymbolicMemory::fillShare(Cell &Fresh, ShareAddress At) {
  const auto [Entry, IsNew] = InputNumbers.try_emplace(
      {At.Where.Buffer, At.Where.Offset}, Graph.Inputs.size());
  if (IsNew)
    Graph.Inputs.push_back(At.Where);

  // The halves of each draw are for the value and its twin.
  const auto Draw = [&, Input = uint64_t(Entry->second)](unsigned Share) {
    return scramble(Input << 8 | Share | uint64_t(1) << 48);
  };
  uint64_t Both = Draw(At.Share);
  if (At.Share == 0) {
    Both = Chosen.Zeros ? 0 : Make_64(Lo_32(Both), Lo_32(Both));
    for (unsigned Share = 1; Share < Graph.shares(); ++Share)
      Both ^= Draw(Share);
  }
  Fresh.Bytes.fill(
      Graph.input(Entry->second, At.Share, Lo_32(Both), Hi_32(Both)));

  for (unsigned Byte = 0; Byte < 4; ++Byte, ++At.Where.Offset)
    if (isPublicByte(At.Where.Buffer, At.Where.Offset))
      Fresh.Bytes[Byte] =
          TracedWord::constant(uint32_t(fieldByte(At)) << 8 * Byte);
}

bool SymbolicMemory::wasWritten(uint32_t Address, unsigned Bytes) const {
  for (uint32_t At = Address; At != Address + Bytes; ++At) {
    const auto Found = Cells.find(At & ~3u);
    if (Found == Cells.end() ||
        (Found->second.Written >> 8 * (At % 4) & 1) == 0)
      return false;
  }
  return true;
}

SymbolicMemory::Cell &SymbolicMemory::cellAt(uint32_t Address) {
  Address &= ~3u;
  const auto [Entry, IsNew] = Cells.try_emplace(Address);
  Cell &Found = Entry->second;
  if (!IsNew)
    return Found;
  if (const std::optional<ShareAddress> At = locate(Address))
    fillShare(Found, *At);
  else if (Graph.Asked.RandomBuffers.count((Address - FirstRegion) /
                                           RegionBytes))
    Found.Bytes.fill(Graph.random());
  else
    for (unsigned Byte = 0; Byte < 4; ++Byte)
      Found.Bytes[Byte] = TracedWord::constant(
          uint32_t(publicByte(Address + Byte)) << 8 * Byte);
  return Found;
}

TracedWord SymbolicMemory::read(uint32_t Address, unsigned Bytes) {
  std::array<TracedWord, 4> Parts = {};
  if (Address % 4 == 0 && Bytes == 4) {
    Parts = cellAt(Address).Bytes;
    if (all_equal(Parts))
      return Parts[0];
  } else {
    for (unsigned Byte = 0; Byte < Bytes; ++Byte)
      Parts[Byte] = cellAt(Address + Byte)
                        .Bytes[(Address + Byte) % 4]
                        .rotated(int(8 * (Address % 4)));
  }

  // Bytes that come from one word in the same way are taken together.
  TracedWord Result;
  for (unsigned First = 0; First < Bytes; ++First) {
    const uint32_t Ref = Parts[First].Ref;
    uint32_t Keep = 0;
    for (unsigned Byte = First; Byte < Bytes; ++Byte) {
      if (Parts[Byte].Ref != Ref)
        continue;
      Keep |= 0xffu << 8 * Byte;
      Result.Flip ^= Parts[Byte].Flip & 0xffu << 8 * Byte;
      Parts[Byte] = {};
    }
    if (Ref != 0)
      Result = Graph.combine(Result, Graph.mask({Ref, 0}, Keep));
  }
  return Result;
}

void SymbolicMemory::write(uint32_t Address, unsigned Bytes, TracedWord Value) {
  const TracedWord Placed = Value.rotated(-int(8 * (Address % 4)));
  if (!Graph.isPublic(Value))
    if (const std::optional<ShareAddress> At = locate(Address))
      Graph.StoredShares.emplace_back(Value.node(), At->Share);
  Cell *Target = nullptr;
  for (uint32_t At = Address; At != Address + Bytes; ++At) {
    if (!Target || At % 4 == 0)
      Target = &cellAt(At);
    Target->Bytes[At % 4] = Placed;
    Target->Written |= 0xffu << 8 * (At % 4);
    Target->StoredAt = Graph.Site;
  }
}

void SymbolicMemory::collectOutputs() {
  std::set<std::pair<unsigned, int32_t>> Touched;
  for (const auto &[Address, Contents] : Cells)
    if (Contents.Written != 0)
      if (const std::optional<ShareAddress> At = locate(Address))
        Touched.emplace(At->Where.Buffer, At->Where.Offset);

  for (const auto &[Buffer, Offset] : Touched) {
    Output Out;
    Out.Where = {Buffer, Offset};
    for (unsigned Share = 0; Share < Graph.shares(); ++Share) {
      const uint32_t Address = addressOf({Out.Where, Share});
      const Cell &Contents = cellAt(Address);
      if (Contents.Written != 0)
        Graph.Site = Out.Site = Contents.StoredAt;
      Out.Written |= Contents.Written;
      Out.Shares.push_back(read(Address, 4));
    }
    Out.Written &= ~publicBits(Out.Where);
    Graph.Outputs.push_back(std::move(Out));
  }
}

std::vector<SymbolicMemory::Residue> SymbolicMemory::residue() const {
  std::vector<Residue> Left;
  for (const auto &[Address, Contents] : Cells) {
    const std::optional<ShareAddress> At = locate(Address);
    const uint32_t MustBePublic = At ? publicBits(At->Where) : ~0u;
    for (unsigned Byte = 0; Byte < 4; ++Byte) {
      const TracedWord Value = Contents.Bytes[Byte];
      if ((Graph.support(Value) & MustBePublic & 0xffu << 8 * Byte) != 0) {
        Left.push_back({Address, Value, Contents.StoredAt});
        break;
      }
    }
  }
  sort(Left, [](const Residue &A, const Residue &B) {
    return A.Address < B.Address;
  });
  return Left;
}

} // namespace maskpass::verify

//===- PublicReads.cpp - The memory that a run takes for public -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PublicReads.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {
namespace {

// A sum of more words than this is taken for no pointer.
constexpr size_t MaxCandidates = 4;

/// An undefined symbol has no size, and the room up to the next one.
const ImageSymbol *undefinedSymbolAt(const Image &File, uint32_t Address) {
  const auto *End = partition_point(File.symbols(), [&](const ImageSymbol &S) {
    return S.Address <= Address;
  });
  if (End == File.symbols().begin() || End[-1].Defined ||
      Address - End[-1].Address >= SymbolicMemory::Slack)
    return nullptr;
  return &End[-1];
}

} // namespace

PublicReads::Origin PublicReads::ofSum(Origin A, Origin B) {
  if (!A || !B || A == B)
    return A ? A : B;
  if (A->Likely != B->Likely)
    return A->Likely > B->Likely ? A : B;
  Candidates Both = *A;
  Both.Names.insert(B->Names.begin(), B->Names.end());
  return Both.Names.size() > MaxCandidates ? nullptr : keep(std::move(Both));
}

void PublicReads::store(uint32_t Address, TracedWord Value, Origin From) {
  if (From)
    Stored[Address] = {Value, From};
  else if (Value.Ref == 0)
    Stored.erase(Address);
}

std::optional<PublicName> PublicReads::ownerOf(uint32_t Address) const {
  if (const std::optional<unsigned> Position = Storage.publicBufferAt(Address))
    return PublicName{PublicMemory::Buffer, Graph.Buffers[*Position].Name};
  if (Storage.isNearNull(Address))
    return std::nullopt;
  const Section *Home = File.sectionAt(Address);
  if (const ImageSymbol *Symbol =
          Home ? File.symbolAt(Address) : undefinedSymbolAt(File, Address))
    return PublicName{PublicMemory::Global, Symbol->Name};
  if (Home)
    return PublicName{PublicMemory::Global, Home->Name};
  return std::nullopt;
}

/// Where need not be aligned.
PublicReads::Origin PublicReads::loadField(SecretWord Where, unsigned Bytes,
                                           Candidates::Rank Likely) {
  const std::string &Owner = Graph.Buffers[Where.Buffer].Name;
  unsigned Public = 0;
  for (const int32_t Offset : seq(Where.Offset, Where.Offset + int(Bytes))) {
    if (!Storage.isPublicByte(Where.Buffer, Offset) ||
        Storage.pointerOver(Where.Buffer, Offset))
      continue;
    ++Public;
    Read[{PublicMemory::Fields, Owner}].insert(Offset);
  }
  if (Public == 4)
    return keep({Likely, {{PublicMemory::BehindField, Graph.nameOf(Where)}}});
  const auto Pointer = Storage.pointerOver(Where.Buffer, Where.Offset);
  if (Bytes != 4 || !Pointer || Pointer->Offset != Where.Offset ||
      Pointer->Field->Target)
    return nullptr;
  return keep(
      {Candidates::DeclaredPointer,
       {{PublicMemory::BehindField, Owner + "->" + Pointer->Field->Name}}});
}

PublicReads::Origin PublicReads::load(uint32_t Address, unsigned Bytes,
                                      TracedWord Value, Origin Through) {
  if (SymbolicMemory::isStack(Address) || Storage.wasWritten(Address, Bytes)) {
    if (Value.Ref != 0)
      return nullptr;
    const auto [Kept, From] = Stored.lookup(Address);
    return Kept == Value ? From : nullptr;
  }
  const Candidates::Rank Likely = Value.Flip < SymbolicMemory::Slack
                                      ? Candidates::SmallNumber
                                      : Candidates::LargeNumber;
  if (const auto At = Storage.locate(Address))
    return At->Share == 0 ? loadField(At->Where, Bytes, Likely) : nullptr;
  // What is left of the words that are not public are random ones.
  if (Value.Ref != 0)
    return nullptr;

  std::set<PublicName> Names;
  if (std::optional<PublicName> Owner = ownerOf(Address))
    Names = {std::move(*Owner)};
  else if (Through)
    Names = Through->Names;
  else
    Names = {
        {PublicMemory::Elsewhere,
         "0x" + utohexstr(alignDown(Address, SymbolicMemory::Slack), true, 8)}};
  Candidates Behind{Likely, {}};
  for (const PublicName &Name : Names) {
    Read.try_emplace(Name);
    // All that hangs behind a pointer goes under that pointer's name.
    Behind.Names.emplace(Name.first == PublicMemory::BehindField
                             ? PublicMemory::BehindField
                             : PublicMemory::BehindPublic,
                         Name.second);
  }
  return Bytes == 4 ? keep(std::move(Behind)) : nullptr;
}

std::vector<PublicMemory> listOf(const PublicBytes &Read) {
  std::vector<PublicMemory> List;
  for (const auto &[Name, Offsets] : Read) {
    std::vector<ByteRange> Ranges;
    for (const uint32_t Offset : Offsets) {
      if (Ranges.empty() || Ranges.back().End != Offset)
        Ranges.push_back({Offset, Offset});
      ++Ranges.back().End;
    }
    List.push_back({Name.first, Name.second, std::move(Ranges)});
  }
  return List;
}

} // namespace maskpass::verify

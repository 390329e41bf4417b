//===- PublicReads.cpp - The memory that is taken for public --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PublicReads.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {
namespace {

/// A constant below this is taken for an offset, and a symbol that is not
/// defined to have this size.
constexpr uint32_t Nearby = 0x10000;

} // namespace

PublicReads::PublicReads(const Image &File, const std::vector<Buffer> &Buffers,
                         const Objects &Handed, const Numbers &Table)
    : File(File), Buffers(Buffers), Handed(Handed), Table(Table), Origins(1) {
  for (const Buffer &Each : Buffers)
    Origins.push_back({true, {{PublicMemory::Buffer, Each.Name}}});
}

uint32_t PublicReads::keep(Origin New) {
  const auto [Entry, IsNew] = Kept.try_emplace(New, Origins.size());
  if (IsNew)
    Origins.push_back(std::move(New));
  return Entry->second;
}

std::optional<PublicReads::Name> PublicReads::globalAt(uint32_t Address) const {
  if (const Section *Home = File.sectionAt(Address)) {
    const ImageSymbol *Symbol = File.symbolAt(Address);
    return Name{PublicMemory::Global, Symbol ? Symbol->Name : Home->Name};
  }
  const auto *End = partition_point(File.symbols(), [&](const ImageSymbol &S) {
    return S.Address <= Address;
  });
  if (End == File.symbols().begin() || End[-1].Defined ||
      Address - End[-1].Address >= Nearby)
    return std::nullopt;
  return Name{PublicMemory::Global, End[-1].Name};
}

PublicReads::Origin PublicReads::originOf(Number Address) const {
  Origin Found;
  for (const Term T : Table[Address.Terms].Terms) {
    const Origin &Own = Origins[Table.symbol(T.Of).Origin];
    if (T.Times != 1 || Own.Declared < Found.Declared)
      continue;
    if (Own.Declared > Found.Declared)
      Found = Own;
    Found.Names.insert(Own.Names.begin(), Own.Names.end());
  }
  if (Found.Names.empty() || (!Found.Declared && Address.Const >= Nearby))
    if (const std::optional<Name> Global = globalAt(Address.Const))
      Found.Names = {*Global};
  if (Found.Names.empty())
    Found.Names = {
        {PublicMemory::Elsewhere,
         "0x" + utohexstr(alignDown(Address.Const, Nearby), true, 8)}};
  return Found;
}

uint32_t PublicReads::load(Number Address) {
  Origin Behind;
  for (const Name &Each : originOf(Address).Names) {
    Read.try_emplace(Each);
    // All that hangs behind a pointer goes under that pointer's name.
    Behind.Names.emplace(Each.first == PublicMemory::BehindField
                             ? PublicMemory::BehindField
                             : PublicMemory::BehindPublic,
                         Each.second);
  }
  return keep(std::move(Behind));
}

void PublicReads::loadField(ObjectId Id, int32_t Offset) {
  if (!Handed.pointerOver(Id, Offset))
    Read[{PublicMemory::Fields, Buffers[Id].Name}].insert(Offset);
}

uint32_t PublicReads::originOfField(ObjectId Id, int32_t Offset) {
  const std::string &Owner = Buffers[Id].Name;
  if (const std::optional<PointerPlace> Pointer =
          Handed.pointerOver(Id, Offset))
    return keep(
        {true,
         {{PublicMemory::BehindField, Owner + "->" + Pointer->Field->Name}}});
  return keep(
      {false,
       {{PublicMemory::BehindField, Owner + "[" + itostr(Offset) + ".." +
                                        itostr(int64_t(Offset) + 3) + "]"}}});
}

std::vector<PublicMemory> PublicReads::list() const {
  std::vector<PublicMemory> List;
  for (const auto &[Each, Offsets] : Read) {
    std::vector<ByteRange> Ranges;
    for (const uint32_t Offset : Offsets) {
      if (Ranges.empty() || Ranges.back().End != Offset)
        Ranges.push_back({Offset, Offset});
      ++Ranges.back().End;
    }
    List.push_back({Each.first, Each.second, std::move(Ranges)});
  }
  return List;
}

} // namespace maskpass::verify

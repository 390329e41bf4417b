//===- Firmware.cpp - Linked firmware, decoded on demand ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Firmware.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass::sim {

std::string hexAddress(uint32_t Address) {
  return "0x" + utohexstr(Address, /*LowerCase=*/true, /*Width=*/8);
}

Firmware::Firmware(binary::Image File, binary::Decoder Thumb)
    : File(std::move(File)), Thumb(std::move(Thumb)), Flash(FlashBytes),
      Slots(FlashBytes / 2) {}

Expected<std::unique_ptr<Firmware>> Firmware::load(binary::Image File) {
  Expected<binary::Decoder> Thumb = binary::Decoder::create();
  if (!Thumb)
    return Thumb.takeError();
  std::unique_ptr<Firmware> Result(
      new Firmware(std::move(File), std::move(*Thumb)));
  for (const binary::Segment &Part : Result->File.segments()) {
    if (Part.Bytes.empty() || Part.LoadAddress >= SramBase)
      continue;
    const uint64_t Offset = Part.LoadAddress - FlashBase;
    if (Offset + Part.Bytes.size() > FlashBytes)
      return createStringError("the segment at " +
                               hexAddress(Part.LoadAddress) +
                               " is outside the board's 512 KiB of flash at " +
                               hexAddress(FlashBase));
    copy(Part.Bytes, Result->Flash.begin() + Offset);
  }
  return Result;
}

const Instruction *Firmware::decode(uint32_t Address) const {
  const std::lock_guard Lock(Decoding);
  const uint32_t Offset = Address - FlashBase;
  std::atomic<const Instruction *> &Slot = Slots[Offset / 2];
  if (!Slot) {
    Expected<Instruction> I = Thumb.decode(flash().drop_front(Offset), Address);
    if (I)
      Slot = &Decoded.emplace_back(std::move(*I));
    else
      consumeError(I.takeError());
  }
  return Slot;
}

const binary::ImageSymbol *Firmware::ownerOf(uint32_t Address) const {
  if (const binary::ImageSymbol *Around = File.symbolAt(Address))
    return Around;
  const auto *After = partition_point(
      File.symbols(), [&](const auto &S) { return S.Address <= Address; });
  return After != File.symbols().begin() && After[-1].Address >= FlashBase
             ? After - 1
             : nullptr;
}

std::string Firmware::functionAt(uint32_t Address) const {
  const binary::ImageSymbol *Owner = ownerOf(Address);
  return Owner ? Owner->Name : "?";
}

std::string Firmware::locate(uint32_t Address) const {
  const binary::ImageSymbol *Owner = ownerOf(Address);
  if (!Owner)
    return hexAddress(Address);
  return hexAddress(Address) + " <" + Owner->Name + "+" +
         utostr(Address - Owner->Address) + ">";
}

std::string Firmware::sourceOf(uint32_t Address) const {
  const std::optional<binary::SourceLine> Line = File.lineAt(Address);
  return Line && Line->Line ? Line->File + ":" + utostr(Line->Line) : "";
}

} // namespace maskpass::sim

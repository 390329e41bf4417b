//===- Firmware.cpp - Linked firmware, lifted on demand -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Firmware.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass::sim {

std::string hexAddress(uint32_t Address) {
  return "0x" + utohexstr(Address, /*LowerCase=*/true, /*Width=*/8);
}

Firmware::Firmware(binary::Image File, std::unique_ptr<binary::Lifter> Lifter)
    : File(std::move(File)), Lifter(std::move(Lifter)), Flash(FlashBytes),
      Slots(FlashBytes / 2) {}

Expected<std::unique_ptr<Firmware>> Firmware::load(binary::Image File) {
  Expected<std::unique_ptr<binary::Lifter>> Lifter =
      File.instructionSet().createLifter(BoardCore);
  if (!Lifter)
    return Lifter.takeError();
  std::unique_ptr<Firmware> Result(
      new Firmware(std::move(File), std::move(*Lifter)));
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

const Instruction *Firmware::lift(uint32_t Address, binary::Mode In) const {
  const std::lock_guard Lock(Lifting);
  const uint32_t Offset = Address - FlashBase;
  std::atomic<const Instruction *> &Slot = Slots[Offset / 2];
  const Instruction *First = Slot;
  if (First && First->In == In)
    return First;
  if (const auto Known = Others.find({Address, In}); Known != Others.end())
    return Known->second;
  Expected<Instruction> I =
      Lifter->lift(flash().drop_front(Offset), Address, In);
  if (!I) {
    consumeError(I.takeError());
    return nullptr;
  }
  const Instruction *Added = &Lifted.emplace_back(std::move(*I));
  if (First)
    Others[{Address, In}] = Added;
  else
    Slot = Added;
  return Added;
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

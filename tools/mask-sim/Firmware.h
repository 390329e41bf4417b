//===- Firmware.h - Linked firmware, lifted on demand ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_FIRMWARE_H
#define MASKPASS_TOOLS_MASK_SIM_FIRMWARE_H

#include "maskpass/Binary/Image.h"
#include "maskpass/Target/Cores.h"

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

namespace maskpass::sim {

using binary::Instruction;

inline constexpr const TargetInfo &BoardCore = CortexM4;
constexpr uint32_t FlashBase = 0x08000000, FlashBytes = 512 * 1024;
constexpr uint32_t SramBase = 0x20000000;

/// "0x08000120"
std::string hexAddress(uint32_t Address);

/// Flash never changes, so machines on several threads share one of these.
class Firmware {
public:
  static llvm::Expected<std::unique_ptr<Firmware>> load(binary::Image File);

  const binary::Image &image() const { return File; }
  llvm::ArrayRef<uint8_t> flash() const { return Flash; }

  /// Null if no instruction lies there.
  const Instruction *instructionAt(uint32_t Address, binary::Mode In) const {
    const uint32_t Offset = Address - FlashBase;
    if (Offset >= FlashBytes)
      return nullptr;
    const Instruction *Known =
        Slots[Offset / 2].load(std::memory_order_acquire);
    return Known && Known->In == In ? Known : lift(Address, In);
  }

  /// The function around an address, or else the last symbol before it.
  const binary::ImageSymbol *ownerOf(uint32_t Address) const;
  std::string functionAt(uint32_t Address) const;
  /// "0x08000120 <name+12>"
  std::string locate(uint32_t Address) const;
  /// "file.c:12", or empty.
  std::string sourceOf(uint32_t Address) const;

private:
  Firmware(binary::Image File, std::unique_ptr<binary::Lifter> Lifter);
  const Instruction *lift(uint32_t Address, binary::Mode In) const;

  binary::Image File;
  std::unique_ptr<binary::Lifter> Lifter;
  std::vector<uint8_t> Flash;
  mutable std::mutex Lifting;
  mutable std::deque<Instruction> Lifted;
  /// Those whose slot has the same address in another mode.
  mutable std::map<std::pair<uint32_t, binary::Mode>, const Instruction *>
      Others;
  /// One for each halfword of flash.
  mutable std::vector<std::atomic<const Instruction *>> Slots;
};

} // namespace maskpass::sim

#endif

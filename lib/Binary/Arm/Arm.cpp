//===- Arm.cpp - Thumb-2 as an instruction set ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Binary/Arm.h"

#include "Decoder.h"
#include "Lift.h"
#include "Relocation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;

namespace maskpass::binary::arm {
namespace {

class ThumbLifter final : public Lifter {
public:
  ThumbLifter(Decoder Thumb, const Timing &Cycles)
      : Thumb(std::move(Thumb)), Cycles(Cycles) {}

  Expected<Instruction> lift(ArrayRef<uint8_t> Code, uint32_t Address,
                             Mode In) const override {
    Expected<Decoded> I = Thumb.decode(Code, Address);
    if (!I)
      return I.takeError();
    return liftDecoded(*I, In, Cycles);
  }

private:
  Decoder Thumb;
  const Timing &Cycles;
};

class ThumbSet final : public InstructionSet {
public:
  StringRef name() const override { return "Arm"; }
  uint16_t elfMachine() const override { return ELF::EM_ARM; }
  uint32_t codeTag() const override { return ThumbBit; }

  std::string registerName(Location R) const override {
    if (R >= S0)
      return "s" + utostr(R - S0);
    return R == SP ? "sp" : R == LR ? "lr" : R == PC ? "pc" : "r" + utostr(R);
  }

  bool relocate(unsigned Type, MutableArrayRef<uint8_t> Place, uint32_t Address,
                uint32_t Target) const override {
    return arm::relocate(Type, Place, Address, Target);
  }

  std::optional<Helper> findHelper(StringRef Name) const override {
    if (!Name.consume_front("__aeabi_"))
      return std::nullopt;
    if (Name.starts_with("memcpy") || Name.starts_with("memmove"))
      return Helper{Helper::Copy};
    if (Name.starts_with("memset") || Name.starts_with("memclr"))
      return Helper{Name.starts_with("memset") ? Helper::Fill : Helper::Clear,
                    /*Size=*/1, /*Source=*/2};
    return Helper{Name == "uldivmod"  ? Helper::Divide
                  : Name == "ldivmod" ? Helper::DivideSigned
                                      : Helper::Unmodelled};
  }

  Expected<std::unique_ptr<Lifter>>
  createLifter(const TargetInfo &Core) const override {
    Expected<Decoder> Thumb = Decoder::create();
    if (!Thumb)
      return Thumb.takeError();
    return std::make_unique<ThumbLifter>(std::move(*Thumb), Core.Cycles);
  }
};

} // namespace

const InstructionSet &thumb() {
  static const ThumbSet Set;
  return Set;
}

} // namespace maskpass::binary::arm

//===- Decoder.cpp - Thumb-2 decoding for Cortex-M4 -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Decoder.h"

#include "Syntax.h"
#include "maskpass/Support/Compat.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace maskpass::binary::arm {
namespace {

constexpr char TripleName[] = "thumbv7em-none-eabi";

Error cannotDecode(const Twine &Why) {
  return createStringError(inconvertibleErrorCode(), Why);
}

// LLVM's disassembler would carry the condition over to whatever it decodes
// next, so it never sees an IT.
void decodeIfThen(uint16_t Encoding, Decoded &I) {
  I.Kind = Decoded::IfThen;
  I.Code = ThumbOp::IfThen;
  I.Test = Condition(std::min(Encoding >> 4 & 15, int(Condition::Always)));
  I.Guarded = 4 - countr_zero(Encoding);
  I.Text = "it";
  for (unsigned Place = 1; Place < I.Guarded; ++Place) {
    const bool Else = ((Encoding >> (4 - Place) ^ Encoding >> 4) & 1) != 0;
    I.ElseMask |= Else << Place;
    I.Text += Else ? 'e' : 't';
  }
  I.Text += (" " + nameOf(I.Test)).str();
}

bool hasRotatedConstant(uint16_t First, uint16_t Second) {
  const bool ModifiedImmediate = (First & 0xfa00) == 0xf000 && Second < 0x8000;
  return ModifiedImmediate && ((First & 0x400) != 0 || (Second & 0x4000) != 0);
}

/// The wide REV, RBIT and CLZ name their source twice, which LLVM does not
/// check.
bool namesTwoSources(const Decoded &I, uint16_t First, uint16_t Second) {
  return I.Size == 4 && I.Code >= ThumbOp::Rev && I.Code <= ThumbOp::Clz &&
         (First & 15) != (Second & 15);
}

/// LLVM objects to LDRD and STRD that update SP, which Arm allows.
bool isDualOnStack(const Decoded &I) {
  const auto IsGeneral = [](Location R) { return R != SP && R != PC; };
  return I.Base == SP && I.Transferred.size() == 2 &&
         all_of(I.Transferred, IsGeneral) &&
         (I.Kind == Decoded::Store || I.Transferred[0] != I.Transferred[1]);
}

} // namespace

struct Decoder::Backend {
  MCTargetOptions Options;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Assembly;
  std::unique_ptr<MCSubtargetInfo> Subtarget;
  std::unique_ptr<MCInstrInfo> Instructions;
  std::unique_ptr<MCContext> Context;
  std::unique_ptr<MCDisassembler> Disassembler;
  std::unique_ptr<MCInstPrinter> Printer;
};

Decoder::Decoder(std::unique_ptr<Backend> MC) : MC(std::move(MC)) {}
Decoder::Decoder(Decoder &&) noexcept = default;
Decoder::~Decoder() = default;

Expected<Decoder> Decoder::create() {
  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  InitializeAllDisassemblers();
  Triple Machine(TripleName);
  std::string Why;
  const Target *Arm = TargetRegistry::lookupTarget("", Machine, Why);
  if (!Arm)
    return cannotDecode("this LLVM has no ARM target: " + Why);

  const compat::TripleArgument Name(TripleName);
  auto MC = std::make_unique<Backend>();
  MC->Registers.reset(Arm->createMCRegInfo(Name));
  MC->Assembly.reset(Arm->createMCAsmInfo(*MC->Registers, Name, MC->Options));
  MC->Subtarget.reset(Arm->createMCSubtargetInfo(Name, "cortex-m4", ""));
  MC->Instructions.reset(Arm->createMCInstrInfo());
  MC->Context = std::make_unique<MCContext>(
      Machine, MC->Assembly.get(), MC->Registers.get(), MC->Subtarget.get());
  MC->Disassembler.reset(
      Arm->createMCDisassembler(*MC->Subtarget, *MC->Context));
  MC->Printer.reset(Arm->createMCInstPrinter(
      Machine, 0, *MC->Assembly, *MC->Instructions, *MC->Registers));
  if (!MC->Disassembler || !MC->Printer)
    return cannotDecode("this LLVM has no ARM disassembler");
  return Decoder(std::move(MC));
}

Expected<Decoded> Decoder::decode(ArrayRef<uint8_t> Code,
                                  uint32_t Address) const {
  Decoded I;
  I.Address = Address;
  I.Size = Code.size() >= 2 && Code[1] >= 0xe8 ? 4 : 2;
  if (Code.size() < I.Size)
    return cannotDecode("the code ends within an instruction");
  const uint16_t First = support::endian::read16le(Code.data());
  if (First >> 8 == 0xbf && (First & 15) != 0) {
    decodeIfThen(First, I);
    return I;
  }

  MCInst Raw;
  uint64_t Size = 0;
  const auto Status = MC->Disassembler->getInstruction(
      Raw, Size, Code.take_front(I.Size), Address, nulls());
  if (Status == MCDisassembler::Fail)
    return cannotDecode("undefined instruction");
  std::string Printed;
  raw_string_ostream Stream(Printed);
  MC->Printer->printInst(&Raw, Address, "", *MC->Subtarget, Stream);
  std::replace(Printed.begin(), Printed.end(), '\t', ' ');
  I.Text = StringRef(Printed).trim().str();
  if (!classify(parseSyntax(I.Text), I))
    return cannotDecode("unknown instruction '" + I.Text + "'");

  const uint16_t Second =
      I.Size == 4 ? support::endian::read16le(Code.data() + 2) : 0;
  // Arm leaves the effect of such an encoding open.
  if ((Status == MCDisassembler::SoftFail && !isDualOnStack(I)) ||
      namesTwoSources(I, First, Second))
    I.Code = ThumbOp::Opaque;
  I.ConstantCarries = hasRotatedConstant(First, Second);
  if (I.Code == ThumbOp::Branch || I.Code == ThumbOp::BranchIfZero ||
      I.Code == ThumbOp::BranchIfNotZero)
    I.Text = I.Text.substr(0, I.Text.rfind('#')) + "0x" +
             utohexstr(I.Target, /*LowerCase=*/true);
  return I;
}

} // namespace maskpass::binary::arm

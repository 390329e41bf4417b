//===- Machine.cpp - Thumb-2 code before it is text -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Machine.h"

#include "maskpass/Gadgets/Gadget.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace maskpass;
using namespace maskpass::thumb;

void Ancestry::merge(Ancestry Other) {
  if (Other.Newest > Newest)
    std::swap(*this, Other);
  if (Newest - Other.Newest < 64)
    Recent |= Other.Recent << (Newest - Other.Newest);
}

uint32_t Frame::start(Area A) const {
  if (A == Area::Incoming)
    return localBytes() + 4 * llvm::popcount(Saved);
  uint32_t Offset = 0;
  for (unsigned Each = 0; Each <= unsigned(A); ++Each) {
    if (Area(Each) == Area::Near || Area(Each) == Area::Far)
      Offset = llvm::alignTo(Offset, 8);
    if (Area(Each) != A)
      Offset += Size[Each];
  }
  return Offset;
}

uint32_t Frame::localBytes() const {
  uint32_t Pushed = 4 * llvm::popcount(Saved);
  uint32_t Used = start(Area::Far) + Size[unsigned(Area::Far)];
  return llvm::alignTo(Used + Pushed, 8) - Pushed;
}

MFunction::MFunction(std::string Name, unsigned Shares)
    : Name(std::move(Name)), Values(anyShare(Shares)) {
  Values[AnyWord].Shows = Exposure::opaque();
  for (unsigned I = 0; I < Shares; ++I)
    Values[anyShare(I)].Shows = Exposure::share(I);
}

VReg MFunction::addValue(const Value &V) {
  Values.push_back(V);
  return Values.size() - 1;
}

VReg MFunction::repeatable(MInst How) {
  auto [It, IsNew] = Repeatables.try_emplace({How.Code, How.In, How.Imm});
  if (IsNew) {
    How.Dst = It->second = addValue();
    Values.back().Recipe = Recipes.size();
    Recipes.push_back(How);
  }
  return It->second;
}

VReg MFunction::frameAddress(Area In, uint32_t Offset) {
  MInst How(Opc::FrameAddress, None, None, None, Offset);
  How.In = In;
  return repeatable(How);
}

VReg MFunction::addressOf(llvm::StringRef Symbol) {
  uint32_t Index = llvm::find(Symbols, Symbol) - Symbols.begin();
  if (Index == Symbols.size())
    Symbols.push_back(Symbol.str());
  return repeatable({Opc::Address, None, None, None, Index});
}

MInst MFunction::call(CallSite Site, VReg Dst) {
  Calls.push_back(std::move(Site));
  return {Opc::Call, Dst, None, None, uint32_t(Calls.size() - 1)};
}

MInst MFunction::draw(VReg Dst, const Settings &Options) {
  // A base this near keeps the load at 16 bits.
  auto BaseOf = [](uint32_t Address) { return Address & ~0x7fu; };
  MInst I;
  if (Options.Rng == RngKind::Call) {
    I = call({"mask_random", true, {}}, Dst);
  } else {
    uint32_t Base = BaseOf(Options.RngData);
    I = {Opc::Load, Dst, constant(Base), None, Options.RngData - Base};
    if (Options.Rng == RngKind::Polling) {
      I.Code = Opc::Poll;
      I.B = constant(BaseOf(Options.RngStatus));
    }
  }
  I.Draws = true;
  return I;
}

bool thumb::isModifiedImmediate(uint32_t Imm) {
  uint32_t Low = Imm & 0xff, Second = Imm & 0xff00;
  if (Imm == Low || Imm == Low * 0x00010001 || Imm == Second * 0x00010001 ||
      Imm == Low * 0x01010101)
    return true;
  return Imm >> llvm::countr_zero(Imm) <= 0xff;
}

static unsigned cyclesOf(const MInst &I) {
  switch (I.Code) {
  case Opc::Constant:
    return I.Imm <= 0xffff || isModifiedImmediate(I.Imm) ||
                   isModifiedImmediate(~I.Imm)
               ? 1
               : 2;
  case Opc::Address:
  case Opc::Load:
    return 2;
  case Opc::SetIf:
    return 4;
  case Opc::Poll:
    return 6;
  case Opc::UDiv:
  case Opc::SDiv:
    return 12;
  default:
    return 1;
  }
}

unsigned thumb::countCycles(llvm::ArrayRef<MInst> Code) {
  unsigned Cycles = 0;
  VReg JustLoaded = None;
  for (const MInst &I : Code) {
    bool Overlaps = I.Code == Opc::Load && JustLoaded != None &&
                    I.A != JustLoaded && I.B != JustLoaded;
    Cycles += Overlaps ? 1 : cyclesOf(I);
    JustLoaded = I.Code == Opc::Load ? I.Dst : None;
  }
  return Cycles;
}

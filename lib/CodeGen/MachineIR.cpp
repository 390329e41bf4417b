//===- MachineIR.cpp - Machine code before it is text ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/CodeGen/MachineIR.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

static MInst atSpillWord(MInst I, uint32_t Slot) {
  I.In = Area::Spill;
  I.Slot = Slot;
  return I;
}

MInst MInst::spill(VReg V, uint32_t Slot) {
  return atSpillWord({MOp::Store, None, None, V}, Slot);
}

MInst MInst::reload(VReg V, uint32_t Slot) {
  return atSpillWord({MOp::Load, V, None, None}, Slot);
}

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
  return llvm::alignTo(Used + Pushed, Alignment) - Pushed;
}

MFunction::MFunction(std::string Name, unsigned Shares)
    : Name(std::move(Name)), Values(anyShare(Shares)) {
  Values[AnyWord] = WordLabel::opaque();
  for (unsigned I = 0; I < Shares; ++I)
    Values[anyShare(I)].Shows = Exposure::share(I);
}

VReg MFunction::addValue(const WordLabel &Label) {
  Values.push_back(Label);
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
  MInst How(MOp::FrameAddress, None, None, None, Offset);
  How.In = In;
  return repeatable(How);
}

VReg MFunction::addressOf(llvm::StringRef Symbol) {
  uint32_t Index = llvm::find(Symbols, Symbol) - Symbols.begin();
  if (Index == Symbols.size())
    Symbols.push_back(Symbol.str());
  return repeatable({MOp::Address, None, None, None, Index});
}

MInst MFunction::call(CallSite Site, VReg Dst) {
  Calls.push_back(std::move(Site));
  return {MOp::Call, Dst, None, None, uint32_t(Calls.size() - 1)};
}

//===- Succession.cpp - Which words may follow each other -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/Succession.h"
#include "Polynomial.h"
#include "maskpass/Gadgets/Aging.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace maskpass;

static bool isOpaque(const Exposure &E) {
  return E.isWire() && E.Gadget == GadgetKind::Opaque;
}

static bool isAging(const Exposure &E) { return E.What == Exposure::Aged; }

static uint32_t anyOperand(llvm::ArrayRef<uint32_t> Needs) {
  uint32_t Indices = 0;
  for (uint32_t Shares : Needs)
    Indices |= Shares;
  return Indices;
}

static bool atMostOne(uint32_t Set) { return llvm::popcount(Set) <= 1; }

const Gadget &SuccessionRule::gadgetOf(Exposure W) {
  GadgetKind Kind = W.Gadget;
  auto It = Gadgets.find(Kind);
  if (It == Gadgets.end())
    It = Gadgets.emplace(Kind, describe(Kind, Shares)).first;
  return It->second;
}

const SuccessionRule::Needs &SuccessionRule::needs(Exposure Of, WireId A,
                                                   WireId B) {
  auto [It, IsNew] =
      Known.try_emplace({Of.Gadget, std::min(A, B), std::max(A, B)});
  if (!IsNew)
    return It->second;
  const Gadget &G = gadgetOf(Of);
  if (!fitsMonomials(G))
    return It->second = Needs(G.Operands, ~0u);
  std::vector<Polynomial> All = polynomialsOf(G);
  Monomial Needed = inputsNeeded(G, {All[A], All[B]});
  for (unsigned Operand = 0; Operand < G.Operands; ++Operand)
    It->second.push_back(Needed >> G.input(Operand, 0) & ((1u << Shares) - 1));
  return It->second;
}

uint32_t SuccessionRule::indicesOf(Exposure W) {
  return anyOperand(needs(W, W.Index, W.Index));
}

bool SuccessionRule::withinGadget(Exposure A, Exposure B) {
  const Needs &Pair = needs(A, A.Index, B.Index);
  // Only PINI gadgets may have operands whose sharings are related.
  if (llvm::is_contained(gadgetOf(A).Claims, Property::Pini))
    return atMostOne(anyOperand(Pair));
  return llvm::all_of(Pair, atMostOne);
}

bool SuccessionRule::besideShare(Exposure W, unsigned Index, bool FromOutput) {
  const Gadget &G = gadgetOf(W);
  WireId Other = FromOutput && !G.PublicOutput ? G.Outputs[Index] : W.Index;
  return Index < 32 && !(anyOperand(needs(W, W.Index, Other)) & ~(1u << Index));
}

/// The case in which First's gadget does not come after Second's.
bool SuccessionRule::besideWire(Exposure First, Exposure Second,
                                bool FromOutput) {
  uint32_t Indices = indicesOf(Second);
  if (!Indices)
    return true;
  if (atMostOne(Indices))
    return besideShare(First, llvm::countr_zero(Indices), FromOutput);
  return !FromOutput && !indicesOf(First);
}

bool SuccessionRule::harmless(Exposure A, Exposure B, Kinship Kin) {
  if (A.What == Exposure::Public || B.What == Exposure::Public)
    return true;
  if (isOpaque(A) || isOpaque(B))
    return false;
  if (isAging(A) || isAging(B))
    return isAging(A) && isAging(B) && Kin.SameRun && mayMeet(A, B);
  if (!A.isWire() && !B.isWire())
    return A.What == B.What &&
           (A.What == Exposure::Share ? A.Index == B.Index : Kin.SameRun);
  if (!A.isWire()) {
    std::swap(A, B);
    std::swap(Kin.AFromB, Kin.BFromA);
  }
  if (B.What == Exposure::Share)
    return besideShare(A, B.Index, Kin.BFromA);
  if (B.What == Exposure::LoopShare)
    return !Kin.BFromA && !indicesOf(A);
  if (A.owner() == B.owner() && Kin.SameRun)
    return withinGadget(A, B);
  if (!Kin.AFromB)
    return besideWire(A, B, Kin.BFromA);
  return besideWire(B, A, true) && (!Kin.BFromA || besideWire(A, B, true));
}

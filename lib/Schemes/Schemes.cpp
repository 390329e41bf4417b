//===- Schemes.cpp - The definition of each scheme ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A scheme is ISW but for the fields that it sets here.

#include "maskpass/Gadgets/Schemes.h"
#include "maskpass/Gadgets/FieldGadgets.h"
#include "maskpass/Gadgets/Loops.h"
#include "maskpass/Gadgets/Sliced.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {

/// The products in the order of the routines. On two shares there is no other.
static Gadget twoRowsAtATime(GadgetKind Product, unsigned Shares) {
  const Gadget InLine = describe(Product, Shares);
  return describeByPairs({InLine.Name + ", two rows at a time,",
                          Shares,
                          2,
                          {InLine.Claims.front()}},
                         describeDiagonal(), describePair(Product),
                         zigzagBands(Shares));
}

static std::vector<Gadget> gadgetsOfIsw(unsigned Shares) {
  // The sets of probes on a field gadget are too many beyond this.
  constexpr unsigned MaxFieldShares = 4;
  std::vector<Gadget> All;
  for (GadgetKind Kind :
       {GadgetKind::Isw, GadgetKind::IswBalanced, GadgetKind::Pini,
        GadgetKind::Refresh, GadgetKind::Unmask, GadgetKind::Thrifty})
    All.push_back(describe(Kind, Shares));
  const Gadget Refresh = describe(GadgetKind::Refresh, Shares);
  All.push_back(thenRefreshed(describeThrifty(Shares), Refresh));
  if (existsOn(GadgetKind::Frugal, Shares))
    All.push_back(describeFrugal(Shares));
  if (Shares > 2)
    for (GadgetKind Product : {GadgetKind::Isw, GadgetKind::Pini})
      All.push_back(twoRowsAtATime(Product, Shares));
  if (Shares > MaxFieldShares)
    return All;
  const Gadget Field = describeFieldGadget(FieldGadget::Product, Shares);
  All.insert(All.end(), {Field, onFreshOperand(Field, Refresh),
                         describeFieldGadget(FieldGadget::Quadratic, Shares)});
  return All;
}

static MaskingScheme isw() {
  MaskingScheme S;
  S.DescribeGadgets = gadgetsOfIsw;
  return S;
}

static MaskingScheme pini() {
  MaskingScheme S;
  S.Id = Scheme::Pini;
  S.Rule = CompositionRule::Pini;
  return S;
}

static MaskingScheme toffoli() {
  MaskingScheme S;
  S.Id = Scheme::Toffoli;
  S.Orders = {1, 2};
  S.MaxTransitionOrder = S.MaxProvedOrder = 1;
  S.TakesOtherGadgets = false;
  // A gate needs the XOR that follows its product.
  S.PacksProducts = false;
  S.Boolean.OnPad = GadgetKind::Toffoli;
  S.DescribeGadgets = [](unsigned Shares) -> std::vector<Gadget> {
    if (Shares > 3)
      return {};
    return {describeToffoli(Shares), describeRecycle(Shares)};
  };
  return S;
}

static MaskingScheme sliced() {
  MaskingScheme S;
  S.Id = Scheme::Sliced;
  S.Orders = {1, 3, 7, 15, 31};
  S.MaxTransitionOrder = S.MaxProvedOrder = 0;
  S.TakesOtherGadgets = false;
  // Bits that a product does not use cost nothing anyway.
  S.PacksProducts = false;
  S.Layout = ShareLayout::Sliced;
  S.DescribeGadgets = [](unsigned Shares) {
    std::vector<Gadget> All = {describeSlicedProduct(Shares),
                               describeSlicedRefresh(Shares)};
    if (!slicedProductIsSni(Shares))
      All.push_back(thenRefreshed(All[0], All[1]));
    const size_t Sni = slicedProductIsSni(Shares) ? 0 : 2;
    All.push_back(onFreshOperand(All[Sni], All[1]));
    return All;
  };
  return S;
}

static MaskingScheme linear() {
  MaskingScheme S;
  S.Id = Scheme::Linear;
  S.Orders = {1};
  S.TakesOtherGadgets = false;
  S.Rule = CompositionRule::Ranks;
  return S;
}

ArrayRef<MaskingScheme> allSchemes() {
  static const MaskingScheme All[] = {isw(), pini(), toffoli(), sliced(),
                                      linear()};
  return All;
}

const MaskingScheme &schemeOf(const Settings &Options) {
  const auto *Found = find_if(allSchemes(), [&](const MaskingScheme &S) {
    return S.Id == Options.Masking;
  });
  assert(Found != allSchemes().end() && "a scheme without a definition");
  return *Found;
}

std::string MaskingScheme::macro() const {
  return "MASK_SCHEME_" + nameOf(Id).upper();
}

std::vector<Gadget> gadgetsOfAllSchemes(unsigned Shares) {
  std::vector<Gadget> All;
  for (const MaskingScheme &S : allSchemes())
    if (S.DescribeGadgets)
      append_range(All, S.DescribeGadgets(Shares));
  return All;
}

} // namespace maskpass

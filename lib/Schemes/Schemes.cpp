//===- Schemes.cpp - The definition of each scheme ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A scheme is ISW but for the fields that it sets here.

#include "maskpass/Gadgets/Schemes.h"
#include "maskpass/Gadgets/Sliced.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {

static MaskingScheme isw() {
  MaskingScheme S;
  S.DescribeGadgets = [](unsigned Shares) {
    std::vector<Gadget> All;
    for (GadgetKind Kind :
         {GadgetKind::Isw, GadgetKind::IswBalanced, GadgetKind::Pini,
          GadgetKind::Refresh, GadgetKind::Unmask, GadgetKind::Thrifty})
      All.push_back(describe(Kind, Shares));
    All.push_back(thenRefreshed(describeThrifty(Shares),
                                describe(GadgetKind::Refresh, Shares)));
    if (hasFrugalProduct(Shares))
      All.push_back(describeFrugal(Shares));
    return All;
  };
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
    return {describeToffoli(Shares)};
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
    return All;
  };
  return S;
}

ArrayRef<MaskingScheme> allSchemes() {
  static const MaskingScheme All[] = {isw(), pini(), toffoli(), sliced()};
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

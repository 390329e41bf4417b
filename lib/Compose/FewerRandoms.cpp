//===- FewerRandoms.cpp - Products for a slow generator -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The pass `fewer-randoms`. From 4 to 8 shares there is a product that
/// stands in for ISW as it is. With many shares there is one that needs a
/// refresh after it, and one before it to be PINI:
///
///   $2 = and.isw $0, $1     -->     $2 = and.frugal $0, $1
///
///   $2 = and.pini $0, $1    -->     $2 = refresh $1
///                                   $3 = and.thrifty $0, $2
///                                   $4 = refresh $3

#include "maskpass/Compose/Compose.h"

#include "WeakProducts.h"

#include "maskpass/Gadgets/Schemes.h"
#include "maskpass/Program/Builder.h"
#include "maskpass/Schemes/GadgetUses.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace maskpass::composition;

namespace maskpass {
namespace {

bool isProductBy(const Function &F, ValueId V, GadgetKind Which) {
  return F.isProduct(V) && F[V].By == Which;
}

/// Returns how many products of F it replaced.
unsigned useFrugalProducts(Function &F, bool IsFreeSni) {
  const std::vector<ValueId> Readers = soleReaders(F);
  unsigned Replaced = 0;
  for (const Block &B : F.Blocks) {
    for (ValueId V : B.Insts) {
      if (isProductBy(F, V, GadgetKind::Isw) &&
          (IsFreeSni || feedsOneGadget(F, Readers, V))) {
        F[V].By = GadgetKind::Frugal;
        ++Replaced;
      }
    }
  }
  return Replaced;
}

/// Likewise. The refresh after a thrifty product makes it free SNI, and one on
/// an operand makes that PINI.
unsigned useThriftyProducts(Program &P, Function &F, bool AlsoForPini) {
  unsigned Replaced = 0;
  Builder B(P, F);
  for (B.Current = 0; B.Current < F.Blocks.size(); ++B.Current) {
    for (ValueId V : std::exchange(F.Blocks[B.Current].Insts, {})) {
      const bool Pini = AlsoForPini && isProductBy(F, V, GadgetKind::Pini);
      if (Pini || isProductBy(F, V, GadgetKind::Isw)) {
        Inst Product = F[V];
        B.Loc = Product.Loc;
        Product.By = GadgetKind::Thrifty;
        if (Pini)
          Product.Args[1] = B.refresh(Product.Args[1]);
        const ValueId Unrefreshed = B.append(Product);
        F[V].Code = Op::Refresh;
        F[V].By = GadgetKind::Isw;
        F[V].Args = {Unrefreshed};
        ++Replaced;
      }
      F.Blocks[B.Current].Insts.push_back(V);
    }
  }
  return Replaced;
}

void replaceProducts(Program &P) {
  auto Randoms = [&](GadgetKind Kind) {
    return describe(Kind, P.shares()).Randoms;
  };
  const bool Frugal = existsOn(GadgetKind::Frugal, P.shares());
  const unsigned Usual = Randoms(GadgetKind::Isw);
  const unsigned Refresh = Randoms(GadgetKind::Refresh);
  const unsigned Fewer = Frugal ? Randoms(GadgetKind::Frugal)
                                : Randoms(GadgetKind::Thrifty) + Refresh;
  if (Fewer >= Usual) {
    P.Remarks.push_back(
        {0, "MASK_FEWER_RANDOMS changes nothing at this order"});
    return;
  }
  const bool IsFreeSni =
      Frugal &&
      is_contained(describeFrugal(P.shares()).Claims, Property::FreeSni);
  unsigned Products = 0, Replaced = 0;
  for (Function &F : P.Functions) {
    for (const Block &B : F.Blocks)
      Products += count_if(B.Insts, [&](ValueId V) { return F.isProduct(V); });
    Replaced += Frugal ? useFrugalProducts(F, IsFreeSni)
                       : useThriftyProducts(P, F, Fewer + Refresh < Usual);
  }
  P.Remarks.push_back({0, (Twine(Replaced) + " of the " + Twine(Products) +
                           " products in the code draw " + Twine(Fewer) +
                           " random words in place of " + Twine(Usual))
                              .str()});
}

} // namespace

Error useFewerRandoms(Program &P) {
  if (!P.Options.FewerRandoms)
    return Error::success();
  if (Error E = checkGadgets(P))
    return E;
  replaceProducts(P);
  if (P.Composed)
    P.Composed->Checked = false;
  return Error::success();
}

} // namespace maskpass

//===- Descriptions.cpp - The gadgets that are found by their wires -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Descriptions.h"

#include "maskpass/Gadgets/FieldGadgets.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;

namespace maskpass::verify {
namespace {

Description withFewerRandoms(unsigned Shares) {
  if (existsOn(GadgetKind::Frugal, Shares)) {
    const Gadget G = describe(GadgetKind::Frugal, Shares);
    return {G, Gate::Product, !is_contained(G.Claims, Property::FreeSni)};
  }
  // The product is only NI, so the refresh is part of it.
  Gadget G = describe(GadgetKind::Thrifty, Shares);
  const std::vector<WireId> Unrefreshed = G.Outputs;
  G.Outputs = G.instantiate(describe(GadgetKind::Refresh, Shares), Unrefreshed);
  return {std::move(G), Gate::Product, false, Unrefreshed};
}

} // namespace

ArrayRef<Description> descriptionsFor(const Settings &Options) {
  const unsigned Shares = Options.shares();
  const bool Fewer = Options.FewerRandoms && Shares >= 4;
  const bool Fields = Options.Tables != TableMethod::Bitslice;
  thread_local std::map<std::tuple<unsigned, bool, bool>,
                        std::vector<Description>>
      Made;
  const auto [Entry, IsNew] = Made.try_emplace({Shares, Fewer, Fields});
  std::vector<Description> &All = Entry->second;
  if (IsNew && Fewer)
    All.push_back(withFewerRandoms(Shares));
  if (IsNew && Fields) {
    All.push_back(
        {describeFieldGadget(FieldGadget::Quadratic, Shares), Gate::Refresh});
    All.push_back({describeFieldGadget(FieldGadget::Product, Shares)});
  }
  return All;
}

} // namespace maskpass::verify

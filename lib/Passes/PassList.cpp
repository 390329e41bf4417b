//===- PassList.cpp - The passes, in order --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Passes/Passes.h"

#include "maskpass/Legalize/Legalize.h"
#include "maskpass/Probing/Compose.h"
#include "maskpass/Schemes/Scheme.h"
#include "maskpass/Sharing/Sharing.h"

using namespace llvm;

namespace maskpass {

PassRange allPasses() {
  constexpr Level Source = Level::Source, Legal = Level::Legal,
                  Shared = Level::Shared;
  static const ProgramPass List[] = {
      {"check-scheme", "", Source, Source, checkScheme,
       "Refuse settings that the scheme does not support"},
      {"reduce-products", "legalize", Source, Source, reduceProducts,
       "Rewrite bitwise logic with fewer secret ANDs"},
      {"lower-arithmetic", "legalize", Source, Source, lowerArithmetic,
       "Turn OR, sums, products, comparisons and selects into XOR and AND"},
      {"lower-lookups", "legalize", Source, Source, lowerLookups,
       "Turn tables with a secret index into circuits"},
      {"shorten-linear", "legalize", Source, Source, shortenLinearCode,
       "Find shorter forms of XORs, masks and shifts"},
      {"pack-products", "legalize", Source, Source, packProducts,
       "Compute independent narrow ANDs in one word"},
      {"drop-zero-lanes", "legalize", Source, Source, dropZeroLanes,
       "Mask off the bits of a product that are zero, for share slicing"},
      {"check-legal", "legalize", Source, Legal, checkLegal,
       "Refuse what is left that cannot be masked"},
      {"compose", "", Legal, Legal,
       [](Program &P) { return compose(P).moveInto(P.Composed); },
       "Choose each product's gadget, and place the refreshes"},
      {"share", "", Legal, Shared, share, "Replace each secret by its shares"},
  };
  return List;
}

} // namespace maskpass

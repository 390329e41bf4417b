//===- WeakProducts.h - Where a product that is not free SNI will do ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_COMPOSE_WEAKPRODUCTS_H
#define MASKPASS_LIB_COMPOSE_WEAKPRODUCTS_H

#include "maskpass/Program/Program.h"

#include "llvm/ADT/STLExtras.h"

namespace maskpass::composition {

/// The plain rule for SNI: V, mixed with no other secret, goes to one input of
/// one gadget. Each probe then asks at most one share of it, and SNI supplies
/// those without the operands, so the checker's proof needs no more of V.
/// Readers are soleReaders().
inline bool feedsOneGadget(const Function &F, llvm::ArrayRef<ValueId> Readers,
                           ValueId V) {
  auto IsSecret = [&](ValueId Arg) { return F[Arg].isSecret(); };
  for (V = Readers[V]; V != NoValue; V = Readers[V]) {
    if (gadgetFor(F, V))
      return true;
    if (!F[V].isSecret() || F[V].Code == Op::Field ||
        llvm::count_if(F[V].Args, IsSecret) != 1)
      return false;
  }
  return false;
}

} // namespace maskpass::composition

#endif

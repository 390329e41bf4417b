//===- Compose.h - Makes a program's gadgets compose ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_PROBING_COMPOSE_H
#define MASKPASS_PROBING_COMPOSE_H

#include "maskpass/Program/Program.h"

namespace maskpass {

/// Chooses each product's gadget in the legal program P and inserts refreshes,
/// those of its outputs included.
llvm::Expected<Composition> compose(Program &P);

} // namespace maskpass

#endif

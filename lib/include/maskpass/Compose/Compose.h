//===- Compose.h - Chooses a program's gadgets, and proves them -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Passes on the legal level. Each file starts with an example.
#ifndef MASKPASS_COMPOSE_COMPOSE_H
#define MASKPASS_COMPOSE_COMPOSE_H

#include "maskpass/Program/Program.h"

namespace maskpass {

struct Bundle;

/// The pass `compose`. Chooses each product's gadget and inserts refreshes,
/// those of the outputs included. Sets Program::Composed.
llvm::Error compose(Program &P);
/// The same for each member. A function that several call gets the gadgets and
/// the refreshes that any of them needs.
llvm::Error composeMembers(Bundle &Whole);

/// The pass `fewer-randoms`. Under MASK_FEWER_RANDOMS, takes products that draw
/// fewer random words wherever they compose as well.
llvm::Error useFewerRandoms(Program &P);

/// The pass `prove`. Checks Program::Composed against the gadgets and operands
/// that P now has. No later pass changes either.
llvm::Error prove(Program &P);
/// The same for each member, with the functions as all have left them.
llvm::Error proveMembers(Bundle &Whole);

} // namespace maskpass

#endif

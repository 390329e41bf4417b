//===- SecretOffsets.h - Arithmetic on addresses with secret indices ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_SECRETOFFSETS_H
#define MASKPASS_LIB_FRONTEND_MEMORY_SECRETOFFSETS_H

#include "Memory/Workbench.h"

namespace maskpass {

/// Adds up the terms that have no Count, and puts their sum last.
llvm::SmallVector<Pointer::Term>
withOneUnbounded(Builder &B, llvm::ArrayRef<Pointer::Term> Terms);

/// How far P is past the offset From, with its secret indices.
ValueId distanceOf(Builder &B, const Pointer &P, ValueId From);

/// As the PointerTable's, but a secret may choose between two places in one
/// object. The choice is then a secret index.
Datum chooseWithin(const Workbench &On, ValueId Test, const Datum &IfOne,
                   const Datum &IfZero);

} // namespace maskpass

#endif

//===- Transfers.h - The program's own loads and stores -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_TRANSFERS_H
#define MASKPASS_LIB_FRONTEND_MEMORY_TRANSFERS_H

#include "Memory/Objects.h"
#include "Values/Workspace.h"

namespace maskpass {

Access accessTo(ObjectId Id, unsigned Bytes, unsigned Align);

/// Without a Stride, only share 0 is touched. Mark is the source of a secret.
ValueId emitLoad(Workspace &W, ValueId Address, ValueId Stride, Access Mem,
                 LocId Mark = 0);
void emitStore(Workspace &W, ValueId Value, ValueId Address, ValueId Stride,
               Access Mem);

} // namespace maskpass

#endif

//===- TableLookups.h - Constant tables at secret indices -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_TABLELOOKUPS_H
#define MASKPASS_LIB_FRONTEND_MEMORY_TABLELOOKUPS_H

#include "Memory/ConstantReader.h"

namespace maskpass {

class TableLookups : Workbench {
public:
  TableLookups(const Workbench &Bench, ConstantReader &Constants)
      : Workbench(Bench), Constants(Constants) {}

  /// Reads through a pointer that has secret Indices.
  Word lookUp(const Pointer &P, unsigned Bytes);

private:
  ValueId lookUpIn(llvm::ArrayRef<Pointer::Term> Terms, ObjectId Id,
                   int64_t Offset, unsigned Bytes);

  ConstantReader &Constants;
};

} // namespace maskpass

#endif

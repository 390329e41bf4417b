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

  /// Reads through a pointer that has secret Indices. Nothing unless the
  /// entries are known, and few enough for a circuit.
  std::optional<Datum> lookUpAll(const Pointer &P, unsigned Bytes);
  /// The same for one word, where there is no other way to read it.
  Word lookUp(const Pointer &P, unsigned Bytes);

private:
  std::optional<ValueId> lookUpWord(const Pointer &P, unsigned Bytes);
  std::optional<ValueId> lookUpIn(llvm::ArrayRef<Pointer::Term> Terms,
                                  ObjectId Id, int64_t Offset, unsigned Bytes);
  ValueId compute(Table T, llvm::ArrayRef<BitSource> Inputs);
  ValueId isFilled(ObjectId Id, const Filling &Contents);

  ConstantReader &Constants;
};

} // namespace maskpass

#endif

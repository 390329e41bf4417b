//===- ConstantReader.h - LLVM's constants, and constant memory -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_CONSTANTREADER_H
#define MASKPASS_LIB_FRONTEND_MEMORY_CONSTANTREADER_H

#include "Memory/Workbench.h"

namespace llvm {
class Constant;
} // namespace llvm

namespace maskpass {

class ConstantReader : Workbench {
public:
  explicit ConstantReader(const Workbench &Bench) : Workbench(Bench) {}

  Datum valueOf(const llvm::Constant &C);
  /// These bytes of a global, if nothing can change them.
  std::optional<Word> constantAt(ObjectId Id, int64_t Offset, unsigned Bytes);
  /// These bytes of a table, which may be a local, if they are a known number.
  std::optional<uint32_t> tableEntry(ObjectId Id, int64_t Offset,
                                     unsigned Bytes);

private:
  void place(const llvm::Constant &C, uint64_t Offset, Datum &Out);
};

} // namespace maskpass

#endif

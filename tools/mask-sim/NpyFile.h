//===- NpyFile.h - Writes an array in NumPy's format ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_NPYFILE_H
#define MASKPASS_TOOLS_MASK_SIM_NPYFILE_H

#include "llvm/Support/FileSystem.h"

#include <optional>

namespace maskpass::sim {

/// A two-dimensional or one-dimensional .npy file, written in any order of rows
/// from any thread. It takes its name only when it is kept.
class NpyFile {
public:
  NpyFile() = default;
  NpyFile(const NpyFile &) = delete;
  ~NpyFile();

  /// Columns is 0 for one dimension.
  llvm::Error create(const llvm::Twine &Name, llvm::StringRef Type,
                     unsigned ItemBytes, uint64_t Rows, uint64_t Columns);
  /// Gives errno, or 0.
  int write(uint64_t Row, const void *Items) const;
  llvm::Error keep();

private:
  std::optional<llvm::sys::fs::TempFile> File;
  std::string Path;
  uint64_t HeaderBytes = 0, RowBytes = 0;
};

} // namespace maskpass::sim

#endif

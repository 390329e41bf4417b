//===- Source.h - Entries of annotated C or LLVM IR, as subjects ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_CHECK_SOURCE_H
#define MASKPASS_TOOLS_MASK_CHECK_SOURCE_H

#include "Subject.h"

#include <memory>

namespace maskpass::tool {

struct SourceOptions {
  /// Linked into one module. The first names what has no place of its own.
  std::vector<std::string> Paths;
  /// Empty for every entry.
  std::string Entry;
  std::string CacheDir;
  std::vector<std::string> ClangFlags;
  /// Values of public integers, by name.
  std::map<std::string, uint64_t> Arguments;
  /// Whether to fill Subject::Compiled even if no argument is fixed.
  bool Compose = false;
  /// The path of libMaskPass.so, which gives the types of the source.
  std::string Plugin = "";
};

/// By its extension.
bool isSourceOrIR(llvm::StringRef Path);

llvm::Expected<std::vector<std::unique_ptr<Subject>>>
readEntries(const SourceOptions &Options);

/// P is at the legal level.
llvm::Expected<std::unique_ptr<Subject>>
subjectOf(Program P, const SourceOptions &Options);

Place placeOf(const Program &P, LocId Loc, const std::string &Path);

} // namespace maskpass::tool

#endif

//===- Cache.h - Keeps results between runs -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file An entry is one file, named by the hash of the question. It ends in a
/// hash of the question and the answer, and appears by renaming, so one that is
/// damaged, misplaced or half written is never read. Failures are silent: the
/// result is then computed again.
#ifndef MASKPASS_LIB_PROBING_CACHE_H
#define MASKPASS_LIB_PROBING_CACHE_H

#include "maskpass/Circuit/Circuit.h"

#include "llvm/Support/BLAKE3.h"

#include <optional>
#include <string>

namespace maskpass::probing {

class CacheEntry {
public:
  /// With an empty Folder there is no cache.
  CacheEntry(std::string Folder, llvm::StringRef Question, const Circuit &C);

  /// Makes more numbers part of the question.
  template <typename T> void dependsOn(llvm::ArrayRef<T> Numbers) {
    static_assert(std::is_integral_v<T>);
    uint64_t Count = Numbers.size();
    hash(&Count, sizeof Count);
    hash(Numbers.data(), Count * sizeof(T));
  }

  std::optional<std::string> load();
  void save(llvm::StringRef Answer);

private:
  void hash(const void *Data, size_t Bytes);
  std::string key();
  std::string path();
  std::string seal(llvm::StringRef Answer);

  std::string Folder;
  llvm::BLAKE3 Hasher;
};

} // namespace maskpass::probing

#endif

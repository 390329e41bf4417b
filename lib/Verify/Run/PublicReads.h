//===- PublicReads.h - The memory that a run takes for public -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Most loads are named by their address. A pointer that was found in
/// memory leads nowhere in particular, so it carries its origin along:
///
///   r2 = Load r0, 4     a public field of k; r2 has the origin k->subkey
///   r2 = Add r2, r3     and keeps it
///   r1 = Load r2, 0     what k->subkey points to
///
/// This only names things in the report. No proof rests on it.
#ifndef MASKPASS_LIB_VERIFY_RUN_PUBLICREADS_H
#define MASKPASS_LIB_VERIFY_RUN_PUBLICREADS_H

#include "SymbolicMemory.h"

namespace maskpass::verify {

using PublicName = std::pair<PublicMemory::Kind, std::string>;
/// What was read, and for fields the offset of each byte.
using PublicBytes = std::map<PublicName, std::set<uint32_t>>;

class PublicReads {
  struct Candidates {
    /// Of a pointer and the index that is added to it, the greater wins.
    enum Rank : uint8_t { SmallNumber, LargeNumber, DeclaredPointer } Likely;
    std::set<PublicName> Names;

    bool operator<(const Candidates &Other) const {
      return std::tie(Likely, Names) < std::tie(Other.Likely, Other.Names);
    }
  };

public:
  /// What a public word leads to if it is a pointer; null if that is unknown.
  using Origin = const Candidates *;

  PublicReads(const Trace &Graph, const binary::Image &File,
              const SymbolicMemory &Storage)
      : Graph(Graph), File(File), Storage(Storage) {}

  /// Notes a load of Value by way of a pointer from Through, and gives Value's
  /// own origin.
  Origin load(uint32_t Address, unsigned Bytes, TracedWord Value,
              Origin Through);
  void store(uint32_t Address, TracedWord Value, Origin From);
  Origin ofSum(Origin A, Origin B);

  PublicBytes take() { return std::move(Read); }

private:
  Origin loadField(SecretWord Where, unsigned Bytes, Candidates::Rank Likely);
  std::optional<PublicName> ownerOf(uint32_t Address) const;
  Origin keep(Candidates Found) {
    return &*Origins.insert(std::move(Found)).first;
  }

  const Trace &Graph;
  const binary::Image &File;
  const SymbolicMemory &Storage;
  PublicBytes Read;
  std::set<Candidates> Origins;
  /// By address. It counts while that word is still there.
  llvm::DenseMap<uint64_t, std::pair<TracedWord, Origin>> Stored;
};

/// Joins adjacent bytes into ranges.
std::vector<PublicMemory> listOf(const PublicBytes &Read);

} // namespace maskpass::verify

#endif

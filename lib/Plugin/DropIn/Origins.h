//===- Origins.h - Where addresses and loaded values come from ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PLUGIN_DROPIN_ORIGINS_H
#define MASKPASS_LIB_PLUGIN_DROPIN_ORIGINS_H

#include "Regions.h"

#include "llvm/ADT/DenseMap.h"

namespace maskpass::dropin {

/// What a public value points into.
struct Origin {
  enum Kind : uint8_t {
    Unset,
    Null,
    /// No address, or one of public memory that has no name.
    Number,
    Constant,
    Local,
    /// A secret parameter.
    Shares,
    /// A public parameter or a global.
    Named,
    Several,
  };
  Kind What = Unset;
  /// The parameter or leaf, from Constant to Named.
  ValueId Root = NoValue;
  std::optional<int32_t> Offset = std::nullopt;

  bool hasRoot() const { return Root != NoValue; }
  bool operator==(const Origin &O) const {
    return What == O.What && Root == O.Root && Offset == O.Offset;
  }
};

/// What a dry run, which must change nothing, needs for a public load.
struct LoadSources {
  /// The dry run cannot have the value.
  bool Opaque = false;
  /// Stores that it must repeat, in scratch memory.
  llvm::SmallVector<ValueId, 0> Repeated;
  /// Stores through other pointers, which it must check to be elsewhere.
  llvm::SmallVector<ValueId, 0> Watched;
};

class Origins {
public:
  Origins(const Program &P, const Signature &Interface, const Regions &Flow);

  const Origin &of(ValueId V) const { return Values[V]; }
  /// Of the first byte of a load or store.
  Origin ofAccess(ValueId Access) const;
  /// The secret parameter that Root is.
  unsigned bufferOf(ValueId Root) const { return Buffers.lookup(Root); }
  /// Watched stores with one key share one range of addresses.
  ValueId watchKey(ValueId Store) const;
  const LoadSources &sourcesOf(ValueId Load);
  /// Block 0 for a leaf.
  BlockId blockOf(ValueId V) const { return Places[V].first; }

private:
  Origin compute(const Inst &I) const;
  void propagate();
  bool addSource(ValueId Load, ValueId Writer, LoadSources &Out) const;

  const Function &F;
  const Signature &Interface;
  const Regions &Flow;
  std::vector<Origin> Values;
  std::vector<std::pair<BlockId, unsigned>> Places;
  llvm::DenseMap<ValueId, unsigned> Buffers;
  /// Plain calls, and stores whose value a public load may find.
  std::vector<ValueId> Writers;
  llvm::DenseMap<ValueId, LoadSources> Sources;
};

inline ValueId addressOf(const Inst &Access) {
  return Access.Args[Access.Code == Op::Store];
}

} // namespace maskpass::dropin

#endif

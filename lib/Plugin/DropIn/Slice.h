//===- Slice.h - The part of an entry that decides what it touches --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A dry run follows the public values that lead to addresses and
/// branches. It cannot know a declassified value, a volatile one or what plain
/// code gives. Where it meets one, it visits all that the entry may touch:
///
///   for (i = 0; i < n; i++)       for (i = 0; i < n; i++)
///     sum ^= in[i];                 read in[i]
///   if (mask_declassify(sum))     for (i = 0; i < n; i++)
///     memset(out, 0, n);            may write out[i]
#ifndef MASKPASS_LIB_PLUGIN_DROPIN_SLICE_H
#define MASKPASS_LIB_PLUGIN_DROPIN_SLICE_H

#include "Origins.h"
#include "maskpass/Frontend/AccessTrace.h"

#include "llvm/ADT/BitVector.h"

namespace maskpass::dropin {

enum class Usage : uint8_t { Read, Write, MayWrite };

/// Bytes that are touched, at Base + Varying + Fixed.
struct Visit {
  int Buffer = Touch::PublicMemory;
  Usage How = Usage::Read;
  /// In a secret buffer Base is NoValue, or makes the visit conditional on
  /// being the start of that buffer. Varying may be NoValue too.
  ValueId Base = NoValue, Varying = NoValue;
  int64_t Fixed = 0;
  /// 0 for all up to the end of the secret buffer in which the first one lies.
  uint32_t Bytes = 0;
};

/// An instruction, or else a visit.
struct Step {
  ValueId Inst = NoValue;
  Visit Where;
};

/// How the dry run leaves a fork.
enum class Turn : uint8_t {
  /// Straight to the join.
  Skip,
  Test,
  /// Through the one arm up to the join, then through the other.
  ZeroThenOne,
  OneThenZero,
};

class Slice {
public:
  Slice(const AccessTrace &Trace, const Signature &Interface,
        bool ResultInMemory);

  const AccessTrace &Trace;
  const Signature &Interface;
  const Function &F;
  const Regions Flow;
  Origins Places;

  /// By block.
  std::vector<std::vector<Step>> Steps;
  std::vector<Turn> Turns;
  /// The values to compute, and the stores to repeat or to watch.
  llvm::BitVector Needed, Repeated, Watched;
  /// Values that depend on where a secret lies, and that the entry hands on as
  /// data: by the instruction that takes them, or the block that they leave.
  llvm::DenseMap<ValueId, llvm::SmallVector<ValueId, 2>> DataIn, DataOut;

  /// Whether the entry may act on where its secrets lie.
  bool SeesAddresses = false;
  /// Whether any visit is a MayWrite of a secret.
  bool MayWrite = false;
  /// Whether an unknown offset is not proved to stay within its buffer.
  bool MayOverrun = false;

private:
  bool isUnknown(ValueId V, BlockId User) const;
  bool isUnsure(BlockId B) const;
  std::optional<Turn> bothArms(BlockId Fork) const;
  bool isUnknownLoad(ValueId Load);
  void findUnknown();
  void findAddressDependent();
  void addVisits(ValueId Marker, BlockId At, bool Sure,
                 std::vector<Visit> &Out);
  void listSteps(BlockId Id);
  void findData();
  void findNeeded();

  /// The pointer to a public result that the caller never sees.
  ValueId HiddenResult = NoValue;
  bool WritesSecrets = false;
  llvm::BitVector Unknown, OnAddress;
  /// Forks whose way is not known, and those of them that are summed up.
  llvm::BitVector Blind, Summed;
};

} // namespace maskpass::dropin

#endif

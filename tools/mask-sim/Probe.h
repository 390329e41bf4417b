//===- Probe.h - The leakage model ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Turns an instruction's events into words whose Hamming weights are the
/// samples. An event gives its own word, if the value model sees it, and then
/// its XOR with the last word in each source that it drives:
///
///   Store r2        store               r2
///                   bus                 r2 ^ the last word loaded or stored
///                   store_store         r2 ^ the last word stored
///                   memory_overwrite    r2 ^ what the address held
///
/// That is worked out once for each instruction, as a list of taps.
#ifndef MASKPASS_TOOLS_MASK_SIM_PROBE_H
#define MASKPASS_TOOLS_MASK_SIM_PROBE_H

#include "Machine.h"

#include <array>
#include <vector>

namespace maskpass::sim {

/// An index into LeakModel::kinds().
using SampleKind = uint8_t;

/// One sample: a word, XORed with one slot of the probe and put into another.
struct Tap {
  uint32_t Keep;
  binary::Location From;
  /// Whether From is a register as the instruction has left it.
  bool Late;
  uint8_t Against, Into;
  SampleKind Kind;
};

/// The taps of one instruction, in a list of many.
struct TapRange {
  uint32_t First = 0;
  uint16_t Count = 0;
  /// One of them wants a word that ends up in no register.
  bool Recomputes = false;
  bool Loads = false;
};

class LeakModel {
public:
  /// The kind of each word that is written to a register.
  static constexpr SampleKind RegisterValue = 0;
  static constexpr unsigned MaxKinds = NumLeakEvents + NumLeakSources;

  LeakModel(const TargetInfo &Core, bool Transitions);

  bool hasTransitions() const { return Transitions; }
  llvm::ArrayRef<llvm::StringRef> kinds() const { return Kinds; }
  TapRange addTaps(const Instruction &I, std::vector<Tap> &Taps) const;

private:
  const TargetInfo &Core;
  const bool Transitions;
  /// The kinds of the value model, and then one for each of Sources.
  std::vector<llvm::StringRef> Kinds;
  std::vector<LeakSource> Sources;
};

class Probe {
public:
  /// After the locations, as they were before the instruction, come the sources
  /// that exist once, the memory that the instruction stores to, and the
  /// address and the aligned word that it loads from.
  enum Slot : uint8_t {
    FirstLatch = binary::NumLocations,
    FirstOverwritten = FirstLatch + NumLeakSources,
    LoadAddress = FirstOverwritten + binary::MaxRegisters,
    WholeWord,
    Zero,
    Unused,
  };

  explicit Probe(Machine &M) : M(M) {}
  Probe(const Probe &) = delete;

  /// A TapRange counts all the taps that were given here, in order.
  void connect(llvm::ArrayRef<Tap> More);

  void beginTrace();
  void willStore(const Instruction &I);

  /// Of the instruction that is to be sampled next.
  uint32_t addressOf(const Instruction &I) const {
    return before(I.Base) + before(I.Index);
  }

  /// A skipped instruction has as many samples as an executed one, all zero.
  void sample(const Instruction &I, bool Executed, TapRange Own,
              uint32_t *Out) {
    if (!Executed) {
      std::fill_n(Out, Own.Count, 0);
      return;
    }
    if (Own.Recomputes)
      recompute(I);
    if (Own.Loads)
      noteLoad(I);
#pragma GCC unroll 4
    for (const Connected T :
         llvm::ArrayRef(Taps.data() + Own.First, Own.Count)) {
      const uint32_t Value = *T.From & T.Keep;
      const uint32_t Sample = Value ^ Slots[T.Against];
      Slots[T.Into] = Value;
      *Out++ = Sample;
    }
  }

private:
  struct Connected {
    const uint32_t *From;
    uint32_t Keep;
    uint8_t Against, Into;
  };

  uint32_t before(binary::Operand X) const { return X.of(Slots[X.From]); }
  void recompute(const Instruction &I);
  void noteLoad(const Instruction &I);

  Machine &M;
  std::vector<Connected> Taps;
  std::array<uint32_t, Unused + 1> Slots = {};
};

} // namespace maskpass::sim

#endif

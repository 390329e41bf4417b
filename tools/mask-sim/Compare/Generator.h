//===- Generator.h - Draws inputs, and varies those that went well --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_GENERATOR_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_GENERATOR_H

#include "PlainRun.h"

#include <set>

namespace maskpass::sim::compare {

class Generator {
public:
  Generator(const Call &C, uint64_t Seed) : C(C), Random(Seed) {}

  Input fresh();
  /// Run is Parent's.
  Input vary(const Input &Parent, const PlainRun &Run);
  /// Tries to make the operands of one of Run's comparisons meet.
  Input steer(const Input &Parent, const PlainRun &Run, Comparison Hint);
  /// Finds one side of a test for equality in In, and writes the other there.
  /// Fails if it finds neither.
  bool solve(Input &In, const Match &Test);
  /// With the same public values.
  Input withOtherSecrets(const Input &Parent);

  /// Finds out which public values must be small, and which numbers matter.
  void learn(const Input &In, const PlainRun &Run);

  uint64_t below(uint64_t Bound) { return Random() % Bound; }
  bool oneIn(uint64_t Count) { return below(Count) == 0; }
  template <class Range> const auto &pick(const Range &Items) {
    return *std::next(std::begin(Items), below(std::size(Items)));
  }

private:
  enum class Style : uint8_t { Random, Zeros, Ones, Narrow, Extremes };
  /// A field of a buffer.
  struct Spot {
    unsigned Buffer;
    const Field *What;
  };
  struct Experience {
    uint64_t Good = 1, Bad = 0;
  };

  Style drawStyle();
  uint64_t drawInteger(Style How, unsigned Bytes);
  uint64_t drawSteering(const Field &F);
  uint64_t drawFloat(unsigned Bytes);
  void fill(Input &In, unsigned Index, Style How, bool KeepPublic);
  void chooseEnd(Input &In, unsigned Index);
  void equate(Input &In);
  void scramble(Input &In);
  bool replace(Input &In, const PlainRun &Run, uint32_t From, uint32_t To);
  /// With a run, only those that it may have read.
  std::vector<Spot> steeringFields(const PlainRun *Run) const;
  Input finish(Input In);

  const Call &C;
  std::mt19937_64 Random;
  /// Of the input in hand: the largest usual length, and the bits of Narrow.
  uint64_t Scale = 0;
  unsigned NarrowBits = 1;
  /// Small numbers that the code has compared with.
  std::set<uint32_t> Constants;
  /// How the inputs went in which a field was too large for a length.
  std::map<const Field *, Experience> Large;
};

} // namespace maskpass::sim::compare

#endif

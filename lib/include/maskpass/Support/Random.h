//===- Random.h - Seeded words that can be drawn in any order -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_SUPPORT_RANDOM_H
#define MASKPASS_SUPPORT_RANDOM_H

#include <cstdint>

namespace maskpass {

/// Steele, Lea and Flood's generator, the same on every host. It is for digests
/// and simulations, never for masks.
class SplitMix64 {
public:
  /// From one state to the next: 2^64 over the golden ratio.
  static constexpr uint64_t Increment = 0x9e3779b97f4a7c15;

  explicit constexpr SplitMix64(uint64_t Seed = 0) : Seed(Seed) {}

  /// The word at that place in the stream, counted from 0.
  constexpr uint64_t operator[](uint64_t Index) const {
    uint64_t X = Seed + (Index + 1) * Increment;
    X = (X ^ X >> 30) * 0xbf58476d1ce4e5b9;
    X = (X ^ X >> 27) * 0x94d049bb133111eb;
    return X ^ X >> 31;
  }

private:
  uint64_t Seed;
};

} // namespace maskpass

#endif

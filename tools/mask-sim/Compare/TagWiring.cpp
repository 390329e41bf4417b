//===- TagWiring.cpp - Which bit of an input meets which of a test --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TagWiring.h"

using namespace llvm;

namespace maskpass::sim::compare {

static constexpr uint32_t LongestTag = 64;

static std::optional<uint32_t> differenceAt(const PlainRun &Run,
                                            uint32_t Address, uint32_t Item) {
  const auto Found = Run.Matches.find(Address);
  if (Found == Run.Matches.end() || Item >= Found->second.Left.size())
    return std::nullopt;
  return Found->second.Left[Item] ^ Found->second.Right[Item];
}

/// The rearranging may have XORs too, so only the latest that changes counts.
static std::optional<TagWiring::TestBit> onlyChange(const PlainRun &Before,
                                                    const PlainRun &After) {
  std::map<unsigned, std::vector<TagWiring::TestBit>> Changes;
  for (const auto &[Address, Test] : Before.Matches)
    for (uint32_t Item = 0; Item < Test.Left.size(); ++Item)
      if (const std::optional<uint32_t> Now =
              differenceAt(After, Address, Item))
        if (const uint32_t Bits = *Now ^ Test.Left[Item] ^ Test.Right[Item])
          Changes[Test.Order].push_back({Address, Item, Bits});
  if (Changes.empty())
    return std::nullopt;
  const std::vector<TagWiring::TestBit> &Latest = Changes.rbegin()->second;
  if (Latest.size() != 1 || !isPowerOf2_32(Latest[0].Mask))
    return std::nullopt;
  return Latest[0];
}

static void flip(Content &Made, uint32_t Bit) {
  Made.Bytes[Bit / 8] ^= 1 << Bit % 8;
}

TagWiring::TagWiring(const Bench &B, const Input &In, const PlainRun &Run,
                     uint64_t Budget) {
  for (const auto &[Index, Each] : enumerate(B.C.Buffers)) {
    const uint32_t Bytes = std::min(Run.Windows[Index].Touched, Each.Period);
    if (Each.What != Buffer::Pointed || Each.Record || !Each.Fixed.empty() ||
        Bytes > LongestTag ||
        any_of(Each.Fields, [](auto &F) { return F.What != Field::Integer; }))
      continue;
    std::vector<TestBit> Found;
    for (uint32_t Bit = 0; Bit < 8 * Bytes; ++Bit) {
      Input Flipped = In;
      flip(Flipped.Contents[Index], Bit);
      const auto Wire = onlyChange(Run, runPlain(B, Flipped, {}, Budget));
      if (!Wire)
        break;
      Found.push_back(*Wire);
    }
    if (Found.size() == 8 * Bytes && Found.size() > Wires.size()) {
      Tag = Index;
      Wires = std::move(Found);
    }
  }
}

bool TagWiring::solve(Input &In, const PlainRun &Run) const {
  bool Known = false;
  for (const auto &[Bit, Wire] : enumerate(Wires))
    if (const auto Difference = differenceAt(Run, Wire.Address, Wire.Item)) {
      Known = true;
      if (*Difference & Wire.Mask)
        flip(In.Contents[Tag], Bit);
    }
  return Known;
}

} // namespace maskpass::sim::compare

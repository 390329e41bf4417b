//===- Planes.cpp - Transposes small fields into bit planes ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file With W words, transposing exchanges the word's number with the low
/// log W bits of the position. Plane h * W + j is then word j, shifted by h *
/// W.
///
/// For four lanes a to d of two bits, highest bit first:
///
///   word 0 = b1 b0 a1 a0           word 0 = d0 b0 c0 a0    plane 0
///   word 1 = d1 d0 c1 c0    -->    word 1 = d1 b1 c1 a1    plane 1

#include "Planes.h"

#include "Bits.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace maskpass {

PlaneLayout::PlaneLayout(unsigned Bits, ArrayRef<BitSource> Origins)
    : FieldBits(bit_ceil(Bits)), Bits(Bits),
      WordCount(bit_ceil(divideCeil(Origins.size() * FieldBits, 32))),
      Places(Origins.size(), {~0u, 0}) {
  assert(Origins.size() <= 32);
  std::map<ValueId, std::vector<unsigned>> LanesOf;
  for (auto [Lane, Origin] : enumerate(Origins))
    if (Origin.Bit % FieldBits == 0)
      LanesOf[Origin.From].push_back(Lane);
  std::vector<uint32_t> Taken(WordCount);
  auto place = [&](unsigned Lane, unsigned Word, unsigned Shift) {
    if (Places[Lane].Word == ~0u && !(Taken[Word] >> Shift & 1)) {
      Places[Lane] = {Word, Shift};
      Taken[Word] |= 1u << Shift;
    }
  };
  unsigned NextWord = 0;
  for (auto &[From, Lanes] : LanesOf) {
    if (Lanes.size() < 2 || NextWord == WordCount)
      continue;
    for (unsigned Lane : Lanes)
      place(Lane, NextWord, Origins[Lane].Bit);
    ++NextWord;
  }
  for (unsigned Lane = 0; Lane < Places.size(); ++Lane)
    for (unsigned At = 0; At < 32 * WordCount; At += FieldBits)
      place(Lane, At / 32, At % 32);
}

void PlaneLayout::addOffset(Builder &B, std::vector<ValueId> &Words,
                            uint32_t Offset) const {
  std::vector<uint32_t> Constants(WordCount);
  for (Place At : Places)
    Constants[At.Word] |= Offset << At.Shift;
  for (auto [Word, Constant] : zip(Words, Constants))
    Word = B.withConstant(Op::Xor, Word, Constant);
}

void PlaneLayout::transpose(Builder &B, std::vector<ValueId> &Words) const {
  for (unsigned Step = 1; Step < WordCount; Step *= 2)
    for (unsigned I = 0; I < WordCount; ++I) {
      if (I & Step)
        continue;
      ValueId &Low = Words[I], &High = Words[I + Step];
      ValueId Moving = B.mask(B.bitXor(High, B.lshr(Low, Step)),
                              repeated(lowBits(Step), 2 * Step));
      High = B.bitXor(High, Moving);
      Low = B.bitXor(Low, B.shl(Moving, Step));
    }
}

std::vector<ValueId> PlaneLayout::gather(Builder &B, ArrayRef<ValueId> Lanes,
                                         uint32_t Offset) const {
  std::vector<ValueId> Words(WordCount, B.constant(0));
  for (auto [Lane, At] : zip_equal(Lanes, Places))
    Words[At.Word] = B.bitXor(Words[At.Word], B.shl(Lane, At.Shift));
  addOffset(B, Words, Offset);
  return Words;
}

std::vector<ValueId> PlaneLayout::scatter(Builder &B,
                                          std::vector<ValueId> Words,
                                          uint32_t Offset) const {
  addOffset(B, Words, Offset);
  std::vector<ValueId> Lanes;
  Lanes.reserve(Places.size());
  for (Place At : Places)
    Lanes.push_back(
        B.mask(B.lshr(Words[At.Word], At.Shift), lowBits(FieldBits)));
  return Lanes;
}

std::vector<ValueId> PlaneLayout::toPlanes(Builder &B, ArrayRef<ValueId> Lanes,
                                           uint32_t Offset) const {
  std::vector<ValueId> Words = gather(B, Lanes, Offset), Planes;
  transpose(B, Words);
  uint32_t Used = 0;
  for (Place At : Places)
    Used |= 1u << (At.Shift + At.Word);
  if (WordCount == FieldBits)
    Used = ~0u;
  Planes.reserve(Bits);
  for (unsigned Bit = 0; Bit < Bits; ++Bit)
    Planes.push_back(
        B.mask(B.lshr(Words[Bit % WordCount], Bit - Bit % WordCount), Used));
  return Planes;
}

std::vector<ValueId> PlaneLayout::toLanes(Builder &B, ArrayRef<ValueId> Planes,
                                          uint32_t Offset) const {
  std::vector<ValueId> Words(WordCount, B.constant(0));
  for (auto [Bit, Plane] : enumerate(Planes)) {
    ValueId &Word = Words[Bit % WordCount];
    Word = B.bitXor(Word, B.shl(Plane, Bit - Bit % WordCount));
  }
  transpose(B, Words);
  return scatter(B, std::move(Words), Offset);
}

} // namespace maskpass

//===- Vector.h - Sparse vectors over GF(2) -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PROBING_VECTOR_H
#define MASKPASS_LIB_PROBING_VECTOR_H

#include "maskpass/Support/GF2.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/bit.h"

#include <array>
#include <cstdint>

namespace maskpass::probing {

/// One mask bit of an input or of a gadget's output. Later ones are higher.
using Variable = uint32_t;

/// 32 adjacent variables: their group's number above, one bit for each below.
using Chunk = uint64_t;
inline uint32_t groupOf(Chunk C) { return C >> 32; }
inline uint32_t bitsOf(Chunk C) { return uint32_t(C); }
inline Chunk chunkOf(Variable V) { return Chunk(V / 32) << 32 | 1u << V % 32; }

/// The non-zero chunks, highest first.
using Vector = llvm::ArrayRef<Chunk>;
using VectorBuffer = llvm::SmallVector<Chunk, 2>;

inline Variable leadOf(Vector V) {
  return groupOf(V[0]) * 32 + 31 - llvm::countl_zero(bitsOf(V[0]));
}

/// Appends A + B to Out, in which neither may lie.
inline void appendSum(VectorBuffer &Out, Vector A, Vector B) {
  size_t Start = Out.size();
  Out.resize_for_overwrite(Start + A.size() + B.size());
  Chunk *To = Out.data() + Start;
  const Chunk *X = A.begin(), *Y = B.begin();
  while (X != A.end() && Y != B.end()) {
    if (groupOf(*X) != groupOf(*Y)) {
      *To++ = *X > *Y ? *X++ : *Y++;
      continue;
    }
    *To = *X++ ^ bitsOf(*Y++);
    To += bitsOf(*To) != 0;
  }
  while (X != A.end())
    *To++ = *X++;
  while (Y != B.end())
    *To++ = *Y++;
  Out.truncate(To - Out.data());
}

/// Counts work, so that limits do not depend on the machine.
struct Budget {
  uint64_t Limit = 0, Spent = 0;
  bool GaveUp = false;

  bool exhausted() const { return Spent > Limit || GaveUp; }
  void exhaust() { GaveUp = true; }
};

/// The chunks that one stage may hold at once: 400 MB.
constexpr size_t MaxStored = 50'000'000;

/// Adds vectors in place, with one spare buffer.
class Adder {
public:
  explicit Adder(Budget &Work) : Work(Work) {}

  void add(VectorBuffer &To, Vector V) { assign(To, To, V); }
  void assign(VectorBuffer &To, Vector A, Vector B) {
    Work.Spent += 4 + A.size() + B.size();
    Spare.clear();
    appendSum(Spare, A, B);
    To.swap(Spare);
  }

private:
  Budget &Work;
  VectorBuffer Spare;
};

/// A list of vectors in one allocation.
struct Matrix {
  VectorBuffer Chunks;
  llvm::SmallVector<uint32_t, 2> Ends;

  unsigned size() const { return Ends.size(); }
  Vector operator[](unsigned Row) const {
    return {Chunks.data() + (Row ? Ends[Row - 1] : 0),
            Chunks.data() + Ends[Row]};
  }
  void push(Vector V) {
    Chunks.append(V.begin(), V.end());
    Ends.push_back(Chunks.size());
  }
  void pushSum(Vector A, Vector B) {
    appendSum(Chunks, A, B);
    Ends.push_back(Chunks.size());
  }
};

/// The positions of a word's set bits, lowest first.
template <typename Visit> void forEachBit(uint64_t Word, Visit Each) {
  for (; Word; Word &= Word - 1)
    Each(unsigned(llvm::countr_zero(Word)));
}

/// A subspace of the 64-bit words.
using WordSpace = gf2::Echelon<uint64_t, gf2::Pivot::Highest>;

} // namespace maskpass::probing

#endif

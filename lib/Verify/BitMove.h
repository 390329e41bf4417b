//===- BitMove.h - Linear maps in which each bit copies one bit -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_BITMOVE_H
#define MASKPASS_LIB_VERIFY_BITMOVE_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/bit.h"

#include <map>
#include <vector>

namespace maskpass::verify {

/// Shifts, masks, extensions and the like, as a union of masked rotations.
struct BitMove {
  /// The bits Keep of the result are those of the operand rotated right By.
  using Part = std::pair<uint8_t, uint32_t>;
  llvm::SmallVector<Part, 2> Parts;

  uint32_t apply(uint32_t Bits) const {
    uint32_t Result = 0;
    for (const auto &[By, Keep] : Parts)
      Result |= llvm::rotr(Bits, By) & Keep;
    return Result;
  }
  /// The operand's bits whose parity is that of the result's bits Selected.
  uint32_t pullBack(uint32_t Selected) const {
    uint32_t Result = 0;
    for (const auto &[By, Keep] : Parts)
      Result ^= llvm::rotl(Selected & Keep, By);
    return Result;
  }
  /// The bit that Bit of the result copies, or -1.
  int sourceOf(unsigned Bit) const {
    for (const auto &[By, Keep] : Parts)
      if ((Keep >> Bit & 1) != 0)
        return int(Bit + By) % 32;
    return -1;
  }
};

using MoveId = uint32_t;

/// Gives equal moves equal numbers.
class MoveTable {
public:
  const BitMove &operator[](MoveId Id) const { return Moves[Id]; }

  MoveId mask(uint32_t Keep);
  /// The linear part of Affine, which must be a move.
  MoveId measure(llvm::function_ref<uint32_t(uint32_t)> Affine);

private:
  std::vector<BitMove> Moves;
  std::map<llvm::SmallVector<BitMove::Part, 2>, MoveId> Numbers;
  llvm::DenseMap<uint64_t, MoveId> Masks;
};

} // namespace maskpass::verify

#endif

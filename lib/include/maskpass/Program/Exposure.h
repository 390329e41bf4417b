//===- Exposure.h - What a word of the shared level may reveal ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_PROGRAM_EXPOSURE_H
#define MASKPASS_PROGRAM_EXPOSURE_H

#include "maskpass/Program/GadgetKind.h"

#include <cstdint>
#include <tuple>

namespace maskpass {

/// The span in which a mask is sound among Toffoli gates: see Gadgets/Aging.h.
/// Time counts the pads that a block has used. From First to Last, a value's
/// mask is independent of each.
struct Age {
  static constexpr uint32_t Forever = UINT32_MAX;

  /// Tells the blocks of a function apart.
  uint32_t Island = 0;
  uint32_t First = 0, Last = Forever;
  /// It is the result of the gate before First.
  bool IsResult = false;
  /// It gives the pad of the gate after Last: both shares, or share 1 twice.
  enum Pad : uint8_t { NoPad, OwnPad, RecycledPad } Gives = NoPad;
};

struct Exposure {
  enum Kind : uint8_t {
    Public,
    /// A function of share Index of any secrets.
    Share,
    /// The same, for the index of this pass of a share loop. A share loop is
    /// one block, and no such value outlives the pass.
    LoopShare,
    /// Wire Index of the Serial-th inline gadget of its function.
    Wire,
    /// The same, for a random word as it was drawn.
    Random,
    /// A Part of share Index among Toffoli gates, whose mask has the age When.
    Aged,
    /// A Part of share Index under a linear mask. Ranks decide what it may
    /// meet. A Half or Cross belongs to the Serial-th gate of its function.
    Ranked,
  };
  /// In the gate c ^= a & b, a Half is c_i ^ a_i b_j, and a Cross is a_i b_j.
  enum GatePart : uint8_t { Whole, Half, Cross };

  Kind What = Public;
  uint16_t Index = 0;
  GadgetKind Gadget = GadgetKind::Isw;
  GatePart Part = Whole;
  uint32_t Serial = 0;
  Age When = {};

  static Exposure share(unsigned Index) { return {Share, uint16_t(Index)}; }
  static Exposure inGadget(Kind WireOrRandom, unsigned Index, GadgetKind Gadget,
                           uint32_t Serial) {
    return {WireOrRandom, uint16_t(Index), Gadget, Whole, Serial};
  }
  /// A word of which nothing is known.
  static Exposure opaque() { return inGadget(Wire, 0, GadgetKind::Opaque, 0); }
  static Exposure aged(GatePart Part, unsigned Index, Age When) {
    return {Aged, uint16_t(Index), GadgetKind::Toffoli, Part, 0, When};
  }

  static Exposure ranked(GatePart Part, unsigned Index, uint32_t Serial = 0) {
    return {Ranked, uint16_t(Index), GadgetKind::Toffoli, Part, Serial};
  }

  /// Whether it lies within a gadget, so that it has no share index to go by.
  bool isWire() const {
    return What == Wire || What == Random || What == Aged ||
           (What == Ranked && Part != Whole);
  }

  /// Equal for the wires of one gadget, and for aged words of one span.
  using Owner = std::tuple<GadgetKind, uint32_t, uint32_t, uint32_t>;
  Owner owner() const { return {Gadget, Serial, When.First, When.Last}; }
};

} // namespace maskpass

#endif

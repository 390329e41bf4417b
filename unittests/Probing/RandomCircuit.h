//===- RandomCircuit.h - Seeded circuits for property tests ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_UNITTESTS_PROBING_RANDOMCIRCUIT_H
#define MASKPASS_UNITTESTS_PROBING_RANDOMCIRCUIT_H

#include "maskpass/Circuit/Circuit.h"

#include <random>

namespace maskpass::test {

struct Shape {
  unsigned Width = 1, Inputs = 2, Gadgets = 3;
  /// Operands are among this many of the newest wires.
  unsigned Window = 8;
  bool Moves = true, Pini = true;
  /// Whether there are Mask and Mix gates.
  bool Unknowns = false;
};

inline std::mt19937 seeded(unsigned Seed) { return std::mt19937(Seed); }

Circuit randomCircuit(std::mt19937 &Random, const Shape &S);

/// A state of a few words into which products are XORed, as in a cipher. Its
/// last Words gates are the final state.
Circuit randomCipher(std::mt19937 &Random, unsigned Width, unsigned Words,
                     unsigned Products);

/// How many times more cases to try: MASKPASS_LONG=1 asks for many.
unsigned effort();

} // namespace maskpass::test

#endif

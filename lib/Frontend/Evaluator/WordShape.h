//===- WordShape.h - What one word can be where paths meet ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_WORDSHAPE_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_WORDSHAPE_H

#include "Memory/Memory.h"

namespace maskpass {

/// A summary of the values that reach a block. What varies becomes parameters:
/// one for the secret bits and one for the public bits.
class NumberShape {
public:
  NumberShape() = default;
  explicit NumberShape(ValueId First) : First(First) {}

  /// Returns whether the shape grew. With Widen it grows ahead of need, within
  /// Width, so that a loop settles in a few passes.
  bool absorb(Workspace &W, ValueId V, const Bounds &Known, uint32_t Width,
              bool Widen);
  /// The same for bits that are no whole value.
  bool absorbBits(uint32_t Secret, uint32_t Public, LocId From, uint32_t Width,
                  bool Widen);

  /// Gives up the range and the low bits. Returns whether they were known.
  bool forgetRange();
  /// Covers all that Earlier did, whose own values may be gone.
  void recall(const NumberShape &Earlier);

  /// Adds the parameters for the bits in Width, and returns their value.
  ValueId open(Workspace &W, uint32_t Width);
  void pass(Workspace &W, ValueId V, uint32_t Width, Edge &Along) const;

  ValueId First = NoValue;
  bool Varies = false;
  /// Every value is known already, so there is nothing to absorb.
  bool Complete = false;
  /// Where the range stops when it is widened, and the last one seen.
  Span Ceiling, Latest;

private:
  uint32_t residue(uint32_t Width) const;

  uint32_t SecretBits = 0, PublicBits = 0;
  /// The low bits that are the same in every value, and what they are.
  uint32_t FixedBits = ~0u, FixedValue = 0;
  std::optional<Span> Range;
  unsigned Growths = 0;
  LocId Mark = 0;
};

/// The same for a word that may be part of a pointer.
class WordShape {
public:
  WordShape() = default;
  WordShape(Memory &Mem, Workspace &W, Word First, const Bounds &Known,
            uint32_t Width);

  bool absorb(Memory &Mem, Workspace &W, Word Next, const Bounds &Known,
              uint32_t Width, bool Widen);
  /// As the NumberShape's. Declines if only one of the two is a pointer.
  bool recall(const WordShape &Earlier);
  Word open(Memory &Mem, Workspace &W, uint32_t Width);
  void pass(Memory &Mem, Workspace &W, Word Next, uint32_t Width,
            Edge &Along) const;

  bool isPointer() const { return Address.has_value(); }

  /// The number, or the pointer's offset.
  NumberShape Number;

private:
  void becomePointer(Memory &Mem, Workspace &W, Word Start,
                     const Bounds &Known);

  Word First;
  std::optional<Pointer> Address;
  bool High = false, BaseVaries = false, StrideVaries = false, Same = true;
};

} // namespace maskpass

#endif

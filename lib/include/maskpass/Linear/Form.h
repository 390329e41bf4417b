//===- Form.h - The bits of a word as sums of variables -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each bit of a word is a sum of drawn bits, of products, and of shares
/// of plain values. A function has thousands of such variables, so each stands
/// for a seeded random vector of fixed length, and a bit is the sum of these.
///
/// Masks that are independent as vectors are independent, so a rank is never
/// too high. A sum of other variables is taken for zero with a chance of 2^-64.
#ifndef MASKPASS_LINEAR_FORM_H
#define MASKPASS_LINEAR_FORM_H

#include "maskpass/Program/Program.h"
#include "maskpass/Support/GF2.h"
#include "maskpass/Support/Random.h"

#include <array>

namespace maskpass::linear {

constexpr unsigned WordBits = 32;

class Form {
public:
  /// A bit has a limb for each of these, and several from Drawn on.
  enum Part : uint8_t {
    /// Any function of the secrets.
    Secret,
    /// The shares of plain values.
    PlainZero,
    PlainOne,
    /// For share 0 of a sharing, the PlainOne of its share 1.
    Partner,
    Drawn,
  };
  /// Limbs of Drawn that tell six words apart.
  static constexpr unsigned FewLimbs = 4;

  /// That of a public word.
  Form() = default;

  bool isPublic() const { return Limbs.empty(); }
  llvm::ArrayRef<uint64_t> bit(unsigned Bit) const {
    return llvm::ArrayRef(Limbs).slice(Bit * stride(), stride());
  }
  bool has(Part Which) const;
  /// Equal for words with the same drawn bits.
  uint64_t digestOfMask() const;

  Form &operator^=(const Form &Other);
  friend Form operator^(Form A, const Form &B) { return A ^= B; }
  /// After a shift, rotation, swap or AND whose second operand is Amount.
  Form moved(Op Code, uint32_t Amount) const;
  /// Of the sharing of zero that has this sharing's share 1 twice.
  Form maskTwice() const;
  Form onlyDrawn() const;

private:
  friend class Variables;
  unsigned stride() const { return Limbs.size() / WordBits; }

  std::vector<uint64_t> Limbs;
};

/// Makes words of variables that have not occurred before.
class Variables {
public:
  /// Up to Words masks will be compared at once.
  explicit Variables(unsigned Words = 0);

  /// With a new variable of each of Parts in each of the lowest Bits bits.
  Form fresh(std::initializer_list<Form::Part> Parts, unsigned Bits = WordBits);

private:
  unsigned Stride;
  uint64_t Used = 0;
};

/// The form of I, if it is an XOR, a NOT or a constant move of bits.
std::optional<Form> linearForm(const Function &F, const Inst &I,
                               llvm::ArrayRef<Form> Forms);

/// What is left in the sums of some bits in which the drawn bits cancel.
struct Unmasked {
  bool Secret = false, PlainZero = false, PlainOne = false;

  /// Either share of the plain values says nothing, whatever their masks.
  bool isHarmless() const { return !Secret && !(PlainZero && PlainOne); }
  bool isNothing() const { return !Secret && !PlainZero && !PlainOne; }
};

/// The span of the masks of up to six words.
class Span {
public:
  Span() { RowAt.fill(NoRow); }
  Span(std::initializer_list<const Form *> Words);

  /// Returns by how much the rank grows.
  unsigned add(const Form &Word);
  /// The same, but leaves the span as it is.
  unsigned gain(const Form &Word);
  unsigned rank() const { return Rows.size(); }
  Unmasked unmasked() const { return Left; }

private:
  using Row = std::array<uint64_t, Form::Drawn + Form::FewLimbs>;
  static constexpr uint16_t NoRow = 0xffff;
  static int leadOf(const Row &Bits);

  llvm::SmallVector<Row, 4 * WordBits> Rows;
  std::array<uint16_t, 64 * Form::FewLimbs> RowAt;
  Unmasked Left;
};

/// The same for as many words as their Variables allow.
class WideSpan {
public:
  void add(const Form &Word);
  /// Adds the lowest Bits bits if each is independent; else adds nothing.
  bool addIfIndependent(const Form &Word, unsigned Bits = WordBits);

private:
  bool addBit(const Form &Word, unsigned Bit);

  gf2::Echelon<llvm::BitVector, gf2::Pivot::Lowest> Rows;
};

inline bool isHarmless(const Form &Word) {
  return Span{&Word}.unmasked().isHarmless();
}

} // namespace maskpass::linear

#endif

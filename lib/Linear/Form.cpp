//===- Form.cpp - The bits of a word as sums of variables -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Linear/Form.h"

#include "maskpass/Schemes/GadgetUses.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::linear {

bool Form::has(Part Which) const {
  for (size_t At = Which; At < Limbs.size(); At += stride())
    if (Limbs[At])
      return true;
  return false;
}

uint64_t Form::digestOfMask() const {
  uint64_t Digest = 0;
  for (size_t At = Drawn; At < Limbs.size(); At += stride())
    Digest = SplitMix64(Digest)[Limbs[At]];
  return Digest;
}

Form &Form::operator^=(const Form &Other) {
  if (isPublic())
    return *this = Other;
  for (size_t At = 0; At < Other.Limbs.size(); ++At)
    Limbs[At] ^= Other.Limbs[At];
  return *this;
}

Form Form::moved(Op Code, uint32_t Amount) const {
  Form Result;
  Result.Limbs.resize(Limbs.size());
  const BitMove Sources = moveOf(Code, Amount);
  for (auto [To, From] : enumerate(Sources))
    if (From >= 0)
      copy(bit(From), Result.Limbs.begin() + To * stride());
  return Result;
}

Form Form::onlyDrawn() const {
  Form Result = *this;
  for (size_t At = 0; At < Limbs.size(); At += stride())
    std::fill_n(&Result.Limbs[At], Drawn, 0);
  return Result;
}

Form Form::maskTwice() const {
  Form Result = onlyDrawn();
  for (size_t At = 0; At < Limbs.size(); At += stride())
    Result.Limbs[At + PlainOne] = Result.Limbs[At + Partner] =
        Limbs[At + Partner];
  return Result;
}

/// With one limb to spare, independent masks all but never look dependent.
Variables::Variables(unsigned Words)
    : Stride(Form::Drawn + std::max(Form::FewLimbs, (Words + 1) / 2 + 1)) {}

Form Variables::fresh(std::initializer_list<Form::Part> Parts, unsigned Bits) {
  Form Result;
  Result.Limbs.resize(WordBits * Stride);
  for (unsigned Bit = 0; Bit < Bits; ++Bit)
    for (Form::Part Which : Parts)
      for (unsigned Limb = Which;
           Limb < (Which == Form::Drawn ? Stride : Which + 1u); ++Limb)
        Result.Limbs[Bit * Stride + Limb] = SplitMix64()[Used++];
  return Result;
}

std::optional<Form> linearForm(const Function &F, const Inst &I,
                               ArrayRef<Form> Forms) {
  if (I.Code == Op::Xor)
    return Forms[I.Args[0]] ^ Forms[I.Args[1]];
  if (I.Code == Op::Not)
    return Forms[I.Args[0]];
  if (I.Code == Op::ByteSwap)
    return Forms[I.Args[0]].moved(I.Code, 0);
  if (I.Code != Op::And && !isShiftOrRotation(I.Code))
    return std::nullopt;
  const bool Swapped = I.Code == Op::And && F.constant(I.Args[0]);
  if (const std::optional<uint32_t> Amount = F.constant(I.Args[!Swapped]))
    return Forms[I.Args[Swapped]].moved(I.Code, *Amount);
  return std::nullopt;
}

Span::Span(std::initializer_list<const Form *> Words) : Span() {
  for (const Form *Word : Words)
    add(*Word);
}

int Span::leadOf(const Row &Bits) {
  for (unsigned Limb = 0; Limb < Form::FewLimbs; ++Limb)
    if (const uint64_t Set = Bits[Form::Drawn + Limb])
      return 64 * Limb + countr_zero(Set);
  return -1;
}

/// The back end asks about most pairs of nearby words, so this is its own
/// elimination, on rows of a fixed length that it finds by their lead.
unsigned Span::add(const Form &Word) {
  const unsigned Before = rank();
  for (unsigned Bit = 0; Bit < WordBits && !Word.isPublic(); ++Bit) {
    Row Bits;
    std::copy_n(Word.bit(Bit).begin(), Bits.size(), Bits.begin());
    int Lead = leadOf(Bits);
    for (; Lead >= 0 && RowAt[Lead] != NoRow; Lead = leadOf(Bits)) {
      const Row &Pivot = Rows[RowAt[Lead]];
      for (size_t Limb = 0; Limb < Bits.size(); ++Limb)
        Bits[Limb] ^= Pivot[Limb];
    }
    if (Lead >= 0) {
      RowAt[Lead] = Rows.size();
      Rows.push_back(Bits);
      continue;
    }
    Left.Secret |= Bits[Form::Secret] != 0;
    Left.PlainZero |= Bits[Form::PlainZero] != 0;
    Left.PlainOne |= Bits[Form::PlainOne] != 0;
  }
  return rank() - Before;
}

unsigned Span::gain(const Form &Word) {
  const Unmasked Before = Left;
  const unsigned Gain = add(Word);
  for (unsigned Count = 0; Count < Gain; ++Count)
    RowAt[leadOf(Rows.pop_back_val())] = NoRow;
  Left = Before;
  return Gain;
}

bool WideSpan::addBit(const Form &Word, unsigned Bit) {
  if (Word.isPublic())
    return false;
  SmallVector<uint32_t, 72> Halves;
  for (uint64_t Limb : Word.bit(Bit).drop_front(Form::Drawn))
    Halves.append({Lo_32(Limb), Hi_32(Limb)});
  BitVector Bits(32 * Halves.size());
  Bits.setBitsInMask(Halves.data());
  return Rows.insert(std::move(Bits));
}

void WideSpan::add(const Form &Word) {
  for (unsigned Bit = 0; Bit < WordBits; ++Bit)
    addBit(Word, Bit);
}

bool WideSpan::addIfIndependent(const Form &Word, unsigned Bits) {
  const unsigned Before = Rows.rank();
  for (unsigned Bit = 0; Bit < Bits; ++Bit)
    if (!addBit(Word, Bit)) {
      Rows.truncate(Before);
      return false;
    }
  return true;
}

} // namespace maskpass::linear

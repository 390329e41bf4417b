//===- Sums.cpp - Sums and products of several words ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file An adder takes many products, and a carry-save step only one. So a sum
/// of any length has one adder, at its end:
///
///   x + y + z    -->    (x ^ y ^ z) + (majority(x, y, z) << 1)
///   x * 7        -->    (x << 3) - x

#include "Sums.h"

#include "Adders.h"
#include "Bits.h"
#include "Circulant.h"

#include <deque>

using namespace llvm;

namespace maskpass {
namespace {

/// A sum as Constant plus a weight for each bit that it reads, modulo 2^32.
struct WeightedBits {
  std::map<std::pair<ValueId, uint8_t>, uint32_t> Weights;
  uint32_t Constant = 0;

  WeightedBits(Builder &B, ArrayRef<Addend> Terms);
};

/// The bits that hold every value of a sum.
struct Range {
  unsigned Width = 32;
  bool Signed = false;

  explicit Range(const WeightedBits &Sum);
};

/// Words to be added.
class Heap {
public:
  Heap(Builder &B, unsigned Width) : B(B), Used(lowBits(Width)) {}

  void add(ValueId Word);
  /// Carry-save steps, oldest words first so that the steps are independent.
  Addition compress(SmallVectorImpl<ValueId> *Overflow = nullptr);

private:
  uint32_t bitsOf(ValueId Word) { return possibleBits(B, Word) & Used; }
  ValueId take();

  Builder &B;
  uint32_t Used;
  /// Units have only bit 0, which is free in every carry word.
  std::deque<ValueId> Words, Units;
};

} // namespace

WeightedBits::WeightedBits(Builder &B, ArrayRef<Addend> Terms) {
  for (Addend Term : Terms) {
    BitSources Bits = B.sources(Term.Value);
    for (unsigned I = 0; I < 32; ++I) {
      if (!Bits[I].isConstant())
        Weights[{Bits[I].From, Bits[I].Bit}] += Term.Factor << I;
      else if (Bits[I].Bit)
        Constant += Term.Factor << I;
    }
  }
}

Range::Range(const WeightedBits &Sum) {
  int64_t Least = int32_t(Sum.Constant), Most = Least;
  for (auto [Bit, Weight] : Sum.Weights)
    (int32_t(Weight) < 0 ? Least : Most) += int32_t(Weight);
  Signed = Least < 0;
  uint64_t Magnitude = std::max<int64_t>({Most, ~Least, 0});
  Width = std::min(32, bit_width(Magnitude) + Signed);
}

void Heap::add(ValueId Word) {
  uint32_t Bits = bitsOf(Word);
  if (!Bits)
    return;
  auto *Into = Bits == 1 ? &Units : &Words;
  for (std::deque<ValueId> *List : {&Words, &Units})
    for (auto It = List->begin(); It != List->end(); ++It)
      if (!(bitsOf(*It) & Bits)) {
        ValueId Other = *It;
        List->erase(It);
        return add(B.bitXor(Other, Word));
      }
  Into->push_back(Word);
}

ValueId Heap::take() {
  std::deque<ValueId> &From = Words.empty() ? Units : Words;
  if (From.empty())
    return B.constant(0);
  ValueId Word = From.front();
  From.pop_front();
  return Word;
}

Addition Heap::compress(SmallVectorImpl<ValueId> *Overflow) {
  while (Words.size() > 2 || Words.size() + Units.size() > 3) {
    ValueId X = take(), Y = take(), Z = take();
    ValueId Carries = majority(B, X, Y, Z);
    if (Overflow && possibleBits(B, Carries) >> 31)
      Overflow->push_back(B.lshr(Carries, 31));
    add(B.bitXor(B.bitXor(X, Y), Z));
    add(B.shl(Carries, 1));
  }
  return {take(), take(), B.mask(take(), 1)};
}

/// The sum by XOR alone, if its bits never meet in one position.
static std::optional<ValueId> carryFree(Builder &B, const WeightedBits &Sum,
                                        uint32_t Used) {
  // Bits that toggle the same pattern at different places make one word.
  std::map<uint32_t, BitSources> ByPattern;
  uint32_t Taken = 0;
  for (auto [Bit, Weight] : Sum.Weights) {
    uint32_t Toggles = ((Sum.Constant + Weight) ^ Sum.Constant) & Used;
    if (Toggles & Taken)
      return std::nullopt;
    Taken |= Toggles;
    if (unsigned At = countr_zero(Toggles); Toggles)
      ByPattern[Toggles >> At][At] = {Bit.first, Bit.second};
  }
  ValueId Result = B.constant(0);
  for (auto &[Pattern, Bits] : ByPattern) {
    ValueId Word = B.assemble(Bits);
    uint32_t Places = possibleBits(B, Word);
    unsigned At = countr_zero(Places);
    Word = has_single_bit(Places) && popcount(Pattern) > 2
               ? B.mask(B.spread(Word, At), Pattern << At)
               : timesCirculant(B, Word, Pattern);
    Result = B.bitXor(Result, Word);
  }
  return B.mask(B.withConstant(Op::Xor, Result, Sum.Constant), Used);
}

/// Factor as Plus - Minus, with the fewest bits in the two.
static std::pair<uint32_t, uint32_t> signedDigits(uint32_t Factor,
                                                  uint32_t Used) {
  Factor &= Used;
  uint64_t Half = Factor >> 1, Triple = Factor + Half;
  uint32_t Plus = Triple & ~Half & Used, Minus = Half & ~Triple & Used;
  if (popcount(Plus | Minus) < popcount(Factor))
    return {Plus, Minus};
  return {Factor, 0};
}

/// Merges addends of one value, and adds up the public ones in Public.
static Addends secretAddends(Builder &B, const Addends &Terms,
                             ValueId &Public) {
  std::map<ValueId, uint32_t> Factors;
  for (Addend Term : Terms)
    Factors[Term.Value] += Term.Factor;
  Addends Secret;
  Public = B.constant(0);
  for (auto [Value, Factor] : Factors) {
    if (B.isSecret(Value))
      Secret.push_back({Value, Factor});
    else if (Factor == ~0u)
      Public = B.make(Op::Sub, {Public, Value});
    else
      Public = B.add(Public, B.withConstant(Op::Mul, Value, Factor));
  }
  return Secret;
}

static Addition twoWords(Builder &B, const Addends &Terms, unsigned Width) {
  uint32_t Used = lowBits(Width);
  Heap Words(B, Width);
  ValueId Public;
  // -X is ~X + 1.
  unsigned Ones = 0;
  for (Addend Term : secretAddends(B, Terms, Public)) {
    auto [Plus, Minus] = signedDigits(Term.Factor, Used);
    if (Minus || popcount(Plus) > 1)
      if (auto Word = carryFree(B, WeightedBits(B, Term), Used)) {
        Words.add(*Word);
        continue;
      }
    for (unsigned By = 0; By < Width; ++By) {
      if (Plus >> By & 1)
        Words.add(B.shl(Term.Value, By));
      if (Minus >> By & 1) {
        Words.add(B.withConstant(Op::Xor, B.shl(Term.Value, By), Used));
        ++Ones;
      }
    }
  }
  if (possibleBits(B, Public) & Used)
    Words.add(B.withConstant(Op::Add, Public, Ones));
  else
    while (Ones--)
      Words.add(B.constant(1));
  return Words.compress();
}

ValueId lowerSum(Circuits &Large, const Addends &Terms, uint32_t Demanded) {
  Builder &B = Large.B;
  unsigned Width = bit_width(Demanded);
  WeightedBits Bits(B, Terms);
  bool AnySecret = any_of(Terms, [&](Addend T) { return B.isSecret(T.Value); });
  if (!AnySecret) {
    ValueId Public;
    secretAddends(B, Terms, Public);
    return Public;
  }
  if (std::optional<ValueId> Linear = carryFree(B, Bits, lowBits(Width)))
    return *Linear;

  Range Fits(Bits);
  bool Narrowed = Fits.Width < Width;
  if (Narrowed) {
    Width = Fits.Width;
    Demanded = (Demanded & lowBits(Width)) | Fits.Signed << (Width - 1);
  }
  Addition Sum = twoWords(B, Terms, Width);
  unsigned Top = Width - 1;
  ValueId Result = Demanded == 1u << Top && Top
                       ? sumWith(B, Sum, B.shl(carryOut(B, Sum, Top), Top - 1))
                       : Large.add(Sum, Top).Sum;
  if (!Narrowed)
    return Result;
  return Fits.Signed ? B.ashr(B.shl(Result, 32 - Width), 32 - Width)
                     : B.mask(Result, lowBits(Width));
}

Addends shortenSum(Circuits &Large, const Addends &Terms, uint32_t Demanded) {
  Builder &B = Large.B;
  unsigned Width = bit_width(Demanded);
  WeightedBits Bits(B, Terms);
  // Carry-save words would hide that the sum is narrow or linear.
  if (Range(Bits).Width < Width || carryFree(B, Bits, lowBits(Width)))
    return {{lowerSum(Large, Terms, Demanded)}};
  Addition Sum = twoWords(B, Terms, Width);
  return {{Sum.X}, {Sum.Y}, {Sum.CarryIn}};
}

Addends partialProducts(Builder &B, ValueId X, ValueId Y) {
  WeightedBits OfX(B, Addend{X}), OfY(B, Addend{Y});
  if (OfX.Weights.size() < OfY.Weights.size()) {
    std::swap(X, Y);
    std::swap(OfX, OfY);
  }
  Addends Rows = {{X, OfY.Constant}};
  for (auto [Bit, Weight] : OfY.Weights)
    Rows.push_back({B.bitAnd(B.spread(Bit.first, Bit.second), X), Weight});
  return Rows;
}

ValueId sumWithOverflow(Circuits &Large, ArrayRef<ValueId> Words, bool NeedsSum,
                        SmallVectorImpl<ValueId> &Overflow) {
  Builder &B = Large.B;
  Heap All(B, 32);
  for (ValueId Word : Words)
    All.add(Word);
  Addition Sum = All.compress(&Overflow);
  if (!NeedsSum) {
    Overflow.push_back(carryOut(B, Sum, 32));
    return NoValue;
  }
  const Circuits::Added Result = Large.add(Sum, 32);
  Overflow.push_back(B.lshr(Result.Carries, 31));
  return Result.Sum;
}

WideWord wideProduct(Circuits &Large, ValueId X, ValueId Y, bool NeedsLow) {
  Builder &B = Large.B;
  int Width = bit_width(possibleBits(B, X)) + bit_width(possibleBits(B, Y));
  uint32_t Used = lowBits(std::max(Width - 32, 0));
  if (const std::optional<WideWord> Called = Large.callMultiply(X, Y, true))
    return {Called->Low, B.mask(Called->High, Used)};
  if (popcount(possibleBits(B, X)) < popcount(possibleBits(B, Y)))
    std::swap(X, Y);
  SmallVector<ValueId, 32> Low, High;
  for (unsigned I = 0; I < 32; ++I) {
    ValueId Row = B.bitAnd(B.spread(Y, I), X);
    Low.push_back(B.shl(Row, I));
    if (I)
      High.push_back(B.lshr(Row, 32 - I));
  }
  ValueId LowSum = sumWithOverflow(Large, Low, NeedsLow, High);
  Addends Upper;
  for (ValueId Word : High)
    Upper.push_back({Word});
  return {LowSum, B.mask(lowerSum(Large, Upper, Used), Used)};
}

} // namespace maskpass

//===- Subroutines.cpp - Adders and multipliers, in line or called --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Subroutines.h"

#include "Bits.h"

#include <set>

using namespace llvm;

namespace maskpass {
namespace {

/// Operands, then results, lie at the start of each share's three words.
constexpr uint32_t SlotStride = 12;

/// Narrower circuits are small, and may be packed with their neighbours.
constexpr int NarrowestCalled = 16;

struct Description {
  const char *Suffix;
  unsigned Operands, Results;
  /// Its size in line.
  unsigned Adders;
};
constexpr Description Kinds[] = {{".add", 2, 2, 1},
                                 {".add_with_carry", 3, 2, 1},
                                 {".multiply", 2, 1, 8},
                                 {".multiply_wide", 2, 2, 16}};

/// One row of the product in each pass, which keeps the code small. The running
/// sum is in carry-save form, and its lowest bit moves into the multiplier:
///
///   row = x & spread(y & 1)      t = sum ^ carries ^ row
///   carries = majority(sum, carries, row)
///   sum = t >> 1                 y = y >> 1 | t << 31
///
/// After 32 passes y is the low word, and sum + carries the high one.
WideWord multiply(Circuits &Inline, ValueId X, ValueId Y, bool Wide) {
  constexpr unsigned Rows = 32;
  Builder &B = Inline.B;
  Function &F = B.function();
  const BlockId Before = B.Current, Loop = B.addBlock(1, Rows),
                After = B.addBlock();
  const ValueId Zero = B.asSecret(B.constant(0));
  F.Blocks[Before].Ends = Block::Jump;
  F.Blocks[Before].Edges = {{Loop, {Zero, Zero, Y, B.constant(Rows)}}};

  B.Current = Loop;
  ValueId Sum = B.addParam(Loop, SharingDomain::Boolean);
  ValueId Carries = B.addParam(Loop, SharingDomain::Boolean);
  ValueId Low = B.addParam(Loop, SharingDomain::Boolean);
  const ValueId Left =
      B.withConstant(Op::Sub, B.addParam(Loop, SharingDomain::Public), 1);
  const ValueId Row = B.bitAnd(B.spread(Low, 0), X);
  const ValueId Total = B.bitXor(B.bitXor(Sum, Carries), Row);
  Carries = majority(B, Sum, Carries, Row);
  Sum = B.lshr(Total, 1);
  Low = B.bitXor(B.lshr(Low, 1), B.shl(Total, 31));
  F.Blocks[Loop].Ends = Block::Branch;
  F.Blocks[Loop].Value = Left;
  F.Blocks[Loop].Edges = {{Loop, {Sum, Carries, Low, Left}}, {After, {}}};

  B.Current = After;
  return {Low,
          Wide ? Inline.add({Sum, Carries, B.constant(0)}, 31).Sum : NoValue};
}

WideWord compute(Circuits &Inline, Subroutines::Kind Which,
                 ArrayRef<ValueId> Operands) {
  Builder &B = Inline.B;
  const ValueId X = Operands[0], Y = Operands[1];
  if (Which == Subroutines::Multiply || Which == Subroutines::MultiplyWide)
    return multiply(Inline, X, Y, Which == Subroutines::MultiplyWide);
  const Circuits::Added Result = Inline.add(
      {X, Y, Operands.size() > 2 ? B.mask(Operands[2], 1) : B.constant(0)}, 32);
  return {Result.Sum, Result.Carries};
}

} // namespace

unsigned Subroutines::numberOf(Kind Which) {
  if (!is_contained(Used, Which))
    Used.push_back(Which);
  return P.Functions.size() + (find(Used, Which) - Used.begin());
}

void Subroutines::finish(const CostModel &Cost) {
  for (Kind Which : std::exchange(Used, {})) {
    Function &F = P.Functions.emplace_back();
    F.Name = P.Interface.Symbol + Kinds[Which].Suffix;
    Builder B(P, F);
    const ValueId Words = B.addParam(B.addBlock(), SharingDomain::Public, 0,
                                     P.Machine.WideAddresses);
    const ValueId Stride = B.constant(SlotStride);
    const Access Mem = {1, 4, 4};
    SmallVector<ValueId, 3> Operands;
    for (unsigned I = 0; I < Kinds[Which].Operands; ++I)
      Operands.push_back(B.load(Words, Stride, 4 * I, Mem));
    Circuits Inline(B, Cost);
    const WideWord Result = compute(Inline, Which, Operands);
    for (unsigned I = 0; I < Kinds[Which].Results; ++I)
      B.store(I ? Result.High : Result.Low, Words, Stride, 4 * I, Mem);
    F.Blocks[B.Current].Ends = Block::Return;
    removeDeadCode(F);
  }
}

WideWord Circuits::call(Subroutines::Kind Which, ArrayRef<ValueId> Operands) {
  std::vector<uint32_t> Key = {B.Current, Which};
  append_range(Key, Operands);
  auto [Known, IsNew] = Made.try_emplace(Key);
  if (!IsNew)
    return Known->second;
  if (Slot == NoValue) {
    std::vector<maskpass::Slot> &Slots = B.function().Slots;
    Slot = B.leaf(Op::SlotAddr, Slots.size());
    Slots.push_back({SlotStride * B.program().shares(), SlotStride});
    Region = unusedRegion(B.program());
  }
  const ValueId Stride = B.constant(SlotStride);
  const Access Mem = {Region, 4, 4};
  for (auto [Index, Operand] : enumerate(Operands))
    B.store(Operand, Slot, Stride, 4 * Index, Mem);
  Inst Call;
  Call.Code = Op::Call;
  Call.Imm = Callees->numberOf(Which);
  Call.Args = {Slot};
  B.append(std::move(Call));
  Saved[B.Current] += Kinds[Which].Adders;
  const ValueId Low = B.load(Slot, Stride, 0, Mem);
  return Known->second = {Low, Kinds[Which].Results > 1
                                   ? B.load(Slot, Stride, 4, Mem)
                                   : NoValue};
}

Circuits::Added Circuits::add(Addition Sum, unsigned Width) {
  const uint32_t InX = possibleBits(B, Sum.X), InY = possibleBits(B, Sum.Y);
  const bool HasCarry = possibleBits(B, Sum.CarryIn);
  const int First = HasCarry ? 0 : countr_zero(InX & InY);
  const int End = std::min<int>(Width, bit_width(InX | InY));
  if (!isCalling() || End - First < NarrowestCalled ||
      !(B.isSecret(Sum.X) || B.isSecret(Sum.Y))) {
    const ValueId Carries = carries(B, Cost, Sum, Width);
    return {sumWith(B, Sum, Carries), Carries};
  }
  const WideWord Result =
      HasCarry ? call(Subroutines::AddWithCarry, {Sum.X, Sum.Y, Sum.CarryIn})
               : call(Subroutines::Add, {Sum.X, Sum.Y});
  const unsigned Bits = bit_width(InX | InY);
  return {B.mask(Result.Low, lowBits(Bits + 1)),
          B.mask(Result.High, lowBits(Bits))};
}

std::optional<WideWord> Circuits::callMultiply(ValueId X, ValueId Y,
                                               bool Wide) {
  // The upper word of a signed factor is one bit 32 times, and gives one row.
  auto IsBroad = [&](ValueId V) {
    std::set<std::pair<ValueId, uint8_t>> Distinct;
    for (const BitSource &Bit : B.sources(V))
      if (!Bit.isConstant())
        Distinct.emplace(Bit.From, Bit.Bit);
    return Distinct.size() >= NarrowestCalled ||
           (Wide &&
            popcount(possibleBits(B, V) & ~B.knownOne(V)) >= NarrowestCalled);
  };
  if (!isCalling() || !IsBroad(X) || !IsBroad(Y) ||
      !(B.isSecret(X) || B.isSecret(Y)))
    return std::nullopt;
  return call(Wide ? Subroutines::MultiplyWide : Subroutines::Multiply,
              {std::min(X, Y), std::max(X, Y)});
}

} // namespace maskpass

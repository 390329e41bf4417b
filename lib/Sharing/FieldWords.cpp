//===- FieldWords.cpp - Field arithmetic on the lanes of a word -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The seven multiplications of Goudarzi and Rivain (Eurocrypt 2017).

#include "FieldWords.h"

#include "maskpass/Tables/Field.h"

using namespace llvm;

namespace maskpass {

FieldWords::FieldWords(Writer &W, const FieldOperation &Operation)
    : W(W), Operation(Operation), N(Operation.Bits), H((N + 1) / 2) {}

ValueId FieldWords::make(Op Code, ValueId A, ValueId B) {
  if (Code == Op::Xor && A == NoValue)
    return B;
  return W.word(Code, {A, B}, Exposure::opaque());
}

ValueId FieldWords::with(Op Code, ValueId A, uint32_t B) {
  return B ? make(Code, A, W.constant(B)) : A;
}

ValueId FieldWords::field(ValueId Word, unsigned Low, unsigned Bits) {
  Word = with(Op::LShr, Word, Low);
  return Low + Bits == 32 ? Word : with(Op::And, Word, (1u << Bits) - 1);
}

ValueId FieldWords::read(ValueId Index, unsigned IndexBits, Entry Of) {
  std::vector<uint32_t> Entries(1u << IndexBits);
  for (auto [X, Value] : enumerate(Entries))
    Value = Of(X);
  std::vector<Table> &Tables = W.program().Tables;
  size_t Number = find_if(Tables,
                          [&](const Table &T) {
                            return T.EntryBytes == 1 && T.Entries == Entries;
                          }) -
                  Tables.begin();
  if (Number == Tables.size())
    Tables.push_back({std::move(Entries), 1});
  return W.loadWord(make(Op::Add, W.leaf(Op::TableAddr, Number), Index), 0,
                    tableAccess(), Exposure::opaque());
}

ValueId FieldWords::eachLane(function_ref<ValueId(unsigned)> LaneAt) {
  ValueId Word = NoValue;
  for (unsigned Lane = 0; Lane < Operation.Lanes; ++Lane) {
    unsigned Low = Lane * Operation.laneBits();
    Word = make(Op::Xor, Word, with(Op::Shl, LaneAt(Low), Low));
  }
  return Word;
}

ValueId FieldWords::binary(ValueId A, ValueId B, bool ReducesByTable) {
  auto spread = [&](ValueId X, unsigned Bit) {
    return with(Op::AShr, with(Op::Shl, X, 31 - Bit), 31);
  };
  ValueId Sum = NoValue;
  for (unsigned Bit = N; Bit--;) {
    if (Sum != NoValue) {
      ValueId Doubled = with(Op::Shl, Sum, 1);
      Sum = ReducesByTable
                ? Doubled
                : make(Op::Xor, Doubled,
                       with(Op::And, spread(Sum, N - 1), Operation.Modulus));
    }
    Sum = make(Op::Xor, Sum, make(Op::And, A, spread(B, Bit)));
  }
  if (!ReducesByTable)
    return Sum;
  ValueId Reduced = read(with(Op::LShr, Sum, N), N - 1, [&](uint32_t High) {
    return Operation.times(High, Operation.Modulus ^ 1 << N);
  });
  return make(Op::Xor, Reduced, field(Sum, 0, N));
}

ValueId FieldWords::expLog(ValueId A, ValueId B, bool LongTable) {
  const Field GF(N);
  auto logarithm = [&](ValueId X) {
    return read(X, N, [&](uint32_t V) { return GF.Logarithms[V]; });
  };
  ValueId OfA = logarithm(A), Sum = make(Op::Add, OfA, logarithm(B));
  if (!LongTable)
    Sum = field(make(Op::Add, Sum, with(Op::LShr, Sum, N)), 0, N);
  ValueId Power =
      read(Sum, N + LongTable, [&](uint32_t V) { return GF.Powers[V]; });
  // Zero has no logarithm, and is the one element whose negation is not
  // negative.
  ValueId MinusA = make(Op::Sub, W.constant(0), A);
  ValueId Signs = make(Op::And, MinusA, make(Op::Sub, W.constant(0), B));
  return make(Op::And, Power, with(Op::AShr, Signs, 31));
}

ValueId FieldWords::tabulated(ValueId A, unsigned BitsOfA, ValueId B,
                              unsigned BitsOfB, uint32_t Factor) {
  const Field GF(N);
  return read(make(Op::Xor, A, with(Op::Shl, B, BitsOfA)), BitsOfA + BitsOfB,
              [&](uint32_t Both) {
                return GF.times(
                    GF.times(Both % (1 << BitsOfA), Both >> BitsOfA), Factor);
              });
}

ValueId FieldWords::karatsuba(ValueId A, ValueId B) {
  ValueId LowA = field(A, 0, H), HighA = with(Op::LShr, A, H);
  ValueId LowB = field(B, 0, H), HighB = with(Op::LShr, B, H);
  uint32_t Half = 1 << H;
  ValueId Sum = tabulated(HighA, H, HighB, H, Operation.times(Half, Half ^ 1));
  Sum = make(Op::Xor, Sum, tabulated(LowA, H, LowB, H, Half ^ 1));
  ValueId BothOfA = make(Op::Xor, LowA, HighA);
  return make(Op::Xor, Sum,
              tabulated(BothOfA, H, make(Op::Xor, LowB, HighB), H, Half));
}

ValueId FieldWords::laneProduct(ValueId A, ValueId B) {
  const Program &P = W.program();
  FieldProduct Method = P.Options.Multiplier;
  if (Method == FieldProduct::Auto)
    Method = N <= 5              ? FieldProduct::FullTable
             : P.Machine.ForSize ? FieldProduct::ExpLogLong
                                 : FieldProduct::HalfTable;
  switch (Method) {
  case FieldProduct::Binary:
  case FieldProduct::BinaryTable:
    return binary(A, B, Method == FieldProduct::BinaryTable);
  case FieldProduct::ExpLog:
  case FieldProduct::ExpLogLong:
    return expLog(A, B, Method == FieldProduct::ExpLogLong);
  case FieldProduct::Karatsuba:
    return karatsuba(A, B);
  case FieldProduct::HalfTable: {
    ValueId High = tabulated(A, N, with(Op::LShr, B, H), N - H, 1 << H);
    return make(Op::Xor, High, tabulated(A, N, field(B, 0, H), H, 1));
  }
  default:
    return tabulated(A, N, B, N, 1);
  }
}

ValueId FieldWords::product(ValueId A, ValueId B) {
  return eachLane([&](unsigned Low) {
    ValueId OfA = field(A, Low, N);
    return laneProduct(OfA, field(B, Low, N));
  });
}

ValueId FieldWords::quadratic(ValueId A) {
  return eachLane([&](unsigned Low) {
    return read(field(A, Low, N), N,
                [&](uint32_t X) { return Operation.Quadratic[X]; });
  });
}

} // namespace maskpass

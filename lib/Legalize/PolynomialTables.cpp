//===- PolynomialTables.cpp - Lookups as polynomials on packed words ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A word holds the same element of eight nibbles or four bytes. Linear
/// maps are ordinary masks and shifts, so the checker sees them bit by bit.
///
///   a = S[i]  b = S[j]   -->   x = i ^ j << 8
///                              y = the circuit of S on both lanes of x
///                              a = y & 255   b = y >> 8

#include "Bits.h"
#include "Planes.h"
#include "TableLowering.h"

#include "maskpass/Tables/Field.h"
#include "maskpass/Tables/FieldCircuit.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace maskpass {
namespace {

/// One run of a circuit on all the lanes of a word.
class PackedRun {
public:
  PackedRun(Builder &B, const CostModel &Cost, const FieldCircuit &Circuit)
      : B(B), Cost(Cost), Circuit(Circuit), LaneBits(Circuit.outputBits()) {}

  std::vector<ValueId> run(ArrayRef<ValueId> Inputs);

private:
  ValueId sum(const FieldCircuit::Sum &Columns, bool InLanes);
  ValueId sum(const FieldCircuit::Sum &Columns);
  ValueId gate(const FieldCircuit::Gate &G, unsigned Lanes);

  Builder &B;
  const CostModel &Cost;
  const FieldCircuit &Circuit;
  unsigned LaneBits;
  std::vector<ValueId> Elements;
};

class PolynomialTables : public TableLowering {
public:
  explicit PolynomialTables(const CostModel &Cost)
      : Cost(Cost), Small(bitslicedTables(Cost)) {}
  Expected<std::vector<ValueId>> lower(Builder &B,
                                       const LookupBatch &Batch) override;

private:
  Expected<const FieldCircuit &> circuitFor(Builder &B, unsigned Inputs,
                                            const std::vector<TruthTable> &Of);

  const CostModel &Cost;
  std::unique_ptr<TableLowering> Small;
  std::map<std::pair<unsigned, std::vector<TruthTable>>, FieldCircuit> Circuits;
};

} // namespace

/// The matrices are cut into diagonals. InLanes lets these wrap round within a
/// lane, which halves their number but needs Horner's rule to rotate them.
ValueId PackedRun::sum(const FieldCircuit::Sum &Columns, bool InLanes) {
  ValueId Total = B.constant(0);
  unsigned Period = InLanes ? LaneBits : 32;
  for (unsigned Left = Period; Left--;) {
    if (InLanes) {
      ValueId Top = B.mask(Total, repeated(1 << (LaneBits - 1), LaneBits));
      Total =
          B.bitXor(B.shl(B.bitXor(Total, Top), 1), B.lshr(Top, LaneBits - 1));
    }
    ValueId Diagonal = B.constant(0);
    for (unsigned First = 0; First < Columns.size(); First += Circuit.Bits) {
      uint32_t Mask = 0;
      for (unsigned Bit = 0; Bit < Circuit.Bits; ++Bit)
        Mask |= (uint32_t(Columns[First + Bit]) >> (Bit + Left) % Period & 1)
                << Bit;
      Diagonal = B.bitXor(Diagonal, B.mask(Elements[First / Circuit.Bits],
                                           repeated(Mask, LaneBits)));
    }
    Total = B.bitXor(Total, InLanes ? Diagonal : B.rotr(Diagonal, -Left));
  }
  return Total;
}

ValueId PackedRun::sum(const FieldCircuit::Sum &Columns) {
  return Cost.cheapest(B, {{[&] { return sum(Columns, false); }},
                           {[&] { return sum(Columns, true); }}});
}

ValueId PackedRun::gate(const FieldCircuit::Gate &G, unsigned Lanes) {
  FieldOperation Wanted = {Circuit.Bits, Field(Circuit.Bits).Modulus, Lanes,
                           G.Quadratic};
  SmallVector<ValueId, 2> Operands;
  for (const FieldCircuit::Sum &Columns : G.Operands)
    Operands.push_back(sum(Columns));
  unsigned Number = indexIn(B.program().FieldOperations, Wanted);
  return B.make(Op::Field, Operands, Number);
}

std::vector<ValueId> PackedRun::run(ArrayRef<ValueId> Inputs) {
  Elements = Inputs;
  uint32_t Used = 0;
  for (ValueId Input : Inputs)
    Used |= possibleBits(B, Input);
  if (!Used)
    return std::vector(Circuit.Outputs.size(), B.constant(0));
  for (const FieldCircuit::Gate &G : Circuit.Gates)
    Elements.push_back(gate(G, divideCeil(bit_width(Used), LaneBits)));
  std::vector<ValueId> Outputs;
  Outputs.reserve(Circuit.Outputs.size());
  for (const FieldCircuit::Sum &Columns : Circuit.Outputs)
    Outputs.push_back(sum(Columns));
  return Outputs;
}

Expected<const FieldCircuit &>
PolynomialTables::circuitFor(Builder &B, unsigned Inputs,
                             const std::vector<TruthTable> &Of) {
  if (auto Found = Circuits.find({Inputs, Of}); Found != Circuits.end())
    return Found->second;
  TableMethod Method = B.program().Options.Tables;
  std::string Macro = "MASK_TABLES_" + nameOf(Method).upper();
  std::optional<FieldCircuit> Circuit = findFieldCircuit(Method, Inputs, Of);
  if (!Circuit)
    return make_error<MaskError>(
        B.Loc, Macro + " needs a table that is inversion in GF(256) between "
                       "affine maps, as the AES S-box is; use "
                       "MASK_TABLES_BITSLICE or MASK_TABLES_CRV");
  if (!Circuit->computes(Of))
    return wrongCircuit(B.Loc);
  B.program().Remarks.push_back(
      {B.Loc, formatv("a table of {0} entries takes {1} ISW products and {2} "
                      "CPRR evaluations in GF({3}) ({4})",
                      1 << Inputs, Circuit->products(),
                      Circuit->Gates.size() - Circuit->products(),
                      1 << Circuit->Bits, Macro)});
  return Circuits[{Inputs, Of}] = std::move(*Circuit);
}

/// Two words of bytes as their low nibbles and their high ones, and back.
static void exchangeNibbles(Builder &B, ValueId &First, ValueId &Second) {
  ValueId Low = B.constant(0x0f0f0f0f), High = B.constant(0xf0f0f0f0);
  ValueId Lows = B.bitAnd(First, Low), Highs = B.bitAnd(Second, High);
  ValueId Up = B.shl(B.bitAnd(Second, Low), 4);
  Second = B.bitXor(Highs, B.lshr(B.bitAnd(First, High), 4));
  First = B.bitXor(Lows, Up);
}

Expected<std::vector<ValueId>>
PolynomialTables::lower(Builder &B, const LookupBatch &Batch) {
  if (Batch.IndexBits < 4 || all_of(Batch.Tables, isAffine))
    return Small->lower(B, Batch);
  PlaneLayout Layout(Batch.IndexBits, Batch.Origins);
  EntryFields Fields(Batch, Layout.FieldBits);
  Expected<const FieldCircuit &> Circuit =
      circuitFor(B, Batch.IndexBits, Fields.functions());
  if (!Circuit)
    return Circuit.takeError();

  std::vector<ValueId> Words = Layout.gather(B, Batch.Indices, Circuit->Offset);
  unsigned Together = Circuit->Inputs;
  Words.resize(alignTo(Words.size(), Together), B.constant(0));
  std::vector<std::vector<ValueId>> WordsOfField(Fields.size());
  for (size_t At = 0; At < Words.size(); At += Together) {
    if (Together == 2)
      exchangeNibbles(B, Words[At], Words[At + 1]);
    std::vector<ValueId> Outputs =
        PackedRun(B, Cost, *Circuit).run(ArrayRef(Words).slice(At, Together));
    for (size_t I = 0; I < Outputs.size(); ++I) {
      if (Together == 2 && I % 2 == 0)
        exchangeNibbles(B, Outputs[I], Outputs[I + 1]);
      WordsOfField[I / Together].push_back(Outputs[I]);
    }
  }
  return Fields.join(B, [&](unsigned Number, ArrayRef<uint32_t> Entries) {
    return Layout.scatter(B, WordsOfField[Number], Entries[Circuit->Offset]);
  });
}

std::unique_ptr<TableLowering> polynomialTables(const CostModel &Cost) {
  return std::make_unique<PolynomialTables>(Cost);
}

} // namespace maskpass

//===- Operands.h - What a probe in each product can see ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PROBING_OPERANDS_H
#define MASKPASS_LIB_PROBING_OPERANDS_H

#include "Echelon.h"
#include "Linearize.h"

#include "maskpass/Probing/Checker.h"

#include <unordered_map>

namespace maskpass::probing {

/// Numbers subspaces by their canonical bases.
class SpanSet {
public:
  static constexpr uint32_t None = ~0u;

  uint32_t find(const Matrix &Canonical) const;
  uint32_t insert(Matrix Canonical);
  const Matrix &operator[](uint32_t Span) const { return Spans[Span]; }
  uint32_t size() const { return Spans.size(); }
  /// Roughly, in chunks.
  size_t memory() const { return Memory; }

private:
  uint32_t find(const Matrix &Canonical, size_t Hash) const;

  std::vector<Matrix> Spans;
  size_t Memory = 0;
  std::unordered_multimap<size_t, uint32_t> ByHash;
};

/// A product, or in the bit model one bit of it, has the two operands 2k and
/// 2k + 1.
using OperandId = uint32_t;
inline OperandId partnerOf(OperandId Id) { return Id ^ 1; }

struct Operand {
  WireId Product;
  uint32_t Span;
  /// Index into OperandTable::Sources of the span's first row.
  uint32_t FirstSource;
  /// Whether the span is exact, not an upper bound.
  bool Exact;
};

/// The spans of the operands. Rotations and complements of a word share one.
struct OperandTable {
  /// The search tags each row of a span with one bit.
  static constexpr unsigned MaxDimension = 64;

  /// Masks are those of each product's A and B in turn.
  OperandTable(const Circuit &C, llvm::ArrayRef<WireId> Products,
               Linearized Masks, Lanes View, ProbeModel Model, Budget &Work);

  const Matrix &spanOf(OperandId Id) const { return Spans[Operands[Id].Span]; }
  /// The bits of the wire whose sum is that of these rows of its span.
  OperandBits bitsOf(OperandId Id, uint64_t Rows) const;

  Variable Variables;
  SpanSet Spans;
  std::vector<Operand> Operands;
  std::vector<uint64_t> Sources;
  /// For each span, the operands that have it.
  std::vector<llvm::SmallVector<OperandId, 2>> Uses;
  /// Products that are left out because too little is known of an operand.
  std::vector<OperandBits> Unbounded;

private:
  std::optional<Operand> describe(const Block &B, uint64_t Bits, Lanes View,
                                  Echelon &Basis);
};

} // namespace maskpass::probing

#endif

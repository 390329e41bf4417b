//===- Lookup.cpp - Loads from constant tables at a share -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file If all the addresses that a load can have hold constants, its result
/// is a function of its operands like any other, and a prover judges it so:
///
///   ubfx r2, r0, #0, #4     0..15
///   add  r2, r2, r1         r1..r1+15, which lie in .rodata
///   ldrb r2, [r2]           a function of r0

#include "Trace.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {
namespace {

/// The largest table of a polynomial method has a quarter of this.
constexpr uint64_t MaxTableBytes = 1 << 18;
constexpr unsigned MaxNestedSums = 4;

struct Range {
  uint64_t Least, Most;
};

Range rangeOfSum(const Trace &Graph, const Operation &Op, TracedWord A,
                 TracedWord B, unsigned Depth);

Range rangeOf(const Trace &Graph, Operand X, TracedWord W, unsigned Depth) {
  if (X.isConstant())
    return {X.of(~0u), X.of(~0u)};
  const Node &N = Graph[W.node()];
  if (Depth != 0 && N.Op == NodeOp::Arithmetic && X.isPlain() &&
      W == TracedWord::of(W.node())) {
    const Operation &Op = Graph.operationOf(W.node());
    if (Op.Code == Opcode::Add && Op.C.Keep == 0)
      if (const Range Sum = rangeOfSum(Graph, Op, N.A, N.B, Depth - 1);
          Sum.Most <= UINT32_MAX)
        return Sum;
  }
  const uint32_t Open = X.of(Graph.support(W) | Graph.unsettled(W)) ^ X.of(0);
  const uint32_t Sample = X.of(Graph.value(W));
  return {Sample & ~Open, Sample | Open};
}

Range rangeOfSum(const Trace &Graph, const Operation &Op, TracedWord A,
                 TracedWord B, unsigned Depth) {
  const Range First = rangeOf(Graph, Op.A, A, Depth);
  const Range Second = rangeOf(Graph, Op.B, B, Depth);
  return {First.Least + Second.Least, First.Most + Second.Most};
}

uint32_t valueOf(Operand X, uint32_t Word) {
  return X.of(X.isConstant() ? ~0u : Word);
}

} // namespace

uint32_t resultOf(const Operation &Op, ConstantTable Table, uint32_t A,
                  uint32_t B) {
  A = valueOf(Op.A, A);
  B = valueOf(Op.B, B);
  if (Op.Code != Opcode::Load)
    return evaluate(Op.Code, A, B, Op.C.of(~0u));
  // The samples of a Shift or an Opaque can lie outside the table.
  const uint64_t Offset = uint32_t(A + B - Table.Address);
  uint32_t Entry = 0;
  if (Offset + Op.Bytes <= Table.Bytes.size())
    for (unsigned Byte = 0; Byte < Op.Bytes; ++Byte)
      Entry |= uint32_t(Table.Bytes[Offset + Byte]) << 8 * Byte;
  return Entry;
}

std::optional<TracedWord> Trace::lookup(const Operation &Load, TracedWord A,
                                        TracedWord B, const Image &File) {
  if (Load.Code != Opcode::Load || Asked.Leakage != Model::Value ||
      Asked.Entry.Options.Tables == TableMethod::Bitslice)
    return std::nullopt;
  const auto [First, Last] = rangeOfSum(*this, Load, A, B, MaxNestedSums);
  const uint64_t Size = Last - First + Load.Bytes;
  if (Last > UINT32_MAX || Size > MaxTableBytes)
    return std::nullopt;
  const Section *Home = File.sectionAt(First);
  if (!Home || Home->Writable || File.bytesAt(First).size() < Size)
    return std::nullopt;

  const ConstantTable Table = {uint32_t(First),
                               File.bytesAt(First).take_front(Size)};
  const auto [Known, IsNew] = BitsOfTables.try_emplace(Make_64(First, Size));
  if (IsNew)
    for (const auto &[Offset, Byte] : enumerate(Table.Bytes))
      Known->second |= File.isUnresolved(First + Offset) ? ~0u : Byte;
  if (Known->second > UINT8_MAX)
    return std::nullopt;
  Operations[size()] = &Load;
  TablesRead[size()] = Table;
  // A result that is always zero still has an address to be judged.
  const uint32_t Bits = (Known->second | 1) * 0x01010101u;
  return add(NodeOp::Lookup, A, B, resultOf(Load, Table, value(A), value(B)),
             resultOf(Load, Table, twin(A), twin(B)),
             Bits & maskTrailingOnes<uint32_t>(8 * Load.Bytes));
}

} // namespace maskpass::verify

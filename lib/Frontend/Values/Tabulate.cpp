//===- Tabulate.cpp - Round constants and indices from a table ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file What a loop computes from its counters alone takes cycles and, worse,
/// registers. Each pass gets a row of a table instead, and one pointer walks
/// it.
///
///   s ^= (15 - i) << 4 | i   -->   s ^= *row++, from {0xf0, 0xe1, 0xd2, ...}

#include "Values/Series.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace maskpass {
namespace {

class Tabulator {
public:
  Tabulator(Builder &B, Series &Counted)
      : B(B), F(B.function()), Counted(Counted) {}

  void run() {
    MapVector<ValueId, SetVector<ValueId>> Results;
    for (const Block &Each : F.Blocks)
      for (ValueId V : Each.Insts)
        if (!Counted.of(V))
          for (ValueId Arg : F[V].Args)
            if (const Sequence *S = Counted.of(Arg);
                S && coneOf({Arg}).size() >= Longest)
              Results[S->Loop].insert(Arg);
    for (const auto &[Loop, Columns] : Results)
      if (pays(Columns.getArrayRef()))
        replace(Columns.getArrayRef());
  }

private:
  /// Shorter computations are as quick as a load.
  static constexpr size_t Longest = 3;

  /// The operations behind Roots, and in Counter one that they start from.
  SetVector<ValueId> coneOf(ArrayRef<ValueId> Roots) {
    SetVector<ValueId> Cone(Roots.begin(), Roots.end());
    for (size_t Next = 0; Next < Cone.size(); ++Next)
      for (ValueId Arg : F[Cone[Next]].Args)
        if (F[Arg].Code == Op::Param)
          Counter = Arg;
        else if (!F[Arg].isLeaf())
          Cone.insert(Arg);
    return Cone;
  }

  bool pays(ArrayRef<ValueId> Columns) {
    const size_t MostBytes = B.program().Machine.ForSize ? 0 : 8192;
    Counter = NoValue;
    return coneOf(Columns).size() > 3 * Columns.size() / 2 + 2 &&
           Counter != NoValue &&
           4 * Columns.size() * Counted.of(Columns[0])->Values.size() <=
               MostBytes;
  }

  void replace(ArrayRef<ValueId> Columns) {
    Table Rows;
    for (size_t Pass = 0; Pass < Counted.of(Columns[0])->Values.size(); ++Pass)
      for (ValueId Column : Columns)
        Rows.Entries.push_back(Counted.of(Column)->Values[Pass]);
    const uint32_t Largest =
        *std::max_element(Rows.Entries.begin(), Rows.Entries.end());
    const uint8_t Bytes = Rows.EntryBytes = Largest >> 16  ? 4
                                            : Largest >> 8 ? 2
                                                           : 1;
    B.program().Tables.push_back(std::move(Rows));
    const ValueId Start = B.leaf(Op::TableAddr, B.program().Tables.size() - 1);

    const BlockId Header = find_if(F.Blocks,
                                   [&](const Block &Each) {
                                     return is_contained(Each.Params, Counter);
                                   }) -
                           F.Blocks.begin();
    const ValueId Row =
        B.addParam(Header, SharingDomain::Public, 0, F[Start].Wide);
    for (B.Current = 0; B.Current < F.Blocks.size(); ++B.Current)
      for (Edge &E : F.Blocks[B.Current].Edges)
        if (E.To == Header)
          E.Args.push_back(B.Current < Header
                               ? Start
                               : advance(Row, Bytes * Columns.size()));
    for (auto [Index, Column] : enumerate(Columns)) {
      Inst &I = F[Column];
      I.Code = Op::Load;
      I.Args = {Row};
      I.Imm = Bytes * Index;
      I.Mem = Access();
      I.Mem.Bytes = I.Mem.Align = Bytes;
      I.Mem.Constant = true;
    }
  }

  ValueId advance(ValueId Row, uint32_t Bytes) {
    Inst Next;
    Next.Code = Op::Add;
    Next.Wide = F[Row].Wide;
    Next.Args = {Row, B.constant(Bytes)};
    return B.append(std::move(Next));
  }

  Builder &B;
  Function &F;
  Series &Counted;
  ValueId Counter = NoValue;
};

} // namespace

void tabulate(Builder &B, Series &Counted) { Tabulator(B, Counted).run(); }

} // namespace maskpass

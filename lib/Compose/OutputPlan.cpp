//===- OutputPlan.cpp - Refreshes what an entry writes --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OutputPlan.h"
#include "Costs.h"
#include "Insertion.h"

#include "maskpass/Program/Builder.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::composition;

using Stretch = OutputPlan::Stretch;

void BufferAccess::note(unsigned Function, const Access &Store,
                        std::optional<uint32_t> Offset) {
  if (FromHelper || Function == 0)
    Mem.Region = Store.Region;
  FromHelper &= Function != 0;
  Mem.Volatile |= Store.Volatile;
  WordAligned |= Store.Align >= 4 && Offset && *Offset % 4 == 0;
}

std::vector<Stretch>
BufferAccess::cover(const Program &P, unsigned Parameter,
                    const std::set<uint32_t> &Needed,
                    const std::set<uint32_t> &Allowed) const {
  std::vector<Stretch> Result;
  uint32_t Done = 0;
  for (uint32_t Offset : Needed) {
    if (Offset < Done)
      continue;
    uint32_t Word = Offset & ~3u;
    bool Whole = (WordAligned || P.Machine.UnalignedAccess) &&
                 all_of(ArrayRef<uint32_t>{0, 1, 2, 3},
                        [&](uint32_t I) { return Allowed.count(Word + I); });
    Access Piece = Mem;
    Piece.Output = true;
    Piece.Bytes = Whole ? 4 : 1;
    Piece.Align = Whole && WordAligned ? 4 : 1;
    Offset = Whole ? Word : Offset;
    if (Result.empty() || Offset != Done ||
        Result.back().Mem.Bytes != Piece.Bytes)
      Result.push_back({Parameter, Offset, 0, Piece, FromHelper});
    ++Result.back().Pieces;
    Done = Offset + Piece.Bytes;
  }
  return Result;
}

std::set<uint32_t> composition::sureBytes(const Parameter &Param) {
  std::set<uint32_t> Result;
  const uint32_t End = std::min(Param.SureBytes, MaxPassBytes);
  for (uint32_t Offset = 0; Offset < End; ++Offset)
    if (none_of(Param.PublicFields, [&](ByteRange Field) {
          return Field.Begin <= Offset && Offset < Field.End;
        }))
      Result.insert(Offset);
  return Result;
}

uint64_t composition::cyclesOf(const Program &P, ArrayRef<Stretch> Pass) {
  uint64_t Pieces = 0;
  for (const Stretch &S : Pass)
    Pieces += S.Pieces;
  return Pieces * (refreshCycles(P) + costsOf(P).roundTripCycles());
}

namespace {

/// Appends code to a returning block, which moves on to any new block.
class PassWriter {
public:
  PassWriter(Program &P, BlockId Return) : P(P), F(P.Functions[0]), B(P, F) {
    B.Current = Return;
  }

  void write(const Stretch &S) {
    const Parameter &Param = P.Interface.Parameters[S.Parameter];
    bool Global = Param.What == Parameter::SecretGlobal;
    ValueId Base = Global ? B.leaf(Op::SymbolAddr, Param.Position)
                          : F.Blocks[0].Params[Param.Position];
    ValueId Stride = Global ? B.constant(alignTo(Param.Bytes, 4))
                            : F.Blocks[0].Params[Param.Position + 1];
    // A block of its own stays behind the entry's stores, whatever its region.
    if (S.FromHelper || S.Pieces > (P.Machine.ForSize ? 1 : MaxUnrolled))
      return writeLoop(S, Base, Stride);
    for (uint32_t I = 0; I < S.Pieces; ++I)
      refresh(Base, Stride, S.Offset + I * S.Mem.Bytes, S.Mem);
  }

private:
  static constexpr uint32_t MaxUnrolled = 4;

  void refresh(ValueId Address, ValueId Stride, uint32_t Offset, Access Mem) {
    Access Read = Mem;
    Read.Output = false;
    ValueId Old = B.load(Address, Stride, Offset, Read);
    B.store(B.refresh(Old), Address, Stride, Offset, Mem);
  }

  void writeLoop(const Stretch &S, ValueId Base, ValueId Stride) {
    BlockId Before = B.Current;
    double Weight = F.Blocks[Before].Weight;
    BlockId Loop = B.addBlock(1, Weight * S.Pieces),
            Exit = B.addBlock(0, Weight);
    F.Blocks[Exit].Ends = Block::Return;
    F.Blocks[Exit].Value = std::exchange(F.Blocks[Before].Value, NoValue);
    F.Blocks[Before].Ends = Block::Jump;
    F.Blocks[Before].Edges = {{Loop, {Base, B.constant(S.Pieces)}}};

    B.Current = Loop;
    ValueId Address = B.addParam(Loop, SharingDomain::Public, 0, F[Base].Wide);
    ValueId Left = B.addParam(Loop, SharingDomain::Public);
    refresh(Address, Stride, S.Offset, S.Mem);
    Address = B.withConstant(Op::Add, Address, S.Mem.Bytes);
    Left = B.withConstant(Op::Sub, Left, 1);
    F.Blocks[Loop].Ends = Block::Branch;
    F.Blocks[Loop].Value = Left;
    F.Blocks[Loop].Edges = {{Loop, {Address, Left}}, {Exit, {}}};
    B.Current = Exit;
  }

  Program &P;
  Function &F;
  Builder B;
};

} // namespace

void composition::apply(const OutputPlan &Plan, Program &P) {
  for (auto [Index, F] : enumerate(P.Functions)) {
    Insertion New(F);
    for (auto [Function, Store] : Plan.Stores)
      if (Function == Index)
        New.refreshArgument(Store, 0);
    New.finish();
  }
  for (const auto &[Return, Pass] : Plan.Passes) {
    PassWriter Writer(P, Return);
    for (const Stretch &S : Pass)
      Writer.write(S);
  }
  if (!Plan.Passes.empty())
    removeDeadCode(P.Functions[0]); // Restores the order of the blocks.
}

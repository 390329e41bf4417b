//===- Sliced.cpp - Share slicing -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Journault and Standaert, CHES 2017. From 4 shares the parallel product
/// is only NI, so a full refresh follows it, and the pair stands in for ISW.
/// Memory keeps the usual layout: loads and stores convert. On 4 shares:
///
///   in memory       word i holds share i of bits 0..31
///   in registers    each of 4 words holds shares 0..3 of 8 bits, a share in
///                   each byte, so that a rotation by 8 moves on by one share

#include "maskpass/Gadgets/Sliced.h"
#include "Expansion.h"
#include "Sliced.h"
#include "SlicedWords.h"

#include "maskpass/Schemes/GadgetUses.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {
namespace {

/// From here on, gadgets and the change of layout are functions.
constexpr unsigned FewestSharesForCalls = 8;
/// About what fits the flash of a large chip.
constexpr size_t MaxInsts = 100'000;

/// The functions that follow the program's own, in this order.
enum Routine : uint8_t { Product, Refresh, Transpose };

Function writeRoutine(Program &P, Routine Which, Access Scratch) {
  const char *const Names[] = {".product", ".refresh", ".transpose"};
  Function F;
  F.Name = P.Functions[0].Name + Names[Which];
  Writer W(P, F);
  SlicedWords M(W);
  W.addBlock();
  W.block().Ends = Block::Return;
  if (Which == Transpose) {
    const ValueId Array = W.addressParam(0);
    Words All;
    for (unsigned I = 0; I < P.shares(); ++I)
      All.push_back(W.loadWord(Array, 4 * I, Scratch, Exposure::opaque()));
    for (auto [I, Word] : enumerate(M.transpose(All)))
      W.storeWord(Word, Array, 4 * I, Scratch, Exposure::opaque());
    return F;
  }
  const ValueId A = W.param(0, Exposure::opaque());
  const ValueId Result =
      Which == Refresh
          ? slicedRefresh(M, A, P.shares())
          : slicedProduct(M, A, W.param(0, Exposure::opaque()), P.shares());
  W.block().Value = Result;
  return F;
}

class Slicer : public Expansion {
public:
  using Expansion::Expansion;
  Exposure exposureOf(ValueId, unsigned) const override {
    return Exposure::opaque();
  }

private:
  void expandBody(BlockId B) override;
  Words compute(ValueId V);
  Words wordsOf(ValueId V);
  Words each(function_ref<ValueId(unsigned)> Word) const;
  Words select(ValueId Test, const Words &IfOne, const Words &IfZero);
  Words shift(const Inst &I);
  Words transposed(const Words &All);
  ValueId call(Routine Which, ArrayRef<ValueId> Args);
  ValueId refreshed(ValueId Word);
  ValueId product(ValueId A, ValueId B, bool Pini);
  void store(const Inst &I);
  ValueId unmask(const Words &Secret);

  SlicedWords M{W};
  ValueId Scratch = NoValue;
};

Words Slicer::each(function_ref<ValueId(unsigned)> Word) const {
  Words All;
  for (unsigned I = 0; I < Shares; ++I)
    All.push_back(Word(I));
  return All;
}

Words Slicer::wordsOf(ValueId V) {
  if (Old[V].isSecret())
    return Unrolled.at(V);
  return each([&](unsigned I) { return M.inShareZero(mapped(V), I); });
}

ValueId Slicer::call(Routine Which, ArrayRef<ValueId> Args) {
  return W.word(Op::Call, Args,
                Which == Transpose ? Exposure() : Exposure::opaque(),
                W.program().Functions.size() + Which);
}

Words Slicer::transposed(const Words &All) {
  if (Shares < FewestSharesForCalls)
    return M.transpose(All);
  if (Scratch == NoValue) {
    New.Slots.push_back({4 * Shares, 4});
    Scratch = W.leaf(Op::SlotAddr, New.Slots.size() - 1);
  }
  for (auto [I, Word] : enumerate(All))
    W.storeWord(Word, Scratch, 4 * I, accessTo(0), Exposure::opaque());
  call(Transpose, {Scratch});
  return each([&](unsigned I) {
    return W.loadWord(Scratch, 4 * I, accessTo(0), Exposure::opaque());
  });
}

/// Gadgets stay pure until the unused lanes are gone: see callGadgets().
ValueId Slicer::refreshed(ValueId Word) {
  return Shares < FewestSharesForCalls
             ? slicedRefresh(M, Word, Shares)
             : W.word(Op::Refresh, {Word}, Exposure::opaque());
}

ValueId Slicer::product(ValueId A, ValueId B, bool Pini) {
  if (Pini)
    B = refreshed(B);
  const ValueId C = Shares < FewestSharesForCalls
                        ? slicedProduct(M, A, B, Shares)
                        : W.word(Op::And, {A, B}, Exposure::opaque());
  if (Shares >= FewestSharesForCalls)
    New[C].By = GadgetKind::Sliced;
  return slicedProductIsSni(Shares) ? C : refreshed(C);
}

Words Slicer::select(ValueId Test, const Words &IfOne, const Words &IfZero) {
  return each([&](unsigned I) {
    return W.word(Op::Select, {Test, IfOne[I], IfZero[I]}, Exposure::opaque());
  });
}

Words Slicer::shift(const Inst &I) {
  Words All = wordsOf(I.Args[0]);
  if (const std::optional<uint32_t> Amount = Old.constant(I.Args[1]))
    return M.move(All, moveOf(I.Code, *Amount));
  for (unsigned Bit = 0; Bit < 5; ++Bit) {
    const ValueId Rest = W.word(Op::LShr, {mapped(I.Args[1]), W.constant(Bit)});
    const ValueId Test = W.word(Op::And, {Rest, W.constant(1)});
    All = select(Test, M.move(All, moveOf(I.Code, 1u << Bit)), All);
  }
  return All;
}

Words Slicer::compute(ValueId V) {
  const Inst &I = Old[V];
  if (I.Code == Op::Load)
    return transposed(each([&](unsigned Index) {
      const auto [Address, Offset] = placeOfShare(I.Args[0], I.Args[1], Index);
      return W.loadWord(Address, Offset + I.Imm, I.Mem, Exposure::share(Index));
    }));
  if (isShiftOrRotation(I.Code))
    return shift(I);
  if (I.Code == Op::And && !Old.isProduct(V)) {
    const bool SecretFirst = Old[I.Args[0]].isSecret();
    const Words A = wordsOf(I.Args[!SecretFirst]);
    return each([&](unsigned Q) {
      return M.bitAnd(A[Q], M.inEveryShare(mapped(I.Args[SecretFirst]), Q));
    });
  }
  Words A = wordsOf(I.Args[I.Code == Op::Select]);
  const Words B = I.Args.size() > 1 ? wordsOf(I.Args.back()) : Words();
  switch (I.Code) {
  case Op::Xor:
    return each([&](unsigned Q) { return M.bitXor(A[Q], B[Q]); });
  case Op::And:
    return each([&](unsigned Q) {
      return product(A[Q], B[Q], gadgetFor(Old, V) == GadgetKind::Pini);
    });
  case Op::Not:
    return each([&](unsigned Q) {
      return M.bitXor(A[Q], M.inShareZero(W.constant(~0u), Q));
    });
  case Op::ByteSwap:
    return M.move(A, moveOf(I.Code, 0));
  case Op::Select:
    return select(mapped(I.Args[0]), A, B);
  case Op::Refresh:
    return each([&](unsigned Q) { return refreshed(A[Q]); });
  default:
    assert(I.Code == Op::Share && "not a legal operation");
    return A;
  }
}

void Slicer::store(const Inst &I) {
  const ValueId Value = I.Args[0];
  Words All(Shares, W.constant(0));
  if (Old[Value].isSecret())
    All = transposed(wordsOf(Value));
  else
    All[0] = mapped(Value);
  for (auto [Index, Share] : enumerate(All)) {
    const auto [Address, Offset] = placeOfShare(I.Args[1], I.Args[2], Index);
    W.storeWord(Share, Address, Offset + I.Imm, I.Mem, Exposure::share(Index));
  }
}

ValueId Slicer::unmask(const Words &Secret) {
  ValueId Sum = W.constant(0);
  for (ValueId Share :
       transposed(each([&](unsigned Q) { return refreshed(Secret[Q]); })))
    Sum = M.bitXor(Sum, Share);
  New[Sum].Shows = {};
  return Sum;
}

void Slicer::expandBody(BlockId B) {
  for (ValueId V : Old.Blocks[B].Insts) {
    const Inst &I = Old[V];
    W.Loc = I.Loc;
    if (I.isSecret()) {
      Words All = compute(V);
      Unrolled[V] = std::move(All);
    } else if (I.Code == Op::Declassify) {
      Public[V] = unmask(wordsOf(I.Args[0]));
    } else if (isSharewise(Old, V)) {
      store(I);
    } else {
      copyPublic(V);
    }
  }
}

void callGadgets(Function &F, uint32_t FirstRoutine) {
  for (Inst &I : F.Values) {
    if (I.Code != Op::Refresh && I.By != GadgetKind::Sliced)
      continue;
    I.Imm = FirstRoutine + (I.Code == Op::And ? Product : Refresh);
    I.Code = Op::Call;
    I.By = GadgetKind::Isw;
  }
}

size_t sizeOf(const Program &P) {
  size_t Insts = 0;
  for (const Function &F : P.Functions)
    for (const Block &B : F.Blocks)
      Insts += B.Insts.size();
  return Insts;
}

} // namespace

Error slice(Program &P) {
  auto TooLarge = [] {
    return make_error<MaskError>(
        0, "with MASK_SCHEME_SLICED this entry takes over " + Twine(MaxInsts) +
               " operations; keep its loops rolled, or use MASK_SCHEME_ISW");
  };
  if (sizeOf(P) * P.shares() > 10 * MaxInsts)
    return TooLarge();
  const uint32_t Region = unusedRegion(P);
  for (Function &F : P.Functions) {
    FunctionPlan NoArrays;
    NoArrays.ArrayOf.assign(F.Values.size(), NoArray);
    F = Slicer(P, F, NoArrays, Region).run();
    callGadgets(F, P.Functions.size());
  }
  if (sizeOf(P) > MaxInsts)
    return TooLarge();
  if (P.shares() >= FewestSharesForCalls)
    for (Routine Which : {Product, Refresh, Transpose})
      P.Functions.push_back(writeRoutine(P, Which, wordAccess(Region)));
  P.Remarks.push_back(
      {0, std::string("share slicing resists probes on single bits only: one "
                      "word holds every share of a bit") +
              (P.shares() > 8 ? ", and its product has no proof at this order"
                              : "")});
  return Error::success();
}

} // namespace maskpass

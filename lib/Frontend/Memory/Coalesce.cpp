//===- Coalesce.cpp - Fewer and wider loads and stores --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Within a block, four byte accesses to one word become one, a load
/// takes the value that was just stored or loaded, and a store that is
/// overwritten goes. On shares each of these is a saving for every share.
///
///   a = load8 p  ...  d = load8 p + 3   -->   w = load32 p
///                                             a = w & 255 ... d = w >> 24

#include "Coalesce.h"
#include "maskpass/Program/Builder.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <map>

using namespace llvm;

namespace maskpass {
namespace {

/// What an access's constant offset is relative to.
using Anchor = std::tuple<ValueId, ValueId, bool>;

Anchor anchorOf(const Function &F, const Inst &I) {
  const unsigned At = I.Code == Op::Store;
  // A store of a public value leaves bytes that are read without a stride.
  const bool PublicBytes = At && !I.Mem.Output && !F[I.Args[0]].isSecret();
  return {I.Args[At], I.Args.size() > At + 1 ? I.Args[At + 1] : NoValue,
          PublicBytes};
}

bool mayOverlap(const Function &F, const Inst &A, const Inst &C) {
  if (A.Mem.Region != C.Mem.Region)
    return false;
  if (std::get<0>(anchorOf(F, A)) != std::get<0>(anchorOf(F, C)))
    return true;
  return C.Imm - A.Imm < A.Mem.Bytes || A.Imm - C.Imm < C.Mem.Bytes;
}

class Coalescer : public Rewriter {
public:
  /// Loads move up and stores move down, so one run widens only one kind.
  Coalescer(Program &P, Function &F, Op Widened)
      : Rewriter(P, F), Widened(Widened) {}

private:
  /// How many accesses back a partner is looked for. A secret that was stored
  /// longer ago is better loaded again than kept.
  static constexpr size_t MergeWindow = 160, ForwardWindow = 12;

  /// Visits the accesses before At, latest first, until one gets in its way.
  /// Visit returns whether to go on.
  void lookBack(size_t At, size_t Window, function_ref<bool(size_t)> Visit) {
    const Inst &I = Old[Order[At]];
    for (size_t Before : reverse(seq(At - std::min(At, Window), At))) {
      const Inst &Other = Old[Order[Before]];
      if (!isPlainAccess(Other) || !Visit(Before) ||
          ((I.Code == Op::Store || Other.Code == Op::Store) &&
           mayOverlap(Old, I, Other)))
        return;
    }
  }

  static bool isPlainAccess(const Inst &I) {
    return (I.Code == Op::Load || I.Code == Op::Store) && !I.Mem.Volatile;
  }

  bool isSamePlace(const Inst &A, const Inst &C) const {
    const Anchor X = anchorOf(Old, A), Y = anchorOf(Old, C);
    return std::get<0>(X) == std::get<0>(Y) &&
           std::get<1>(X) == std::get<1>(Y) && A.Imm == C.Imm &&
           A.Mem.Bytes == C.Mem.Bytes;
  }

  void findRepeats(size_t At) {
    const Inst &I = Old[Order[At]];
    lookBack(At, I.isSecret() ? ForwardWindow : MergeWindow,
             [&](size_t Before) {
               const Inst &Other = Old[Order[Before]];
               if (!isSamePlace(I, Other))
                 return true;
               if (I.Code == Op::Load)
                 Repeats[Order[At]] = Order[Before];
               else if (Other.Code == Op::Store)
                 Dropped.insert(Order[Before]);
               return false;
             });
  }

  /// Whether the store at From can wait until To.
  bool canSink(size_t From, size_t To) const {
    return all_of(seq(std::min(From + 1, To), To), [&](size_t At) {
      return !mayOverlap(Old, Old[Order[From]], Old[Order[At]]);
    });
  }

  /// Whether the load at From can be made at To already.
  bool canHoist(size_t From, size_t To) const {
    return none_of(seq(To, From), [&](size_t At) {
      return Old[Order[At]].Code == Op::Store &&
             mayOverlap(Old, Old[Order[From]], Old[Order[At]]);
    });
  }

  /// Looks for the accesses that fill a word together with the one at At.
  void findWord(size_t At) {
    const Inst &I = Old[Order[At]];
    std::map<uint32_t, size_t> Parts = {{I.Imm, At}};
    const size_t Count = 4 / I.Mem.Bytes;
    for (size_t Before : reverse(seq(At - std::min(At, MergeWindow), At))) {
      if (Parts.size() == Count)
        break;
      const ValueId V = Order[Before];
      const Inst &Other = Old[V];
      if (!isPlainAccess(Other))
        return;
      if (Other.Code == I.Code && Other.Mem.Bytes == I.Mem.Bytes &&
          Other.Imm / 4 == I.Imm / 4 && Other.Imm % I.Mem.Bytes == 0 &&
          Other.Mem.Region == I.Mem.Region &&
          Other.Mem.Output == I.Mem.Output &&
          anchorOf(Old, Other) == anchorOf(Old, I) && isFree(V))
        Parts.emplace(Other.Imm, Before);
    }
    if (Parts.size() < Count || I.Imm % I.Mem.Bytes ||
        (Old[Order[Parts.begin()->second]].Mem.Align < 4 &&
         !B.program().Machine.UnalignedAccess))
      return;
    size_t First = At;
    for (auto [Offset, Part] : Parts)
      First = std::min(First, Part);
    if (!all_of(Parts, [&](auto Part) {
          return I.Code == Op::Load ? canHoist(Part.second, First)
                                    : canSink(Part.second, At);
        }))
      return;
    SmallVector<ValueId, 4> &Word =
        Words[Order[I.Code == Op::Load ? First : At]];
    for (auto [Offset, Part] : Parts) {
      Word.push_back(Order[Part]);
      Dropped.insert(Order[Part]);
    }
  }

  bool isFree(ValueId V) const {
    return !Dropped.contains(V) && !Repeats.count(V);
  }

  void emitWord(ArrayRef<ValueId> Parts) {
    const Inst &Low = Old[Parts[0]];
    const auto [Base, Stride, PublicBytes] = anchorOf(Old, Low);
    const ValueId NewStride = Stride == NoValue ? NoValue : mapped(Stride);
    const unsigned Bits = 8 * Low.Mem.Bytes;
    const uint32_t Mask = maskTrailingOnes<uint32_t>(Bits);
    Access Mem = Low.Mem;
    Mem.Bytes = 4;
    ValueId Word = Low.Code == Op::Load
                       ? B.load(mapped(Base), NewStride, Low.Imm, Mem)
                       : B.constant(0);
    for (auto [Index, Part] : enumerate(Parts))
      if (Low.Code == Op::Load)
        define(Part, B.mask(B.lshr(Word, Bits * Index), Mask));
      else
        Word = B.bitXor(
            Word, B.shl(B.mask(mapped(Old[Part].Args[0]), Mask), Bits * Index));
    if (Low.Code == Op::Store)
      B.store(Word, mapped(Base), NewStride, Low.Imm, Mem);
  }

  void rewriteBlock(const Block &From) override {
    Order.clear();
    copy_if(From.Insts, std::back_inserter(Order), [&](ValueId V) {
      return Old[V].Code == Op::Load || Old[V].hasEffect();
    });
    for (size_t At = 0; At < Order.size(); ++At)
      if (isPlainAccess(Old[Order[At]]))
        findRepeats(At);
    for (size_t At = 0; At < Order.size(); ++At)
      if (const Inst &I = Old[Order[At]]; I.Code == Widened &&
                                          isPlainAccess(I) && I.Mem.Bytes < 4 &&
                                          isFree(Order[At]))
        findWord(At);

    for (ValueId V : From.Insts) {
      B.Loc = Old[V].Loc;
      if (const auto Word = Words.find(V); Word != Words.end()) {
        emitWord(Word->second);
      } else if (const auto Same = Repeats.find(V); Same != Repeats.end()) {
        const Inst &Source = Old[Same->second];
        define(V, B.mask(mapped(Source.Code == Op::Load ? Same->second
                                                        : Source.Args[0]),
                         maskTrailingOnes<uint32_t>(8 * Source.Mem.Bytes)));
      } else if (!Dropped.contains(V)) {
        define(V, copy(V));
      }
    }
  }

  Op Widened;
  /// The block's accesses and calls.
  std::vector<ValueId> Order;
  DenseMap<ValueId, ValueId> Repeats;
  DenseSet<ValueId> Dropped;
  /// The parts of a word, low first, under the access where it is emitted.
  DenseMap<ValueId, SmallVector<ValueId, 4>> Words;
};

} // namespace

void coalesceAccesses(Program &P, Function &F) {
  Coalescer(P, F, Op::Load).run();
  Coalescer(P, F, Op::Store).run();
}

} // namespace maskpass

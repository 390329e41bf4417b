//===- Remedies.cpp - What would break an attack --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file An attack rests on equations between operand bits. Each is traced back
/// through the linear gates, newest wire first. Where uses of a wire cancel,
/// the equation needs them to go on reading the same thing. Where they do not,
/// it needs them to read the original, and the trace goes on. With
///
///   y = x >>> 1;   p = x & y      and the equation  y{0} = x{1},
///
/// the uses of x in y and in p cancel. So the attack survives unless p is
/// isolated, p reads a copy of y, or just one of those uses reads a copy of x.

#include "Remedies.h"
#include "Vector.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::probing;

namespace {

/// Bits of one wire, by the site that reads them.
using Readers = std::map<uint32_t, uint64_t>;

/// A sum of bits of wires, which is rewritten in terms of older ones.
class Trace {
public:
  Trace(const Circuit &C, const Choices &Tied, ArrayRef<OperandBits> Terms)
      : C(C), Tied(Tied) {
    for (OperandBits Term : Terms)
      add(Term.Product, Term.Side, Term.Bits);
  }

  bool done() const { return Pending.empty(); }

  std::pair<WireId, Readers> takeNewest() {
    auto Node = Pending.extract(std::prev(Pending.end()));
    return {Node.key(), std::move(Node.mapped())};
  }

  /// Replaces bits of W by bits of its operands. False if they are not known.
  bool expand(WireId W, uint64_t Bits) {
    const Gate &G = C[W];
    if (G.What == Gate::Xor)
      add(W, 1, Bits);
    if (G.What == Gate::Xor || G.What == Gate::Copy)
      add(W, 0, Bits);
    if (G.What == Gate::Move) {
      uint64_t Moved = 0;
      forEachBit(Bits, [&](unsigned Bit) {
        if (int From = C.bitMap(G)[Bit]; From != NoBit)
          Moved ^= 1ull << From;
      });
      add(W, 0, Moved);
    }
    return !Bits || G.What == Gate::Public || G.What == Gate::Xor ||
           G.What == Gate::Copy || G.What == Gate::Move;
  }

private:
  void add(WireId User, unsigned Side, uint64_t Bits) {
    if (!Bits)
      return;
    Readers &Of = Pending[C[User].operand(Side)];
    uint32_t Site = Tied.SiteOfUse[useOf(User, Side)];
    Of[Site] ^= Bits;
    if (!Of[Site])
      Of.erase(Site);
  }

  const Circuit &C;
  const Choices &Tied;
  std::map<WireId, Readers> Pending;
};

class RemedyFinder {
public:
  RemedyFinder(const Circuit &C, const Choices &Tied, const Placement &Current,
               Remedies &Result)
      : C(C), Tied(Tied), Current(Current), Result(Result) {}

  void keepZero(ArrayRef<OperandBits> Equation) {
    for (Trace Sum(C, Tied, Equation); !Sum.done();) {
      auto [W, All] = Sum.takeNewest();
      Readers Groups[2];
      for (auto [Site, Bits] : All)
        Groups[readsCopy(Site)].emplace(Site, Bits);
      // Nothing else can cancel the copy's fresh masks.
      Result.Complete &= !cancel(Groups[1]);
      uint64_t Rest = cancel(Groups[0]);
      for (uint32_t Site : make_first_range(Groups[0]))
        change(Site);
      Result.Complete &= Sum.expand(W, Rest);
    }
  }

  /// A refresh cannot make a sum zero. But a sum such as x + refresh(x) becomes
  /// zero when the refresh goes, and then it leaks no more.
  void keepNonZero(OperandBits Leak) {
    if (isNonZeroUnrefreshed(Leak))
      return;
    for (Trace Sum(C, Tied, Leak); !Sum.done();) {
      auto [W, All] = Sum.takeNewest();
      uint64_t Totals[2] = {};
      for (auto [Site, Bits] : All) {
        Totals[readsCopy(Site)] ^= Bits;
        change(Site);
      }
      if (Totals[1] || (Totals[0] && C[W].isFresh()))
        return;
      Result.Complete &= Sum.expand(W, Totals[0]);
    }
  }

private:
  bool readsCopy(uint32_t Site) const {
    return Site != Choices::None && Current.ReadsCopy[Site];
  }

  void change(uint32_t Site) {
    if (Site != Choices::None)
      (readsCopy(Site) ? Result.ReadOriginal : Result.ReadCopy).push_back(Site);
  }

  /// A < B, so only B can be None.
  void separate(uint32_t A, uint32_t B) {
    if (B == Choices::None)
      change(A);
    else
      Result.Separate.emplace_back(A, B);
  }

  /// Removes readers that cancel, in pairs where possible. Gives what is left.
  uint64_t cancel(Readers &Group) {
    std::map<uint64_t, uint32_t> Unpaired;
    uint64_t Total = 0;
    for (auto [Site, Bits] : std::exchange(Group, {})) {
      Total ^= Bits;
      if (auto [It, New] = Unpaired.emplace(Bits, Site); !New) {
        separate(It->second, Site);
        Unpaired.erase(It);
      }
    }
    for (auto [Bits, Site] : Unpaired)
      Group.emplace(Site, Bits);
    if (Total || Group.empty())
      return Total;
    for (uint32_t Site : drop_begin(make_first_range(Group)))
      separate(Group.begin()->first, Site);
    Group.clear();
    return 0;
  }

  bool isNonZeroUnrefreshed(OperandBits Leak) const {
    for (Trace Sum(C, Tied, Leak); !Sum.done();) {
      auto [W, All] = Sum.takeNewest();
      uint64_t Total = 0;
      for (auto [Site, Bits] : All)
        Total ^= Bits;
      if (!Sum.expand(W, Total))
        return C[W].isFresh();
    }
    return false;
  }

  const Circuit &C;
  const Choices &Tied;
  const Placement &Current;
  Remedies &Result;
};

template <typename T> void sortUnique(std::vector<T> &List) {
  llvm::sort(List);
  List.erase(std::unique(List.begin(), List.end()), List.end());
}

} // namespace

Remedies probing::remediesFor(const Attack &Found, const Circuit &C,
                              const Choices &Tied, const Placement &Current) {
  Remedies Result;
  Result.Complete = Found.Certain;
  for (WireId Product : Found.Products)
    Result.Isolate.push_back(Tied.ProductOfGate[Product]);
  if (Found.Certain) {
    RemedyFinder Finder(C, Tied, Current, Result);
    for (const std::vector<OperandBits> &Equation : Found.Equations)
      Finder.keepZero(Equation);
    Finder.keepNonZero(Found.Leak);
  }
  sortUnique(Result.Isolate);
  sortUnique(Result.ReadCopy);
  sortUnique(Result.ReadOriginal);
  sortUnique(Result.Separate);
  return Result;
}

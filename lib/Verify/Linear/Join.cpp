//===- Join.cpp - What holds of some words on two paths -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A sum of bits that has no mask on one path loses it on the other too.
/// The masks are then related in the same way on both, and can be given common
/// names. All else becomes a new variable, of the shares that either path has:
///
///          one path      the other      both
///   x0     s ^ m         t ^ m ^ r      u ^ p
///   x1     m             m ^ r          p
///   y0     d             t ^ n          e          n is spent
///   y1     c             n              f
///
/// A dead copy of x1 on one path would cost x its mask in this way, so only the
/// words that are still used take part. Ranks only fall and shares only grow,
/// so repeated joins come to an end.

#include "Context.h"
#include "Masks.h"

#include "maskpass/Support/GF2.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::verify::ranks {
namespace {

/// A word, in all the locations that hold it on both paths.
struct Slot {
  std::array<Sum, 2> OnPath;
  Fate Ahead = Fate::Dead;
  bool Followed = false;
  Meaning Joined;

  unsigned shares() const { return OnPath[0].shares() | OnPath[1].shares(); }
  bool isPlain() const { return OnPath[0].isPlain() && OnPath[1].isPlain(); }
};

/// What is left of a sum of bits on each path, and the same sum after the join.
struct Sums {
  std::array<Digest, 2> Before;
  Bit After;

  Sums &operator^=(const Sums &Other) {
    Before[0] ^= Other.Before[0];
    Before[1] ^= Other.Before[1];
    After ^= Other.After;
    return *this;
  }
};

template <class Tag>
using Echelon = gf2::Echelon<BitVector, gf2::Pivot::Highest, Tag>;

class Joiner {
public:
  Joiner(Context Kept, Context Arriving, Variables &New)
      : Paths{std::move(Kept), std::move(Arriving)}, New(New) {
    Result.Symmetric = Paths[0].Symmetric;
    Result.Forgets = Paths[0].Forgets;
  }

  Context run(MutableArrayRef<JoinedWord> Words, ArrayRef<Fate> Fates) {
    std::vector<std::pair<unsigned, int>> Places;
    for (const auto &[W, Ahead] : zip_equal(Words, Fates)) {
      Places.push_back(slotOf(W));
      Fate &Own = Slots[Places.back().first].Ahead;
      Own = std::max(Own, Ahead);
    }
    for (Slot &S : Slots)
      S.Followed = isWorthFollowing(S);
    spendWhatOneLacks(0);
    spendWhatOneLacks(1);
    for (Slot &S : Slots)
      S.Joined = S.Followed && !S.isPlain()
                     ? Result.remember(Sum::of(rename(S)))
                     : Context::summarize(S.shares(), S.isPlain());
    for (const auto &[W, Place] : zip_equal(Words, Places)) {
      W.Kept = Slots[Place.first].Joined;
      if (Result.find(W.Kept))
        W.Kept = W.Kept.rotated(Place.second);
    }
    return std::move(Result);
  }

private:
  /// Without share 0 a summary says enough for a word that is only met.
  bool isWorthFollowing(const Slot &S) const {
    return S.OnPath[0].isLinear() && S.OnPath[1].isLinear() &&
           (S.Ahead == Fate::Used ||
            (S.Ahead == Fate::Met &&
             (Result.Symmetric || (S.shares() & OfShare0) != 0)));
  }

  /// Its slot, and how far it is rotated from that.
  std::pair<unsigned, int> slotOf(const JoinedWord &W) {
    const int By = int(W.Kept.Detail % 32);
    const Meaning Kept = W.Kept.rotated(-By),
                  Arriving = W.Arriving.rotated(-By);
    const uint32_t KeptBits = rotl(W.KeptBits, By),
                   ArrivingBits = rotl(W.ArrivingBits, By);
    if (Paths[0].find(Kept) && Paths[1].find(Arriving)) {
      const auto [Known, IsNew] =
          Numbers.try_emplace({Kept.Detail, Arriving.Detail, KeptBits,
                               ArrivingBits, rotl(W.FlipsDiffer, By)},
                              Slots.size());
      if (!IsNew)
        return {Known->second, By};
    }
    Slots.push_back({{Paths[0].recall(Kept, KeptBits, New),
                      Paths[1].recall(Arriving, ArrivingBits, New)},
                     Fate::Dead,
                     false,
                     {}});
    return {Slots.size() - 1, By};
  }

  /// Spends on the other path the sums that have no mask on this one.
  void spendWhatOneLacks(unsigned Path) {
    Echelon<Bit> Rows;
    std::vector<Bit> Spent;
    SmallVector<Word *> Held, Dead;
    for (Slot &S : Slots) {
      S.OnPath[1 - Path].appendWords(S.Followed ? Held : Dead);
      if (!S.Followed || S.isPlain())
        continue;
      for (unsigned Index = 0; Index < 32; ++Index) {
        BitVector Own = S.OnPath[Path].Linear[Index].Masks;
        Bit Other = S.OnPath[1 - Path].Linear[Index];
        if (Rows.reduceLead(Own, Other) >= 0)
          Rows.append(std::move(Own), std::move(Other));
        else if (Other.Masks.any())
          Spent.push_back(std::move(Other));
      }
    }
    append_range(Held, Dead);
    spend(Spent, Held, New);
  }

  /// The new masks of a bit whose old ones are Old on the first path.
  Bit renameMasks(BitVector Old) {
    Bit Named;
    if (MaskNames.reduceLead(Old, Named) < 0)
      return Named;
    Bit Own = Names.mask(Result.Columns++);
    MaskNames.append(std::move(Old), Named ^= Own);
    return Own;
  }

  /// Words with share 0 are written in terms of each other, and so are those
  /// without. That keeps the sums which the code may form: x0 ^ (x0 << 1) stays
  /// free of secrets where its masks cancel.
  Word rename(const Slot &S) {
    Echelon<Sums> &Earlier = Relations[S.shares() & OfShare0];
    Bits Renamed;
    for (auto [Index, Out] : enumerate(Renamed)) {
      const Bit &First = S.OnPath[0].Linear[Index],
                &Second = S.OnPath[1].Linear[Index];
      BitVector Left = First.Masks;
      Sums Reduced = {{First.Short, Second.Short}, {}};
      const bool IsNew = Earlier.reduceLead(Left, Reduced) >= 0;
      if (IsNew) {
        Out = renameMasks(First.Masks);
        Out.Short ^= Names.other(First.Short.shares() | Second.Short.shares());
        Reduced.After ^= Out;
        Earlier.append(std::move(Left), std::move(Reduced));
      } else {
        Out = std::move(Reduced.After);
        Out.Short ^= Names.other(Reduced.Before[0].shares() |
                                 Reduced.Before[1].shares());
      }
    }
    return Word(std::move(Renamed));
  }

  std::array<Context, 2> Paths;
  Variables &New;
  std::vector<Slot> Slots;
  std::map<std::array<uint32_t, 5>, unsigned> Numbers;

  Context Result;
  /// The same in each join, since no older variable is left.
  Variables Names{0};
  Echelon<Bit> MaskNames;
  std::array<Echelon<Sums>, 2> Relations;
};

} // namespace

Context joinContexts(MutableArrayRef<JoinedWord> Words, ArrayRef<Fate> Fates,
                     Context Kept, Context Arriving, Variables &New) {
  return Joiner(std::move(Kept), std::move(Arriving), New).run(Words, Fates);
}

} // namespace maskpass::verify::ranks

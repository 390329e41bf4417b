//===- Linear.cpp - The pass shorten-linear -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A block's linear operations fall into trees, each of which dies with
/// its root. A tree is rebuilt from its normal form if that is cheaper: as it
/// is, seen through earlier trees (where terms may cancel), after a shuffle of
/// its sources, or from XORs that it shares with other trees.
///
///   $p = rotr $a, 8
///   $q = rotr $b, 8            $p = rotr $a, 8
///   $r = xor $p, $c     -->    $q = rotr $b, 8
///   $s = xor $q, $c            $y = xor $p, $q
///   $y = xor $r, $s

#include "maskpass/Legalize/Legalize.h"

#include "Bits.h"
#include "CostModel.h"
#include "LinearForm.h"
#include "Shuffles.h"

#include "maskpass/Tables/CommonXors.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "shorten-linear"

STATISTIC(NumRebuilt, "Linear trees rebuilt");
STATISTIC(NumLinearProducts, "Products that were linear");

using namespace llvm;

namespace maskpass {
namespace {

class LinearShortening : public Rewriter {
public:
  LinearShortening(Program &P, Function &F, const CostModel &Cost)
      : Rewriter(P, F), Cost(Cost), Known(P, F), Uses(countUses(F)),
        Demanded(demandedBits(F, Products::NeedAllBits)) {}

private:
  using Forms = DenseMap<ValueId, LinearForm>;
  struct Tree {
    /// Over the roots of other trees.
    LinearForm Form;
    /// Of the best code so far.
    double Cycles = 0;
    std::optional<LinearForm> Replacement;
  };
  /// A source that is no old value: a shuffle of one, or else a form.
  struct Extra {
    LinearForm Form;
    const Shuffle *Shuffled = nullptr;
  };

  void rewriteBlock(const Block &From) override;
  ValueId rewrite(ValueId V) override;

  bool isLinear(ValueId V) const;
  LinearForm opaque(ValueId V);
  LinearForm formOf(ValueId V, function_ref<LinearForm(ValueId)> OfOperand);
  DenseMap<ValueId, ValueId> findRoots(const Block &From);
  void findTrees(const Block &From);
  double estimate(const LinearForm &Form, uint32_t Bits);
  void offer(ValueId Root, const LinearForm &Form);
  void offerShuffles();
  void shareXors();
  ValueId addExtra(Extra New);
  ValueId valueOf(ValueId Source);

  const CostModel &Cost;
  Builder Known;
  std::vector<unsigned> Uses;
  std::vector<uint32_t> Demanded;
  std::vector<Extra> Extras;
  std::map<std::vector<BitMove>, const Shuffle *> BestShuffles;

  // Of the current block.
  MapVector<ValueId, Tree> Trees;
  /// Over sources as far back as keeps them short.
  Forms Deep;
};

} // namespace

bool LinearShortening::isLinear(ValueId V) const {
  const Inst &I = Old[V];
  if (!I.isSecret())
    return false;
  if (I.Code == Op::Xor || I.Code == Op::Not)
    return true;
  return is_contained({Op::And, Op::Shl, Op::LShr, Op::RotR}, I.Code) &&
         Old.constant(I.Args[1]);
}

LinearForm LinearShortening::opaque(ValueId V) {
  if (std::optional<uint32_t> Constant = Old.constant(V))
    return {{}, *Constant};
  LinearForm Form = {{{V, 0, ~0u}}};
  Form.mask(possibleBits(Known, V));
  return Form;
}

LinearForm
LinearShortening::formOf(ValueId V,
                         function_ref<LinearForm(ValueId)> OfOperand) {
  const Inst &I = Old[V];
  LinearForm Form = OfOperand(I.Args[0]);
  uint32_t Second = Old[I.Args.back()].Imm, By = Second & 31;
  if (I.Code == Op::Xor) {
    Form ^= OfOperand(I.Args[1]);
  } else if (I.Code == Op::Not) {
    Form.Constant = ~Form.Constant;
  } else if (I.Code == Op::And) {
    Form.mask(Second);
  } else {
    Form.rotateLeft(I.Code == Op::Shl ? By : -By & 31);
    Form.mask(evaluate(I.Code, ~0u, By));
  }
  return Form;
}

DenseMap<ValueId, ValueId> LinearShortening::findRoots(const Block &From) {
  // A word that is read often stays a source, as circulants and shuffles need.
  constexpr unsigned ManyUses = 4;
  struct Claim {
    ValueId Root;
    unsigned Uses = 0;
  };
  DenseMap<ValueId, Claim> Claims;
  DenseMap<ValueId, ValueId> Roots;
  for (ValueId V : reverse(From.Insts)) {
    if (!isLinear(V))
      continue;
    Claim Own = Claims.lookup(V);
    bool Inner = Own.Uses && Own.Uses == Uses[V] && Uses[V] < ManyUses;
    ValueId Root = Roots[V] = Inner ? Own.Root : V;
    for (ValueId Arg : Old[V].Args) {
      Claim &Of = Claims.try_emplace(Arg, Claim{Root}).first->second;
      Of.Uses += Of.Root == Root;
    }
  }
  return Roots;
}

void LinearShortening::findTrees(const Block &From) {
  constexpr size_t MaxDeepTerms = 12, MaxTerms = 512;
  DenseMap<ValueId, ValueId> Roots = findRoots(From);
  DenseMap<ValueId, double> Cycles;
  Forms Near;
  for (ValueId V : From.Insts) {
    if (!isLinear(V))
      continue;
    LinearForm Far = formOf(V, [&](ValueId Arg) {
      return Deep.count(Arg) ? Deep[Arg] : opaque(Arg);
    });
    // A source inside a tree would keep part of it alive.
    bool ReadsRoots = all_of(Far.Terms, [&](LinearForm::Term T) {
      return !Roots.count(T.Source) || Roots[T.Source] == T.Source;
    });
    if (ReadsRoots && Far.Terms.size() <= MaxDeepTerms)
      Deep[V] = std::move(Far);
    // A mere move is seen through even if other trees share it.
    LinearForm Form = formOf(V, [&](ValueId Arg) {
      auto Found = Near.find(Arg);
      bool Inline = Found != Near.end() &&
                    (Roots[Arg] != Arg || Found->second.Terms.size() == 1);
      return Inline ? Found->second : opaque(Arg);
    });
    Cycles[Roots[V]] += Cost.of(Old, V);
    if (Form.Terms.size() > MaxTerms) {
      Cycles[Roots[V]] = 0;
      continue;
    }
    if (Roots[V] == V)
      Trees[V] = {Form, Cycles[V], std::nullopt};
    Near[V] = std::move(Form);
  }
}

double LinearShortening::estimate(const LinearForm &Form, uint32_t Bits) {
  // On its own, so that it is not credited with code that it would replace.
  Function Scratch;
  Builder Trial(B.program(), Scratch);
  Trial.addBlock();
  SmallDenseMap<ValueId, ValueId> Params;
  auto standIn = [&](ValueId Source) {
    auto [It, IsNew] = Params.try_emplace(Source);
    if (IsNew)
      It->second =
          Source < Uses.size()
              ? Trial.addParam(0, Old[Source].Domain, Known.knownZero(Source))
              : Trial.addParam(0, SharingDomain::Boolean);
    return It->second;
  };
  return Cost.ofCone(Scratch, Form.build(Trial, standIn, Bits), 0);
}

void LinearShortening::offer(ValueId Root, const LinearForm &Form) {
  // Shifts are guesses, so a smaller gain would be no reason to disturb code.
  constexpr double LeastGain = 0.7;
  Tree &T = Trees[Root];
  double Margin = std::max(LeastGain, Cost.Linear * 0.3);
  size_t Secret = count_if(Form.Terms, [&](LinearForm::Term Term) {
    return Old[Term.Source].isSecret() && Term.Mask & Demanded[Root];
  });
  // Even a circulant does not shrink to less than a third.
  double Fewest = std::max(std::min<size_t>(Secret, 4) - 1.0, Secret / 3.0 - 1);
  if (Fewest * Cost.Linear + Margin > T.Cycles)
    return;
  if (double Cycles = estimate(Form, Demanded[Root]);
      Cycles + Margin < T.Cycles) {
    T.Cycles = Cycles;
    T.Replacement = Form;
  }
}

ValueId LinearShortening::addExtra(Extra New) {
  Extras.push_back(std::move(New));
  return Uses.size() + Extras.size() - 1;
}

/// Moves the bits that Form takes from Source to where they are in Shuffled.
static void redirect(LinearForm &Form, ValueId Source, const Shuffle &By,
                     ValueId Shuffled) {
  for (size_t I = 0, Count = Form.Terms.size(); I < Count; ++I) {
    LinearForm::Term Term = Form.Terms[I];
    if (Term.Source != Source)
      continue;
    Form.Terms[I].Mask = 0;
    for (unsigned To = 0; To < 32; ++To)
      if (Term.Mask >> To & 1)
        Form.Terms.push_back(
            {Shuffled, (To - By.To[(To - Term.Left) & 31]) & 31, 1u << To});
  }
  Form.normalise();
}

void LinearShortening::offerShuffles() {
  constexpr size_t LeastTerms = 5, MaxMoves = 128;
  struct Readers {
    std::vector<ValueId> Roots;
    std::vector<BitMove> Moves;
  };
  std::map<ValueId, Readers> Scattered;
  for (auto &[Root, T] : Trees)
    for (ArrayRef<LinearForm::Term> Rest = T.Form.Terms; !Rest.empty();) {
      ValueId Source = Rest.front().Source;
      auto Run = Rest.take_while([&](auto &X) { return X.Source == Source; });
      Rest = Rest.drop_front(Run.size());
      if (Run.size() < LeastTerms || !Old[Source].isSecret())
        continue;
      Readers &Of = Scattered[Source];
      for (LinearForm::Term Term : Run)
        for (uint8_t To = 0; To < 32; ++To)
          if ((Term.Mask & Demanded[Root]) >> To & 1)
            Of.Moves.push_back(
                {uint8_t(Of.Roots.size()), uint8_t((To - Term.Left) & 31), To});
      Of.Roots.push_back(Root);
    }

  // Each reader bears its part of a shuffle's cost.
  std::map<ValueId, Tree> Shuffled;
  for (auto &[Source, Of] : Scattered) {
    if (Of.Moves.size() > MaxMoves)
      continue;
    const Shuffle *&Best = BestShuffles[Of.Moves];
    if (!Best)
      Best = &bestShuffle(Of.Moves);
    if (Best->Swaps.empty())
      continue;
    ValueId Word = addExtra({{{{Source, 0, ~0u}}}, Best});
    for (ValueId Root : Of.Roots) {
      Tree &T = Shuffled.try_emplace(Root, Tree{Trees[Root].Form, 0, {}})
                    .first->second;
      redirect(T.Form, Source, *Best, Word);
      T.Cycles += 1.15 * Cost.Linear * Best->Operations / Of.Roots.size();
    }
  }
  for (auto &[Root, T] : Shuffled) {
    T.Cycles += estimate(T.Form, Demanded[Root]);
    if (T.Cycles + Cost.Linear < Trees[Root].Cycles)
      Trees[Root] = {T.Form, T.Cycles, T.Form};
  }
}

void LinearShortening::shareXors() {
  // Sparse sums gain less than the longer lives of the pairs cost.
  constexpr size_t LeastTerms = 5, MaxRows = 1024;
  std::vector<ValueId> Roots;
  std::vector<std::vector<unsigned>> Sums;
  std::vector<LinearForm::Term> Terms;
  std::map<std::tuple<ValueId, unsigned, uint32_t>, unsigned> Numbers;
  for (auto &[Root, T] : Trees) {
    size_t Count = T.Form.Terms.size();
    if (Count < LeastTerms || Count > 64 || Roots.size() == MaxRows ||
        T.Cycles + 1 < estimate(T.Form, Demanded[Root]) ||
        T.Cycles < (Count - 2) * Cost.Linear)
      continue;
    Roots.push_back(Root);
    std::vector<unsigned> &Sum = Sums.emplace_back();
    for (LinearForm::Term Term : T.Form.Terms) {
      // A masked term is left to share its mask instead.
      bool Whole =
          Term.Source < Uses.size() && Old[Term.Source].isSecret() &&
          Term.Mask == rotl(possibleBits(Known, Term.Source), Term.Left);
      unsigned Next = Terms.size();
      Sum.push_back(
          Whole ? Numbers.try_emplace({Term.Source, Term.Left, Term.Mask}, Next)
                      .first->second
                : Next);
      if (Sum.back() == Next)
        Terms.push_back(Term);
    }
  }
  size_t FirstPair = Terms.size();
  for (auto [X, Y] : extractCommonXors(Sums, FirstPair)) {
    LinearForm Pair = {{Terms[X], Terms[Y]}};
    Terms.push_back({addExtra({Pair}), 0, Terms[X].Mask | Terms[Y].Mask});
  }
  for (auto [Root, Sum] : zip(Roots, Sums)) {
    if (*max_element(Sum) < FirstPair)
      continue;
    Tree &T = Trees[Root];
    T.Replacement = {{}, T.Form.Constant};
    for (unsigned Term : Sum)
      T.Replacement->Terms.push_back(Terms[Term]);
  }
}

void LinearShortening::rewriteBlock(const Block &From) {
  Trees.clear();
  Deep.clear();
  findTrees(From);
  for (auto &[Root, T] : Trees) {
    offer(Root, T.Form);
    if (auto Far = Deep.find(Root); Far != Deep.end())
      offer(Root, Far->second);
  }
  offerShuffles();
  shareXors();
  Rewriter::rewriteBlock(From);
}

ValueId LinearShortening::valueOf(ValueId Source) {
  if (Source < Uses.size())
    return mapped(Source);
  const Extra &Of = Extras[Source - Uses.size()];
  ValueId Word = Of.Form.build(B, [&](ValueId V) { return valueOf(V); });
  return Of.Shuffled ? Of.Shuffled->apply(B, Word) : Word;
}

ValueId LinearShortening::rewrite(ValueId V) {
  auto build = [&](const LinearForm &Form, uint32_t Bits) {
    return Form.build(B, [&](ValueId Source) { return valueOf(Source); }, Bits);
  };
  if (auto Found = Trees.find(V);
      Found != Trees.end() && Found->second.Replacement) {
    const Tree &T = Found->second;
    ++NumRebuilt;
    LLVM_DEBUG(dbgs() << Old.Name << ": a tree of " << T.Form.Terms.size()
                      << " terms is rebuilt from "
                      << T.Replacement->Terms.size() << "\n");
    return build(*T.Replacement, Demanded[V]);
  }
  // A mask may clear only bits that a later one clears again.
  if (Old[V].Code == Op::And && isLinear(V) &&
      !(Demanded[V] & ~Old[Old[V].Args[1]].Imm))
    return mapped(Old[V].Args[0]);
  if (!Old.isProduct(V))
    return copy(V);
  // X & (X ^ P) is X & ~P.
  LinearForm Difference;
  for (ValueId Arg : Old[V].Args)
    Difference ^= Deep.count(Arg) ? Deep[Arg] : opaque(Arg);
  if (any_of(Difference.Terms,
             [&](auto &T) { return Old[T.Source].isSecret(); }))
    return copy(V);
  ++NumLinearProducts;
  return B.bitAnd(mapped(Old[V].Args[0]), B.bitNot(build(Difference, ~0u)));
}

Error shortenLinearCode(Program &P) {
  const CostModel Cost(P);
  for (Function &F : P.Functions)
    LinearShortening(P, F, Cost).run();
  return Error::success();
}

} // namespace maskpass

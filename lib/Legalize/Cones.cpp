//===- Cones.cpp - The pass reduce-products -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A cone is a bitwise function of at most four words. Its algebraic
/// normal form shows what it needs: no product if it is linear in the secrets,
/// and half its rank if it is quadratic (Dickson). So
///
///   (x & y) | (~x & z)           -->  x & (y ^ z) ^ z
///   (x & y) ^ (x & z) ^ (y & z)  -->  (x ^ z) & (y ^ z) ^ z
///
/// Longer XORs of products only have common factors taken out.

#include "maskpass/Legalize/Legalize.h"

#include "Bits.h"
#include "CostModel.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "reduce-products"

STATISTIC(NumCones, "Cones rebuilt with fewer products");
STATISTIC(NumFactored, "Sums with a common factor taken out");

using namespace llvm;

namespace maskpass {
namespace {

constexpr unsigned MaxLeaves = 4, MaxCuts = 12, Monomials = 1 << MaxLeaves;
using Cut = SmallVector<ValueId, MaxLeaves>;
/// A word for each subset of the leaves: the function's value when just those
/// are all ones, or the positions at which it has their product as a term.
using WordPerSubset = std::array<uint32_t, Monomials>;

/// (XOR of the Products) & Mask, and the Rest term by term.
struct Form {
  Cut Leaves;
  /// Each factor is the XOR of a subset of the leaves.
  SmallVector<std::pair<unsigned, unsigned>, 2> Products;
  uint32_t Mask = 0;
  WordPerSubset Rest;
  /// The subset of secret leaves.
  unsigned Secret = 0;
};

struct Candidate {
  ValueId Root;
  unsigned Saved;
  Form Better;
  /// What dies with the root.
  SmallVector<ValueId, 8> Inside;
};

class ProductReduction : public Rewriter {
public:
  ProductReduction(Program &P, Function &F)
      : Rewriter(P, F), Known(P, F), Uses(countUses(F)), Cuts(F.Values.size()) {
  }
  /// Whether anything can be gained.
  bool plan();

private:
  ValueId rewrite(ValueId V) override;

  bool isGate(ValueId V) const { return maskpass::isBitwise(Old[V].Code); }
  bool isNonlinear(ValueId V) const;
  std::vector<Cut> cutsOfOperand(ValueId V) const;
  void enumerateCuts(ValueId V);
  SmallVector<ValueId, 8> inside(ValueId Root, const Cut &Leaves) const;
  WordPerSubset tabulate(ValueId V, const Cut &Leaves);
  std::optional<Form> formOf(ValueId Root, const Cut &Leaves);
  void consider(ValueId Root, std::vector<Candidate> &Found);
  ValueId build(const Form &Of);

  void collectTerms(ValueId V, SmallVectorImpl<ValueId> &Terms) const;
  bool hasCommonFactor(ValueId V) const;
  ValueId factor(ValueId V);

  Builder Known;
  std::vector<unsigned> Uses;
  std::vector<std::vector<Cut>> Cuts;
  std::vector<BlockId> Home;
  DenseMap<ValueId, Form> Chosen;
  std::vector<bool> Factored;
};

} // namespace

bool ProductReduction::isNonlinear(ValueId V) const {
  const Inst &I = Old[V];
  return (I.Code == Op::And || I.Code == Op::Or) && Old[I.Args[0]].isSecret() &&
         Old[I.Args[1]].isSecret();
}

std::vector<Cut> ProductReduction::cutsOfOperand(ValueId V) const {
  if (Old.constant(V))
    return {Cut()};
  std::vector<Cut> All = Cuts[V];
  All.push_back({V});
  return All;
}

void ProductReduction::enumerateCuts(ValueId V) {
  std::vector<Cut> Rights = cutsOfOperand(Old[V].Args.back()), All;
  for (const Cut &Left : cutsOfOperand(Old[V].Args.front()))
    for (const Cut &Right : Rights) {
      SmallVector<ValueId, 2 * MaxLeaves> Both;
      std::set_union(Left.begin(), Left.end(), Right.begin(), Right.end(),
                     std::back_inserter(Both));
      if (Both.size() <= MaxLeaves && !is_contained(All, Both))
        All.emplace_back(Both.begin(), Both.end());
    }
  // Cuts that reconverge are small, and only they can be improved.
  stable_sort(All, [](auto &L, auto &R) { return L.size() < R.size(); });
  All.resize(std::min<size_t>(All.size(), MaxCuts));
  Cuts[V] = std::move(All);
}

SmallVector<ValueId, 8> ProductReduction::inside(ValueId Root,
                                                 const Cut &Leaves) const {
  SmallVector<ValueId, 8> Dead = {Root};
  SmallDenseMap<ValueId, unsigned, 16> Released;
  for (size_t Next = 0; Next < Dead.size(); ++Next)
    for (ValueId Arg : Old[Dead[Next]].Args)
      if (isGate(Arg) && Home[Arg] == Home[Root] &&
          !is_contained(Leaves, Arg) && ++Released[Arg] == Uses[Arg])
        Dead.push_back(Arg);
  return Dead;
}

WordPerSubset ProductReduction::tabulate(ValueId Root, const Cut &Leaves) {
  std::map<ValueId, WordPerSubset> Values;
  for (auto [Index, Leaf] : enumerate(Leaves)) {
    uint32_t Ones = possibleBits(Known, Leaf);
    for (unsigned Set = 0; Set < Monomials; ++Set)
      Values[Leaf][Set] = Set >> Index & 1 ? Ones : 0;
  }
  for (SmallVector<ValueId> Work = {Root}; !Work.empty();) {
    const Inst &I = Old[Work.back()];
    auto *Missing =
        find_if(I.Args, [&](ValueId A) { return !Values.count(A); });
    if (Missing != I.Args.end()) {
      Work.push_back(*Missing);
      continue;
    }
    WordPerSubset &Out = Values[Work.pop_back_val()];
    for (unsigned Set = 0; Set < Monomials; ++Set)
      Out[Set] = I.Code == Op::Const
                     ? I.Imm
                     : evaluate(I.Code, Values[I.Args.front()][Set],
                                Values[I.Args.back()][Set]);
  }
  return Values[Root];
}

/// Takes products out of F.Rest until it is linear, and says if that worked.
static bool splitQuadratic(Form &F, const WordPerSubset &Possible) {
  for (unsigned Set = 0; Set < Monomials; ++Set)
    if (popcount(Set) > 1)
      F.Mask |= F.Rest[Set];
  for (unsigned Set = 0; Set < Monomials; ++Set)
    if (popcount(Set) > 1 && F.Rest[Set] &&
        (popcount(Set) > 2 || F.Rest[Set] != (F.Mask & Possible[Set])))
      return false;
  for (unsigned X = 1; X < Monomials; X *= 2)
    for (unsigned Y = 2 * X; Y < Monomials; Y *= 2) {
      if (!F.Rest[X | Y])
        continue;
      unsigned WithX = 0, WithY = 0;
      for (unsigned Z = 1; Z < Monomials; Z *= 2) {
        WithX |= Z != X && F.Rest[X | Z] ? Z : 0;
        WithY |= Z != Y && F.Rest[Y | Z] ? Z : 0;
      }
      F.Products.emplace_back(WithX, WithY);
      for (unsigned L = 1; L < Monomials; L *= 2)
        for (unsigned R = 1; R < Monomials; R *= 2)
          if (WithX & L && WithY & R)
            F.Rest[L | R] ^= F.Mask & Possible[L | R];
    }
  return true;
}

std::optional<Form> ProductReduction::formOf(ValueId Root, const Cut &Leaves) {
  Form F;
  F.Leaves = Leaves;
  F.Rest = tabulate(Root, Leaves);
  WordPerSubset Possible;
  Possible.fill(~0u);
  for (unsigned Index = 0; Index < MaxLeaves; ++Index) {
    bool Exists = Index < Leaves.size();
    F.Secret |= (Exists && Old[Leaves[Index]].isSecret()) << Index;
    uint32_t Ones = Exists ? possibleBits(Known, Leaves[Index]) : 0;
    for (unsigned Set = 0; Set < Monomials; ++Set)
      if (Set >> Index & 1) {
        F.Rest[Set] ^= F.Rest[Set ^ 1 << Index];
        Possible[Set] &= Ones;
      }
  }
  for (unsigned Set = 0; Set < Monomials; ++Set)
    if (F.Rest[Set] && popcount(Set & F.Secret) > 1)
      return splitQuadratic(F, Possible) ? std::optional(F) : std::nullopt;
  return F;
}

void ProductReduction::consider(ValueId Root, std::vector<Candidate> &Found) {
  for (const Cut &Leaves : Cuts[Root]) {
    SmallVector<ValueId, 8> Inside = inside(Root, Leaves);
    size_t Now = count_if(Inside, [&](ValueId V) { return isNonlinear(V); });
    std::optional<Form> F = Now ? formOf(Root, Leaves) : std::nullopt;
    if (!F)
      continue;
    size_t Then = count_if(F->Products, [&](auto Factors) {
      return Factors.first & F->Secret && Factors.second & F->Secret;
    });
    if (Then < Now)
      Found.push_back({Root, unsigned(Now - Then), *F, Inside});
  }
}

void ProductReduction::collectTerms(ValueId Root,
                                    SmallVectorImpl<ValueId> &Terms) const {
  for (SmallVector<ValueId> Work(reverse(Old[Root].Args)); !Work.empty();) {
    ValueId V = Work.pop_back_val();
    if (Old[V].Code == Op::Xor && Uses[V] == 1 && Home[V] == Home[Root])
      append_range(Work, reverse(Old[V].Args));
    else
      Terms.push_back(V);
  }
}

bool ProductReduction::hasCommonFactor(ValueId V) const {
  SmallVector<ValueId> Terms, Factors;
  collectTerms(V, Terms);
  for (ValueId Term : Terms)
    if (Old.isProduct(Term) && Uses[Term] == 1 && Home[Term] == Home[V])
      Factors.append(Old[Term].Args);
  sort(Factors);
  return std::adjacent_find(Factors.begin(), Factors.end()) != Factors.end();
}

bool ProductReduction::plan() {
  Home.assign(Old.Values.size(), ~0u);
  std::vector<Candidate> Found;
  std::vector<bool> InTree(Old.Values.size());
  for (auto [Id, Blk] : enumerate(Old.Blocks))
    for (ValueId V : Blk.Insts) {
      Home[V] = Id;
      if (!isGate(V))
        continue;
      enumerateCuts(V);
      if (Old[V].isSecret())
        consider(V, Found);
      if (Old[V].Code == Op::Xor)
        for (ValueId Arg : Old[V].Args)
          InTree[Arg] = Uses[Arg] == 1 && Home[Arg] == Id;
    }
  stable_sort(Found, [](const Candidate &L, const Candidate &R) {
    return std::pair(R.Saved, L.Inside.size()) <
           std::pair(L.Saved, R.Inside.size());
  });
  std::vector<bool> Taken(Old.Values.size());
  for (const Candidate &C : Found)
    if (none_of(C.Inside, [&](ValueId V) { return bool(Taken[V]); })) {
      for (ValueId V : C.Inside)
        Taken[V] = true;
      Chosen[C.Root] = C.Better;
      ++NumCones;
      LLVM_DEBUG(dbgs() << Old.Name << ": a cone of " << C.Inside.size()
                        << " operations on " << C.Better.Leaves.size()
                        << " words needs " << C.Better.Products.size()
                        << " products\n");
    }

  Factored.resize(Old.Values.size());
  if (!Chosen.empty())
    return true;
  for (const Block &Blk : Old.Blocks)
    for (ValueId V : Blk.Insts)
      Factored[V] = Old[V].Code == Op::Xor && !InTree[V] && hasCommonFactor(V);
  return is_contained(Factored, true);
}

ValueId ProductReduction::build(const Form &Of) {
  auto combine = [&](Op Code, unsigned Set, ValueId Result) {
    for (auto [Index, Leaf] : enumerate(Of.Leaves))
      if (Set >> Index & 1)
        Result = B.make(Code, {Result, mapped(Leaf)});
    return Result;
  };
  ValueId Zero = B.constant(0), Result = Zero;
  for (auto [Left, Right] : Of.Products)
    Result = B.bitXor(Result, B.bitAnd(combine(Op::Xor, Left, Zero),
                                       combine(Op::Xor, Right, Zero)));
  Result = B.mask(Result, Of.Mask);
  // Each secret leaf is masked once, by the XOR of its public cofactors.
  std::map<unsigned, ValueId, std::greater<>> Cofactors;
  for (unsigned Set = 0; Set < Monomials; ++Set)
    if (Of.Rest[Set]) {
      ValueId &Sum = Cofactors.try_emplace(Set & Of.Secret, Zero).first->second;
      Sum = B.bitXor(
          Sum, combine(Op::And, Set & ~Of.Secret, B.constant(Of.Rest[Set])));
    }
  for (auto [Secrets, Cofactor] : Cofactors)
    Result = B.bitXor(Result, combine(Op::And, Secrets, Cofactor));
  return Result;
}

ValueId ProductReduction::factor(ValueId V) {
  ++NumFactored;
  SmallVector<ValueId> Terms;
  collectTerms(V, Terms);
  ValueId Result = B.constant(0);
  SmallVector<ValueId> Products;
  for (ValueId Term : Terms) {
    if (Old.isProduct(Term) && Uses[Term] == 1 && Home[Term] == Home[V])
      Products.push_back(Term);
    else
      Result = B.bitXor(Result, mapped(Term));
  }
  while (!Products.empty()) {
    std::map<ValueId, unsigned> Counts;
    for (ValueId Product : Products)
      for (ValueId Arg : Old[Product].Args)
        ++Counts[Arg];
    ValueId Common = max_element(Counts, less_second())->first;
    ValueId Others = B.constant(0);
    erase_if(Products, [&](ValueId Product) {
      ArrayRef<ValueId> Args = Old[Product].Args;
      if (!is_contained(Args, Common))
        return false;
      Others = B.bitXor(Others, mapped(Args[Args[0] == Common]));
      return true;
    });
    Result = B.bitXor(Result, B.bitAnd(mapped(Common), Others));
  }
  return Result;
}

ValueId ProductReduction::rewrite(ValueId V) {
  if (auto Found = Chosen.find(V); Found != Chosen.end())
    return B.mask(build(Found->second), possibleBits(Known, V));
  return Factored[V] ? factor(V) : copy(V);
}

Error reduceProducts(Program &P) {
  constexpr unsigned MaxRounds = 4;
  for (Function &F : P.Functions) {
    for (unsigned Round = 0; Round < MaxRounds; ++Round) {
      ProductReduction Reduction(P, F);
      if (!Reduction.plan())
        break;
      Reduction.run();
    }
  }
  return Error::success();
}

} // namespace maskpass

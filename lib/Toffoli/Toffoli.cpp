//===- Toffoli.cpp - Products without fresh randomness --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The pass `toffoli`; Toffoli.h has the argument. If $0, $1 and $2 have
/// fresh masks and $2 dies in the XOR, that mask hides the product:
///
///   $3 = and.isw $0, $1     -->     $3 = toffoli $0, $1, $2
///   $4 = xor $2, $3
///
/// Otherwise a dead product $5 may lend its mask, as a sharing of zero:
///
///   $3 = and.isw $0, $1     -->     $6 = recycle $5
///                                   $3 = toffoli $0, $1, $6

#include "PadSearch.h"
#include "maskpass/Program/Builder.h"
#include "maskpass/Schemes/GadgetUses.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "toffoli"

STATISTIC(NumGates, "Products that became Toffoli gates");
STATISTIC(NumUndone, "Functions whose gates failed the check of their pads");

using namespace llvm;

namespace maskpass {
namespace {

constexpr unsigned MaxCarried = 16, MaxAttempts = 6, ChiRow = 5;

Edge *edgeToItself(Function &F, BlockId Id) {
  Edge *Back = nullptr;
  for (Edge &E : F.Blocks[Id].Edges)
    if (E.To == Id)
      Back = Back ? nullptr : &E;
  return Back;
}

/// Moves a block that only computes and jumps back ahead of the branch to it,
/// so that the loop is one block.
void hoistLatches(Function &F) {
  std::vector<unsigned> Entries(F.Blocks.size());
  for (const Block &B : F.Blocks)
    for (const Edge &E : B.Edges)
      ++Entries[E.To];
  auto IsHarmless = [&](ValueId V) { return F[V].isPure() && !F.isProduct(V); };
  for (auto [Id, B] : enumerate(F.Blocks)) {
    for (Edge &E : B.Edges) {
      Block &Latch = F.Blocks[E.To];
      if (Entries[E.To] != 1 || Latch.Ends != Block::Jump ||
          Latch.Edges[0].To != Id || !Latch.Params.empty() ||
          !all_of(Latch.Insts, IsHarmless))
        continue;
      append_range(B.Insts, std::exchange(Latch.Insts, {}));
      E = Latch.Edges[0];
    }
  }
  removeDeadCode(F);
}

unsigned gatesIn(const Findings &Found) {
  return Found.Decisions.size() - Found.count(Decision::Unchanged);
}

/// Weakens the loop's invariant until a pass restores it.
Findings search(Function &F, BlockId Id, const BitVector &Escaping) {
  const Block &B = F.Blocks[Id];
  const Edge *Back = edgeToItself(F, Id);
  Invariant Assumed = {{}, MaxCarried};
  copy_if(B.Params, std::back_inserter(Assumed.Uniform),
          [&](ValueId V) { return F[V].isSecret() && !F[V].KnownZero; });
  for (unsigned Attempt = 0; Back && Attempt < MaxAttempts; ++Attempt) {
    Findings Found = searchBlock(F, B, Back, Escaping, Assumed);
    if (Found.Next.Uniform != Assumed.Uniform ||
        Found.Next.Carried != Found.count(Decision::Carried)) {
      if (Found.Next.Uniform == Assumed.Uniform)
        Assumed.Carried = Found.Next.Carried;
      Assumed.Uniform = Found.Next.Uniform;
      continue;
    }
    // The refreshes on the way in should pay within a few passes.
    if (4 * gatesIn(Found) > Assumed.Uniform.size() + Found.Next.Carried)
      return Found;
    break;
  }
  return searchBlock(F, B, nullptr, Escaping, {});
}

/// Whether each gate is in a row of one into a zero and four in place.
bool isChi(ArrayRef<Decision> Decisions) {
  unsigned Place = 0;
  for (const Decision &D : Decisions) {
    if (D.How == Decision::Unchanged && !Place)
      continue;
    if (D.How == Decision::Unchanged || (D.How == Decision::InPlace) != !!Place)
      return false;
    Place = (Place + 1) % ChiRow;
  }
  return !Place;
}

class Island {
public:
  Island(Program &P, Function &F, BlockId Id, Findings Found)
      : F(F), B(P, F), Id(Id), Found(std::move(Found)) {
    B.Current = Id;
  }
  /// Fails, leaving F unusable, if memory accesses forbid the gadgets' order.
  bool rewrite();
  void recordAges();

private:
  ValueId secret(Op Code, ArrayRef<ValueId> Args);
  ValueId valueOf(Literal L) {
    return L.Negated ? secret(Op::Not, {L.Base}) : L.Base;
  }
  ValueId carry();
  ValueId apply(const Decision &D);
  bool reorder(ArrayRef<ValueId> First);
  void refreshOnEntry();

  Function &F;
  Builder B;
  const BlockId Id;
  Findings Found;
  unsigned Carried = 0;
  /// On three shares: the row's sharing of zero, and its gates so far.
  ValueId Zero = NoValue;
  unsigned InRow = 0;
  /// The refreshes on the way in.
  std::vector<ValueId> Entering;
};

ValueId Island::secret(Op Code, ArrayRef<ValueId> Args) {
  Inst I;
  I.Code = Code;
  I.Domain = SharingDomain::Boolean;
  I.Args.assign(Args.begin(), Args.end());
  return B.append(std::move(I));
}

/// The dead product goes round the loop, and gives its masks in the next pass.
ValueId Island::carry() {
  edgeToItself(F, Id)->Args.push_back(Found.Spare[Carried++]);
  return Found.Next.Uniform.emplace_back(
      B.addParam(Id, SharingDomain::Boolean));
}

/// Returns the value that the gadget now computes.
ValueId Island::apply(const Decision &D) {
  B.Loc = F[D.Gadget].Loc;
  auto [X, Y] = D.Factors;
  if (D.How == Decision::Unchanged) {
    // compose() has not seen factors that were replaced.
    if (F.isProduct(D.Gadget) && !(X == literalOf(F, F[D.Gadget].Args[0]) &&
                                   Y == literalOf(F, F[D.Gadget].Args[1]))) {
      const SmallVector<ValueId, 3> Factors = {valueOf(X), valueOf(Y)};
      F[D.Gadget].Args = Factors;
      F[D.Gadget].By = schemeOf(B.program().Options).Boolean.Isolating;
    }
    return D.Gadget;
  }
  const bool InPlace = D.How == Decision::InPlace;
  if (!InPlace) {
    const ValueId Source = D.How == Decision::Carried ? carry() : D.Source;
    Zero = secret(Op::Recycle, {Source});
    Found.Ages[Source].Last = D.Time;
    Found.Ages[Source].Gives = Age::RecycledPad;
    InRow = 0;
  }
  const bool OnThree = B.program().shares() == 3;
  if (OnThree && Y.Negated)
    std::swap(X, Y);
  SmallVector<ValueId, 4> Args = {valueOf(OnThree ? ~X : X), valueOf(Y),
                                  InPlace ? valueOf(D.Target) : Zero};
  // Each lane takes its randomness from another lane of the zero.
  auto Rotated = [&](unsigned By) {
    return secret(Op::RotR, {Zero, B.constant(By)});
  };
  if (OnThree)
    Args.push_back(Rotated(++InRow));
  const ValueId Gate = secret(Op::Toffoli, Args);
  const bool Finish = OnThree && !InPlace;
  const ValueId Last = Finish ? secret(Op::Xor, {Gate, Rotated(ChiRow)}) : Gate;
  const ValueId Result = InPlace ? D.Sum : D.Gadget;
  F[Result] = F[Last];
  Found.Ages[Result].IsResult = true;
  if (InPlace)
    Found.Ages[D.Target.Base].Gives = Age::OwnPad;
  F.Blocks[Id].Insts.pop_back();
  return Finish ? Gate : Result;
}

bool Island::reorder(ArrayRef<ValueId> First) {
  enum Mark : uint8_t { Placed, Waiting, Open };
  std::vector<Mark> Marks(F.Values.size(), Placed);
  std::vector<ValueId> AccessBefore(F.Values.size(), NoValue);
  const std::vector<ValueId> Old = std::exchange(F.Blocks[Id].Insts, {});
  ValueId LastAccess = NoValue;
  for (ValueId V : Old) {
    Marks[V] = Waiting;
    if (F[V].hasEffect() || F[V].Code == Op::Load)
      AccessBefore[V] = std::exchange(LastAccess, V);
  }
  for (ValueId Root : concat<const ValueId>(First, Old)) {
    SmallVector<ValueId> Path;
    if (Marks[Root] == Waiting)
      Path.push_back(Root);
    while (!Path.empty()) {
      const ValueId V = Path.back();
      Marks[V] = Open;
      SmallVector<ValueId, 3> Needs = F[V].Args;
      Needs.push_back(AccessBefore[V]);
      const auto *Next = find_if(
          Needs, [&](ValueId N) { return N != NoValue && Marks[N] != Placed; });
      if (Next == Needs.end()) {
        Marks[V] = Placed;
        F.Blocks[Id].Insts.push_back(Path.pop_back_val());
      } else if (Marks[*Next] == Open) {
        return false;
      } else {
        Path.push_back(*Next);
      }
    }
  }
  return true;
}

void Island::refreshOnEntry() {
  for (BlockId From = 0, End = F.Blocks.size(); From < End; ++From) {
    for (unsigned Side = 0; Side < F.Blocks[From].Edges.size(); ++Side) {
      Edge In = F.Blocks[From].Edges[Side];
      if (From == Id || In.To != Id)
        continue;
      B.Current = B.addBlock(std::min(F.Blocks[From].Depth, F.Blocks[Id].Depth),
                             F.Blocks[From].Weight);
      In.Args.append(Carried, secret(Op::Share, {B.constant(0)}));
      for (auto [Param, Arg] : zip_equal(F.Blocks[Id].Params, In.Args))
        if (is_contained(Found.Next.Uniform, Param))
          Entering.push_back(Arg = B.refresh(Arg));
      F.Blocks[B.Current].Ends = Block::Jump;
      F.Blocks[B.Current].Edges = {In};
      F.Blocks[From].Edges[Side] = {B.Current, {}};
    }
  }
}

bool Island::rewrite() {
  std::vector<ValueId> Gadgets;
  Gadgets.reserve(Found.Decisions.size());
  for (const Decision &D : Found.Decisions)
    Gadgets.push_back(apply(D));
  if (!reorder(Gadgets))
    return false;
  if (!Found.Next.Uniform.empty())
    refreshOnEntry();
  return true;
}

void Island::recordAges() {
  const Block &Own = F.Blocks[Id];
  for (ValueId V : concat<const ValueId>(Own.Params, Own.Insts)) {
    Age When = Found.Ages.lookup(literalOf(F, V).Base);
    When.Island = 2 * Id + 1;
    F[V].When = When;
  }
  for (ValueId V : Entering)
    F[V].When = Age{2 * Id + 2, 0, 0};
}

unsigned productsIn(const Function &F, const Block &B) {
  return count_if(B.Insts, [&](ValueId V) { return F.isProduct(V); });
}

/// Returns how many products became gates.
unsigned placeGates(Program &P, Function &F) {
  unsigned Total = 0;
  for (BlockId Id = 0, End = F.Blocks.size(); Id < End; ++Id) {
    if (!productsIn(F, F.Blocks[Id]))
      continue;
    Findings Found = search(F, Id, escapingValues(F));
    const unsigned Gates = gatesIn(Found);
    LLVM_DEBUG(dbgs() << F.Name << " b" << Id << ": " << Gates << " pads, "
                      << Found.Next.Uniform.size() << " uniform parameters\n");
    if (!Gates || (P.shares() == 3 && !isChi(Found.Decisions)))
      continue;
    Function Changed = F;
    Island Rewritten(P, Changed, Id, std::move(Found));
    if (!Rewritten.rewrite())
      continue;
    Rewritten.recordAges();
    F = std::move(Changed);
    Total += Gates;
  }
  removeDeadCode(F);
  return Total;
}

/// The order of memory accesses can move a gadget from the place that the
/// search gave it. If that costs a gate its pad, F keeps its products.
unsigned placeCheckedGates(Program &P, Function &F) {
  Function WithGates = F;
  const unsigned Gates = placeGates(P, WithGates);
  if (const auto Flaw = P.shares() == 2 ? checkPads(WithGates) : std::nullopt) {
    LLVM_DEBUG(dbgs() << F.Name << ": " << Flaw->Text << '\n');
    ++NumUndone;
    return 0;
  }
  F = std::move(WithGates);
  return Gates;
}

} // namespace

Error useToffoliGates(Program &P) {
  const MaskingScheme &S = schemeOf(P.Options);
  if (!S.reusesMasks())
    return Error::success();
  if (Error E = checkGadgets(P))
    return E;
  unsigned Gates = 0, Products = 0;
  for (Function &F : P.Functions) {
    if (any_of(F.Values, [](const Inst &I) { return I.Code == Op::Toffoli; }))
      return make_error<MaskError>(0, "'" + F.Name + "' has its gates already");
    hoistLatches(F);
    for (const Block &B : F.Blocks)
      Products += productsIn(F, B);
    Gates += placeCheckedGates(P, F);
  }
  NumGates += Gates;
  if (P.Composed)
    P.Composed->Checked = false;
  P.Remarks.push_back({0, std::to_string(Gates) + " of the " +
                              std::to_string(Products) +
                              " products in the code are Toffoli gates"});
  if (Gates && !S.isProvedAt(P.Options.Order))
    P.Remarks.push_back({0, "Toffoli gates on three shares are heuristic: they "
                            "have no proof beyond one S-box"});
  return Error::success();
}

} // namespace maskpass

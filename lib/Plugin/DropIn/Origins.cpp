//===- Origins.cpp - Where addresses and loaded values come from ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Origins.h"

#include "llvm/ADT/SmallSet.h"

#include <map>
#include <numeric>

using namespace llvm;

namespace maskpass::dropin {
namespace {

Origin either(Origin A, const Origin &B) {
  if (A.What <= Origin::Null || B.What <= Origin::Null)
    return A.What < B.What ? B : A;
  if (A.What != B.What || A.Root != B.Root)
    return {Origin::Several};
  if (A.Offset != B.Offset)
    A.Offset.reset();
  return A;
}

Origin moved(Origin A, std::optional<uint32_t> By) {
  A.Offset =
      A.Offset && By ? std::optional<int32_t>(*A.Offset + *By) : std::nullopt;
  return A;
}

/// An address in a local is Rest plus some multiple of Step.
struct Grid {
  int64_t Step = 0, Rest = 0;
};

Grid gridOf(const Function &F, ValueId V, unsigned Depth = 8) {
  const Inst &I = F[V];
  if (I.Code == Op::SlotAddr)
    return {};
  if (I.Code == Op::Const)
    return {0, int32_t(I.Imm)};
  if (I.Code == Op::Add && Depth) {
    const Grid A = gridOf(F, I.Args[0], Depth - 1),
               B = gridOf(F, I.Args[1], Depth - 1);
    return {std::gcd(A.Step, B.Step), A.Rest + B.Rest};
  }
  // An index that is scaled stays within its array, so it does not wrap.
  constexpr uint32_t LargestElement = 1 << 16;
  const std::optional<uint32_t> By =
      isOneOf<Op::Mul, Op::Shl>(I.Code) ? F.constant(I.Args[1]) : std::nullopt;
  const uint64_t Scale = !By ? 1 : I.Code == Op::Mul ? *By : 1ull << *By;
  return {int64_t(Scale <= LargestElement ? Scale : 1)};
}

/// Whether two accesses to one local are to different fields of its elements.
bool areInOtherFields(const Function &F, const Inst &A, const Inst &B) {
  const Grid X = gridOf(F, addressOf(A)), Y = gridOf(F, addressOf(B));
  const int64_t Step = std::gcd(X.Step, Y.Step);
  if (!Step)
    return false;
  const int64_t Gap =
      ((Y.Rest + int32_t(B.Imm) - X.Rest - int32_t(A.Imm)) % Step + Step) %
      Step;
  return Gap >= A.Mem.Bytes && Step - Gap >= B.Mem.Bytes;
}

} // namespace

Origins::Origins(const Program &P, const Signature &Interface,
                 const Regions &Flow)
    : F(P.Functions[0]), Interface(Interface), Flow(Flow),
      Values(F.Values.size()), Places(F.Values.size()) {
  std::map<std::pair<Op, uint32_t>, ValueId> Leaves;
  for (auto [V, I] : enumerate(F.Values)) {
    if (I.Code == Op::Const)
      Values[V] = {I.Imm ? Origin::Number : Origin::Null};
    else if (I.isLeaf())
      Values[V] = {I.Code == Op::SlotAddr ? Origin::Local
                   : I.Code == Op::SymbolAddr &&
                           P.Symbols[I.Imm].Contents.empty()
                       ? Origin::Named
                       : Origin::Constant,
                   Leaves.try_emplace({I.Code, I.Imm}, V).first->second, 0};
  }
  for (ValueId Param : F.Blocks[0].Params)
    Values[Param] = {Origin::Number};
  for (auto [Index, Described] : enumerate(Interface.Parameters)) {
    const bool Secret = Described.What == Parameter::Secret;
    if (!Secret && Described.What != Parameter::PublicPointer)
      continue;
    const ValueId Root = F.Blocks[0].Params[Described.Position];
    Values[Root] = {Secret ? Origin::Shares : Origin::Named, Root, 0};
    Buffers[Root] = Index;
  }
  for (auto [Id, B] : enumerate(F.Blocks)) {
    for (ValueId Param : B.Params)
      Places[Param] = {Id, 0};
    for (auto [Index, V] : enumerate(B.Insts)) {
      Places[V] = {Id, Index};
      if (const Inst &I = F[V];
          I.Code == Op::CallPlain ||
          (I.Code == Op::Store && !I.Mem.Output && !F[I.Args[0]].isSecret()))
        Writers.push_back(V);
    }
  }
  propagate();
}

Origin Origins::compute(const Inst &I) const {
  auto Arg = [&](unsigned N) { return Values[I.Args[N]]; };
  switch (I.Code) {
  case Op::Select:
    return either(Arg(1), Arg(2));
  case Op::JoinAddress:
  case Op::LowWord:
  case Op::HighWord:
    return Arg(0);
  case Op::Add:
  case Op::Sub: {
    const bool Adds = I.Code == Op::Add;
    if (Arg(0).What == Origin::Unset || Arg(1).What == Origin::Unset)
      return {};
    const bool First = Arg(0).What > Origin::Number,
               Second = Arg(1).What > Origin::Number;
    if (First && Second && Adds)
      return {Origin::Several};
    if (First == Second || (Second && !Adds))
      return {Origin::Number};
    return moved(Arg(Second), Adds ? F.constant(I.Args[First]) : std::nullopt);
  }
  default:
    return {Origin::Number};
  }
}

void Origins::propagate() {
  for (bool Changed = true; std::exchange(Changed, false);) {
    auto Absorb = [&](ValueId V, const Origin &More) {
      const Origin Now = either(Values[V], More);
      Changed |= !(std::exchange(Values[V], Now) == Now);
    };
    for (const Block &B : F.Blocks) {
      for (ValueId V : B.Insts)
        Absorb(V, compute(F[V]));
      for (const Edge &E : B.Edges)
        for (auto [Arg, Param] : zip_equal(E.Args, F.Blocks[E.To].Params))
          Absorb(Param, Values[Arg]);
    }
  }
}

Origin Origins::ofAccess(ValueId Access) const {
  return moved(Values[addressOf(F[Access])], F[Access].Imm);
}

ValueId Origins::watchKey(ValueId Store) const {
  const Origin To = ofAccess(Store);
  return To.hasRoot() ? To.Root : addressOf(F[Store]);
}

/// Returns false if Writer puts the loaded value out of reach.
bool Origins::addSource(ValueId Load, ValueId Writer, LoadSources &Out) const {
  const Inst &Reads = F[Load], &Writes = F[Writer];
  const Origin From = ofAccess(Load);
  if (Writes.Code == Op::CallPlain)
    return From.What == Origin::Shares ||
           (From.What == Origin::Local && Reads.Mem.Region != 0);
  const Origin To = ofAccess(Writer);
  if (To.What == Origin::Several)
    return From.What == Origin::Local && Reads.Mem.Region != Writes.Mem.Region;
  const bool Placed = From.Offset && To.Offset;
  const bool Apart =
      Placed && (int64_t(*From.Offset) + Reads.Mem.Bytes <= *To.Offset ||
                 int64_t(*To.Offset) + Writes.Mem.Bytes <= *From.Offset);
  auto IsOwn = [](const Origin &O) {
    return O.What == Origin::Local || O.What == Origin::Shares;
  };
  if (IsOwn(From) || IsOwn(To)) {
    // Two secret parameters may be one buffer.
    if (From.What == To.What && !Apart &&
        (From.What == Origin::Shares ||
         (From.Root == To.Root && Reads.Mem.Region == Writes.Mem.Region &&
          !areInOtherFields(F, Reads, Writes))))
      Out.Repeated.push_back(Writer);
    return true;
  }
  if (From.Root != To.Root) {
    const bool Globals = From.hasRoot() && To.hasRoot() &&
                         F[From.Root].isLeaf() && F[To.Root].isLeaf();
    if (!Globals)
      Out.Watched.push_back(Writer);
    return true;
  }
  constexpr uint32_t MostScratch = 1024;
  if (!Apart)
    Out.Repeated.push_back(Writer);
  return Apart || (Placed && uint32_t(*From.Offset) < MostScratch &&
                   uint32_t(*To.Offset) < MostScratch);
}

const LoadSources &Origins::sourcesOf(ValueId Load) {
  const auto [Found, IsNew] = Sources.try_emplace(Load);
  LoadSources &Out = Found->second;
  const Origin From = ofAccess(Load);
  if (!IsNew || F[Load].Mem.Constant ||
      (From.What == Origin::Constant && !F[Load].Mem.Volatile))
    return Out;
  const bool HitsSecret =
      From.What == Origin::Shares && From.Offset &&
      !Interface.Parameters[bufferOf(From.Root)].isPublicAt(*From.Offset);
  if (F[Load].Mem.Volatile || From.What == Origin::Several || HitsSecret)
    return Out = {true, {}, {}};

  constexpr size_t MostStores = 1024, MostRanges = 8;
  for (ValueId Writer : Writers)
    if ((Places[Writer] < Places[Load] ||
         Flow.mayFollow(blockOf(Writer), blockOf(Load))) &&
        (!addSource(Load, Writer, Out) ||
         Out.Repeated.size() + Out.Watched.size() > MostStores))
      return Out = {true, {}, {}};
  SmallSet<ValueId, MostRanges> Ranges;
  for (ValueId Store : Out.Watched)
    Ranges.insert(watchKey(Store));
  if (Ranges.size() > MostRanges)
    Out = {true, {}, {}};
  return Out;
}

} // namespace maskpass::dropin

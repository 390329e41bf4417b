//===- Slice.cpp - The part of an entry that decides what it touches ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Slice.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace maskpass::dropin {
namespace {

bool isArithmetic(const Inst &I) {
  return !I.isSecret() &&
         (isWordOperation(I.Code) || isAddressOperation(I.Code));
}

bool isComparable(const Visit &A, const Visit &B) {
  return A.Buffer == B.Buffer && A.Base == B.Base && A.Varying == B.Varying &&
         A.Bytes && B.Bytes;
}

int64_t endOf(const Visit &V) { return V.Fixed + V.Bytes; }

/// Appends New, or merges it into an earlier visit where that hides no hazard.
void append(std::vector<Step> &Steps, const Visit &New) {
  constexpr size_t Window = 256;
  bool MayMove = true;
  for (Step &Earlier : reverse(MutableArrayRef(Steps).take_back(Window))) {
    if (Earlier.Inst != NoValue)
      continue;
    Visit &Old = Earlier.Where;
    const bool Comparable = isComparable(Old, New);
    if (Comparable && Old.How == New.How) {
      const int64_t Begin = std::min(Old.Fixed, New.Fixed),
                    Bytes = std::max(endOf(Old), endOf(New)) - Begin;
      if (Bytes == Old.Bytes)
        return;
      if (MayMove && Bytes <= Old.Bytes + New.Bytes) {
        Old.Fixed = Begin;
        Old.Bytes = Bytes;
        return;
      }
    }
    if (Old.How != Usage::Read && Old.Buffer != New.Buffer)
      break;
    const bool Apart =
        Comparable && (endOf(Old) <= New.Fixed || endOf(New) <= Old.Fixed);
    MayMove &= Old.How == New.How || Apart;
  }
  Steps.push_back({NoValue, New});
}

} // namespace

Slice::Slice(const AccessTrace &Trace, const Signature &Interface,
             bool ResultInMemory)
    : Trace(Trace), Interface(Interface), F(Trace.Code.Functions[0]), Flow(F),
      Places(Trace.Code, Interface, Flow), Steps(F.Blocks.size()),
      Turns(F.Blocks.size(), Turn::Skip), Needed(F.Values.size()),
      Repeated(Needed), Watched(Needed), Unknown(Needed), OnAddress(Needed),
      Blind(F.Blocks.size()), Summed(Blind) {
  if (ResultInMemory)
    HiddenResult = F.Blocks[0].Params.back();
  WritesSecrets = any_of(Trace.Touches, [](const Touch &T) {
    return T.Writes && T.Buffer != Touch::PublicMemory;
  });
  findUnknown();
  findAddressDependent();
  findData();
  for (BlockId Id = 0; Id < Flow.exit(); ++Id)
    listSteps(Id);
  findNeeded();
}

/// What a loop computes is lost outside it, if it is not known when it ends.
bool Slice::isUnknown(ValueId V, BlockId User) const {
  const BlockId Home = Places.blockOf(V);
  return Unknown[V] ||
         (Home != User && any_of(Flow.deciders(Home), [&](BlockId Fork) {
            return Blind[Fork] && !binary_search(Flow.deciders(User), Fork);
          }));
}

bool Slice::isUnsure(BlockId B) const {
  return any_of(Flow.deciders(B), [&](BlockId Fork) { return Blind[Fork]; });
}

/// An arm that stays in a loop comes last, and a known test must end that loop.
std::optional<Turn> Slice::bothArms(BlockId Fork) const {
  if (Flow.isEndless(Fork))
    return std::nullopt;
  const bool One = Flow.loopsBack(Fork, 0), Zero = Flow.loopsBack(Fork, 1);
  auto EndsLoop = [&](BlockId Other) {
    return Flow.isFork(Other) && !Blind[Other] &&
           Flow.join(Other) == Flow.join(Fork) &&
           Flow.cyclesThrough(Fork, Other) &&
           Flow.loopsBack(Other, 0) != Flow.loopsBack(Other, 1);
  };
  if ((One && Zero) || ((One || Zero) && none_of(Flow.region(Fork), EndsLoop)))
    return std::nullopt;
  return One ? Turn::ZeroThenOne : Turn::OneThenZero;
}

bool Slice::isUnknownLoad(ValueId Load) {
  const LoadSources &From = Places.sourcesOf(Load);
  auto HasUnknown = [&](ValueId Store, unsigned Operand) {
    return isUnknown(F[Store].Args[Operand], Places.blockOf(Store));
  };
  auto IsSkipped = [&](ValueId Store) {
    return any_of(Flow.deciders(Places.blockOf(Store)),
                  [&](BlockId Fork) { return Summed[Fork]; });
  };
  return From.Opaque ||
         any_of(From.Repeated,
                [&](ValueId Store) {
                  return HasUnknown(Store, 0) || HasUnknown(Store, 1) ||
                         isUnsure(Places.blockOf(Store));
                }) ||
         any_of(From.Watched, [&](ValueId Store) {
           return HasUnknown(Store, 1) || IsSkipped(Store);
         });
}

void Slice::findUnknown() {
  for (size_t Before = ~size_t(0);;) {
    const size_t Now = Unknown.count() + Blind.count() + Summed.count();
    if (std::exchange(Before, Now) == Now)
      return;
    for (BlockId Id = 0; Id < Flow.exit(); ++Id) {
      const Block &B = F.Blocks[Id];
      auto IsUnknown = [&](ValueId V) { return isUnknown(V, Id); };
      for (ValueId V : B.Insts) {
        const Inst &I = F[V];
        const bool Loads = I.Code == Op::Load && !I.isSecret();
        if (!Unknown[V] &&
            ((!Loads && !isArithmetic(I)) || any_of(I.Args, IsUnknown) ||
             (Loads && isUnknownLoad(V))))
          Unknown.set(V);
      }
      for (const Edge &E : B.Edges)
        for (auto [Arg, Param] : zip_equal(E.Args, F.Blocks[E.To].Params))
          if (F[Param].isSecret() || IsUnknown(Arg))
            Unknown.set(Param);
      if (Summed[Id] || !Flow.isFork(Id) ||
          !(Flow.isEndless(Id) || IsUnknown(B.Value)))
        continue;
      Blind.set(Id);
      if (Flow.join(Id) != Flow.exit())
        for (ValueId Param : F.Blocks[Flow.join(Id)].Params)
          Unknown.set(Param);
      if (bothArms(Id))
        continue;
      Summed.set(Id);
      for (BlockId Inner : Flow.region(Id))
        for (ValueId V : concat<const ValueId>(F.Blocks[Inner].Params,
                                               F.Blocks[Inner].Insts))
          Unknown.set(V);
    }
  }
}

void Slice::findAddressDependent() {
  for (ValueId Param : F.Blocks[0].Params)
    OnAddress[Param] = Places.of(Param).What == Origin::Shares;
  auto Depends = [&](ValueId V) -> bool { return OnAddress[V]; };
  // The shares are null just where the plain pointer is.
  auto TestsNull = [&](const Inst &I) {
    return (I.Code == Op::Eq || I.Code == Op::Ne) &&
           F.constant(I.Args[1]) == 0u && Places.of(I.Args[0]).Offset == 0;
  };
  for (size_t Before = 0; Before != OnAddress.count();) {
    Before = OnAddress.count();
    for (auto [Id, B] : enumerate(F.Blocks)) {
      for (ValueId V : B.Insts)
        if (F[V].Code == Op::Load && !Unknown[V]
                ? any_of(
                      Places.sourcesOf(V).Repeated,
                      [&](ValueId Store) { return Depends(F[Store].Args[0]); })
                : isArithmetic(F[V]) && any_of(F[V].Args, Depends) &&
                      !TestsNull(F[V]))
          OnAddress.set(V);
      for (const Edge &E : B.Edges)
        for (auto [Arg, Param] : zip_equal(E.Args, F.Blocks[E.To].Params))
          if (OnAddress[Arg] && !F[Param].isSecret())
            OnAddress.set(Param);
      if (B.Ends == Block::Branch && OnAddress[B.Value] &&
          Flow.join(Id) != Flow.exit())
        for (ValueId Param : F.Blocks[Flow.join(Id)].Params)
          if (!F[Param].isSecret())
            OnAddress.set(Param);
    }
  }
}

void Slice::findData() {
  // A store to a local hands nothing on, if the dry run follows all its public
  // loads. A pointer is never read as a secret.
  DenseSet<uint32_t> Unfollowed = {0};
  for (ValueId V : Unknown.set_bits())
    if (F[V].Code == Op::Load && !F[V].isSecret())
      Unfollowed.insert(F[V].Mem.Region);
  for (BlockId Id = 0; Id < Flow.exit(); ++Id) {
    const Block &B = F.Blocks[Id];
    auto Note = [&](auto &Data, ValueId Key, ValueId V) {
      SeesAddresses |= OnAddress[V];
      if (OnAddress[V] && !F[V].Wide && !isUnknown(V, Id))
        Data[Key].push_back(V);
    };
    for (ValueId V : B.Insts)
      if (F[V].Code == Op::Store && (Places.ofAccess(V).What != Origin::Local ||
                                     Unfollowed.contains(F[V].Mem.Region)))
        Note(DataIn, V, F[V].Args[0]);
      else if (F[V].isSecret() && F[V].Code != Op::Load)
        for (ValueId Arg : F[V].Args)
          Note(DataIn, V, Arg);
    if (B.Ends == Block::Return && B.Value != NoValue)
      Note(DataOut, Id, B.Value);
    if (B.Ends != Block::Branch || !OnAddress[B.Value])
      continue;
    SeesAddresses = true;
    // A test that touches nothing can only choose between values.
    if (none_of(Flow.region(Id),
                [&](BlockId Inner) {
                  return any_of(F.Blocks[Inner].Insts, [&](ValueId V) {
                    return F[V].Code == Op::Touch;
                  });
                }) &&
        Flow.join(Id) != Flow.exit() &&
        any_of(F.Blocks[Flow.join(Id)].Params,
               [&](ValueId Param) { return F[Param].isSecret(); }))
      Note(DataOut, Id, B.Value);
  }
}

void Slice::addVisits(ValueId Marker, BlockId At, bool Sure,
                      std::vector<Visit> &Out) {
  const Touch &T = Trace.Touches[F[Marker].Imm];
  const ValueId Base = F[Marker].Args[0], Offset = F[Marker].Args[1];
  const bool Public = T.Buffer == Touch::PublicMemory;
  auto IsCall = [&](ValueId V) {
    return V > Marker && F[V].Code == Op::CallPlain;
  };
  if (Base == HiddenResult ||
      (T.Escapes && none_of(F.Blocks[Places.blockOf(Marker)].Insts, IsCall)))
    return;
  Visit V = {T.Buffer, Usage::Read, NoValue, NoValue, 0, T.Bytes};
  bool Placed = !T.Anywhere && !isUnknown(Offset, At);
  if ((Public || T.IfAtBase) && !isUnknown(Base, At)) {
    V.Base = Base;
  } else if (Public) {
    const Origin &From = Places.of(Base);
    if (From.What != Origin::Named)
      return;
    V.Base = From.Root;
    Placed &= From.Offset == 0;
  } else {
    Sure &= !T.IfAtBase;
  }

  if (Placed) {
    const bool Adds =
        F[Offset].Code == Op::Add && F.constant(F[Offset].Args[1]);
    const auto Fixed = F.constant(Adds ? F[Offset].Args[1] : Offset);
    V.Fixed = int32_t(Fixed.value_or(0));
    V.Varying = Adds ? F[Offset].Args[0] : Fixed ? NoValue : Offset;
    SeesAddresses |= OnAddress[Offset];
  } else {
    constexpr int64_t Farthest = 1 << 24;
    const int64_t Room =
        Public ? Farthest : Interface.Parameters[T.Buffer].Bytes;
    const int64_t End = T.Most + T.Bytes;
    V.Fixed = std::clamp<int64_t>(T.Least, 0, Room);
    V.Bytes = std::clamp(End, V.Fixed, Room) - V.Fixed;
    if (Public && End > Room)
      V.Bytes = 0;
    MayOverrun |= !Public && (T.Least < 0 || End > Room);
  }
  if (T.Escapes || (!T.Writes && (!Public || WritesSecrets)))
    Out.push_back(V);
  if (!T.Writes && !T.Escapes)
    return;
  V.How = Sure && Placed && !T.Escapes ? Usage::Write : Usage::MayWrite;
  MayWrite |= !Public && V.How == Usage::MayWrite;
  Out.push_back(V);
}

void Slice::listSteps(BlockId Id) {
  const bool Sure = !isUnsure(Id);
  std::vector<Visit> Visits;
  auto Flush = [&] {
    for (const Visit &V : std::exchange(Visits, {}))
      append(Steps[Id], V);
  };
  for (ValueId V : F.Blocks[Id].Insts) {
    if (F[V].Code == Op::Touch)
      addVisits(V, Id, Sure, Visits);
    else if (!Unknown[V] || DataIn.count(V) ||
             (F[V].Code == Op::Store && !F[F[V].Args[0]].isSecret()))
      Steps[Id].push_back({V, {}});
    Flush();
  }
  if (!Summed[Id])
    return;
  for (BlockId Inner : Flow.region(Id))
    for (ValueId V : F.Blocks[Inner].Insts)
      if (F[V].Code == Op::Touch)
        addVisits(V, Id, false, Visits);
  // Their order is not known, and this one has every hazard.
  std::stable_partition(Visits.begin(), Visits.end(),
                        [](const Visit &V) { return V.How != Usage::Read; });
  Flush();
}

void Slice::findNeeded() {
  std::vector<SmallVector<std::pair<BlockId, const Edge *>, 2>> Entries(
      Flow.exit());
  for (auto [Id, B] : enumerate(F.Blocks))
    for (const Edge &E : B.Edges)
      Entries[E.To].emplace_back(Id, &E);
  std::vector<ValueId> Work;
  BitVector Reached(Flow.exit()), Decided(Flow.exit());
  auto Need = [&](ValueId V) {
    if (V != NoValue && !Needed[V]) {
      Needed.set(V);
      Work.push_back(V);
    }
  };
  auto Decide = [&](BlockId Fork) {
    if (!Flow.isFork(Fork) || Decided[Fork] || Summed[Fork])
      return;
    Decided.set(Fork);
    Turns[Fork] = Blind[Fork] ? *bothArms(Fork) : Turn::Test;
    if (!Blind[Fork])
      Need(F.Blocks[Fork].Value);
  };
  auto Reach = [&](BlockId B) {
    if (!Reached[B])
      for_each(Flow.deciders(B), Decide);
    Reached.set(B);
  };
  auto NeedStore = [&](ValueId Store, BitVector &Set) {
    Set.set(Store);
    Reach(Places.blockOf(Store));
    Need(addressOf(F[Store]));
  };

  for (BlockId Id = 0; Id < Flow.exit(); ++Id) {
    SmallVector<ValueId> Roots(DataOut.lookup(Id));
    for (const Step &S : Steps[Id])
      if (S.Inst == NoValue)
        Roots.append({S.Where.Base, S.Where.Varying});
      else
        append_range(Roots, DataIn.lookup(S.Inst));
    for_each(Roots, Need);
    if (!Roots.empty())
      Reach(Id);
  }
  while (!Work.empty()) {
    const ValueId V = Work.back();
    Work.pop_back();
    const BlockId Home = Places.blockOf(V);
    Reach(Home);
    for_each(F[V].Args, Need);
    if (F[V].Code == Op::Param) {
      const std::vector<ValueId> &Params = F.Blocks[Home].Params;
      for (auto [From, E] : Entries[Home]) {
        Reach(From);
        Decide(From);
        Need(E->Args[find(Params, V) - Params.begin()]);
      }
    } else if (F[V].Code == Op::Load) {
      const LoadSources &From = Places.sourcesOf(V);
      for (ValueId Store : From.Watched)
        NeedStore(Store, Watched);
      for (ValueId Store : From.Repeated) {
        NeedStore(Store, Repeated);
        Need(F[Store].Args[0]);
      }
    }
  }
  for (std::vector<Step> &List : Steps)
    erase_if(List, [&](const Step &S) {
      return S.Inst != NoValue && !Needed[S.Inst] && !Repeated[S.Inst] &&
             !Watched[S.Inst] && !DataIn.count(S.Inst);
    });
}

} // namespace maskpass::dropin

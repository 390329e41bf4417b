//===- ShareLoop.cpp - Repeats a pass for the other shares ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ShareLoop.h"

#include "Cuts.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {
namespace {

/// On fewer shares, proving two passes apart costs more than it saves.
constexpr unsigned MinShares = 12;
constexpr int MaxFailures = 2;
constexpr unsigned MaxSurprises = 3;

bool isWholeWord(const Operation &Op, const Spot &At) {
  return Op.Bytes == 4 && At.Terms == 0 && At.At.Offset % 4 == 0 &&
         (At.In == Spot::Stack || At.In == Spot::Secret);
}

bool isShare(const KeptWords &Kept, Value V) {
  return V.kind() == Value::Kept && Kept.meaningOf(V).Is == Meaning::Share;
}

/// Whether all that is known of the two is the same, but for the share index.
bool areAlike(const KeptWords &Kept, Value A, Value B) {
  if (A.kind() != Value::Kept || B.kind() != Value::Kept)
    return false;
  const KeptWord &One = Kept[A.serial()], &Other = Kept[B.serial()];
  return Value::kept(A.serial(), B.word()) == A &&
         One.Means.Detail == Other.Means.Detail &&
         One.Support == Other.Support && One.Constant == Other.Constant;
}

} // namespace

/// The words of a repeated pass, by those of the proved one.
class Counterparts {
public:
  Counterparts(KeptWords &Kept, unsigned Shares) : Kept(Kept), Shares(Shares) {}

  /// How much higher the share indices are, once a load has told.
  std::optional<unsigned> Shift;

  bool match(Value Proved, Value Loaded) {
    if (!areAlike(Kept, Proved, Loaded) || !isShare(Kept, Loaded))
      return false;
    const unsigned Index = Kept.meaningOf(Loaded).Index;
    if (!Shift)
      Shift = (Shares + Index - Kept.meaningOf(Proved).Index) % Shares;
    return Index == indexFor(Proved) &&
           Known.try_emplace(Proved.serial(), Loaded.serial()).first->second ==
               Loaded.serial();
  }

  unsigned indexFor(Value Proved) const {
    return (Kept.meaningOf(Proved).Index + *Shift) % Shares;
  }

  Value of(Value Proved) {
    const auto [Entry, IsNew] = Known.try_emplace(Proved.serial());
    if (IsNew) {
      KeptWord New = Kept[Proved.serial()];
      New.Input = 0;
      New.Means.Index = indexFor(Proved);
      Entry->second = Kept.add(New);
    }
    return Value::kept(Entry->second, Proved.word());
  }

private:
  KeptWords &Kept;
  const unsigned Shares;
  SmallDenseMap<Serial, Serial, 64> Known;
};

/// Writes down a pass as the machine runs it.
class Recorder final : public Machine::Observer {
public:
  Recorder(Search &Run, Path &P) : Run(Run), P(P), Before(P.Core) {}

  void starts(const binary::Instruction &I, unsigned Position) override {
    const Operation &Op = I.Operations[Position];
    const bool Moves =
        Op.Code == Opcode::Load || (Op.Code == Opcode::Store && Op.C.isPlain());
    // A narrow load would also put the bytes around it on the bus.
    Fits &= I.Guard.isAlways() && (Op.computes() || (Moves && Op.Bytes == 4));
    OnShares = any_of(std::array{Op.A, Op.B, Op.C},
                      [&](Operand X) { return !isPublic(X.From); });
    if (!OnShares || !Op.computes())
      return;
    for (const Operand X : {Op.A, Op.B, Op.C}) {
      if (X.isConstant() || !isPublic(X.From))
        continue;
      Fits &= !isFlagOrHidden(X.From);
      if (Fits)
        add(Step::Needs, Position, X.From,
            P.Open->numberOf(P.Core.Words[X.From]));
    }
  }

  void ends(const binary::Instruction &I, unsigned Position) override {
    const Operation &Op = I.Operations[Position];
    if (!Fits)
      return;
    const bool Stores = Op.Code == Opcode::Store;
    const Location Result = Stores ? Op.C.From : Op.To;
    if (isPublic(Result)) {
      Fits &= !OnShares;
      add(Step::Public, Position);
    } else if (Op.computes()) {
      add(Step::Writes, Position);
    } else {
      Fits &= (Stores || !OnShares) && !isFlagOrHidden(Result);
      add(Stores ? Step::Stores : Step::Loads, Position);
      P.Watched.push_back(P.Core.Words[Result]);
    }
  }

  /// Has the pass proved. Nothing unless it only computes on shares.
  std::optional<ShareLoop::Pass> finish() {
    const bool IsProved = meetsOnlyShares() && cut(Run, P, Ending::Optional);
    dropUnread();
    ShareLoop::Pass Made = {std::move(Steps), std::exchange(P.Watched, {}),
                            std::move(Before), P.Core, std::move(Met)};
    const bool HasRandoms = P.HasKeptRandoms;
    reviveRandoms(Run, P);
    if (!IsProved || HasRandoms || !Run.Findings.empty())
      return std::nullopt;
    const auto IsShare = [&](Value V) { return isShare(Run.Kept, V); };
    const auto LeavesShares = [&](ArrayRef<Value> Old, ArrayRef<Value> New) {
      return all_of(zip_equal(Old, New), [&](auto Both) {
        const auto &[Was, Is] = Both;
        return P.Open->isPublic(Is) || IsShare(Is) ||
               (Is == Was && Is.kind() == Value::Kept);
      });
    };
    if (Made.Moved.empty() || !all_of(Made.Moved, IsShare) ||
        !LeavesShares(Made.Before.Words, Made.After.Words) ||
        !LeavesShares(Made.Before.Latches, Made.After.Latches))
      return std::nullopt;
    return Made;
  }

private:
  using Step = ShareLoop::Step;

  bool isPublic(Location At) const {
    return isFlagOrHidden(At) ? P.Core.Flags[At - FirstFlag].isPublic()
                              : P.Open->isPublic(P.Core.Words[At]);
  }

  void add(Step::Kind Does, unsigned Position, Location From = NoLocation,
           Number Equal = {}) {
    Steps.push_back({Does, uint8_t(Position), From, P.Open->Graph.Site, Equal,
                     uint32_t(P.Watched.size())});
  }

  /// Most flags and separators are overwritten before anything reads them.
  void dropUnread() {
    std::bitset<NumLocations> Overwritten;
    std::vector<Step> Left;
    for (const Step &Each : reverse(Steps)) {
      const Operation &Op =
          Run.Entry.Code[Each.Site].What->Operations[Each.Position];
      if (Each.Does == Step::Needs) {
        Overwritten.reset(Each.From);
      } else if (Op.computes() && Overwritten[Op.To]) {
        continue;
      } else {
        if (Op.Code != Opcode::Store)
          Overwritten.set(Op.To);
        if (Each.Does != Step::Writes)
          Overwritten.reset(Op.A.From).reset(Op.B.From);
        if (Each.Does == Step::Public)
          Overwritten.reset(Op.C.From);
      }
      Left.push_back(Each);
    }
    Steps.assign(Left.rbegin(), Left.rend());
  }

  /// Whether all the words that it has met are shares. Fills in Met.
  bool meetsOnlyShares() {
    const Trace &Graph = P.Open->Graph;
    if (!Fits || Graph.Randoms != 0 || !Graph.Revealed.empty() ||
        !P.Views.empty())
      return false;
    return all_of(seq(1u, Graph.size()), [&](NodeId Id) {
      if (Graph[Id].Op != NodeOp::Input && Graph[Id].Op != NodeOp::Carried)
        return true;
      const Serial Own = P.Open->serialOf(Id);
      Met.insert(Own);
      return Own != 0 && isShare(Run.Kept, Value::kept(Own));
    });
  }

  Search &Run;
  Path &P;
  CoreState Before;
  std::vector<Step> Steps;
  DenseSet<Serial> Met;
  bool Fits = true, OnShares = false;
};

bool ShareLoop::agree(const Search &Run, const Pass &A, const Pass &B) {
  const auto SameStep = [](const Step &X, const Step &Y) {
    return X.Does == Y.Does && X.Site == Y.Site && X.Equal == Y.Equal;
  };
  const auto SameWord = [&](Value X, Value Y) {
    return areAlike(Run.Kept, X, Y);
  };
  return Run.Kept.meaningOf(A.Moved[0]).Index !=
             Run.Kept.meaningOf(B.Moved[0]).Index &&
         std::equal(A.Steps.begin(), A.Steps.end(), B.Steps.begin(),
                    B.Steps.end(), SameStep) &&
         std::equal(A.Moved.begin(), A.Moved.end(), B.Moved.begin(),
                    B.Moved.end(), SameWord);
}

/// What the proved pass has not met may be anything.
bool ShareLoop::mayStart(Pass &Proved, Path &P, Counterparts &Words) {
  const auto Fit = [&](const auto &Then, const auto &Now) {
    return std::equal(Then.begin(), Then.end(), Now.begin(),
                      [&](Value Was, Value Is) {
                        if (Was.kind() == Value::Kept)
                          return !Proved.hasMet(Was) || Words.match(Was, Is);
                        return Was == Is || P.Open->isPublic(Is);
                      });
  };
  return P.Views.empty() && Fit(Proved.Before.Words, P.Core.Words) &&
         Fit(Proved.Before.Latches, P.Core.Latches) &&
         all_of(zip_equal(Proved.Before.Flags, P.Core.Flags), [](auto Both) {
           return !std::get<0>(Both).isPublic() || std::get<1>(Both).isPublic();
         });
}

bool ShareLoop::repeat(Search &Run, Path &P, Machine &Core, Pass &Proved,
                       Counterparts &Words) {
  const Value Unread = Value::anyShare(Value::NoIndex);
  const auto MayOverwrite = [&](const Spot &At, Value New) {
    if (Run.Entry.Asked.Leakage == Model::Value)
      return true;
    const Value Old = Core.memory().peek(At, 4);
    return P.Open->isPublic(Old) ||
           (isShare(Run.Kept, Old) &&
            Run.Kept.meaningOf(Old).Index == Words.indexFor(New));
  };
  for (const Step &Each : Proved.Steps) {
    Site &Here = Run.Entry.Code[Each.Site];
    const Operation &Op = Here.What->Operations[Each.Position];
    if (Each.Does == Step::Needs) {
      if (P.Open->numberOf(P.Core.Words[Each.From]) != Each.Equal)
        return false;
      continue;
    }
    if (Each.Does == Step::Writes) {
      if (isFlagOrHidden(Op.To))
        P.Core.Flags[Op.To - FirstFlag].Sources = {Unread};
      else
        P.Core.Words[Op.To] = Unread;
      continue;
    }
    P.Open->Graph.Site = Each.Site;
    if (Each.Does == Step::Public) {
      if (!Core.performInPublic(Here, Each.Position))
        return false;
      continue;
    }
    const std::optional<Spot> At = Core.spotOf(Op);
    if (!At || !isWholeWord(Op, *At))
      return false;
    ++Run.Instructions;
    if (Each.Does == Step::Loads) {
      if (!Words.match(Proved.Moved[Each.Word], Core.memory().load(*At, 4)))
        return false;
      P.Core.Words[Op.To] = Unread;
    } else if (Words.Shift && MayOverwrite(*At, Proved.Moved[Each.Word])) {
      Core.memory().store(*At, 4, Words.of(Proved.Moved[Each.Word]),
                          Here.What->MovesStack);
    } else {
      return false;
    }
  }
  if (!Words.Shift)
    return false;

  const auto IsOwn = [&](Value Was, Value Left) {
    return Left.kind() == Value::Kept && (Left != Was || Proved.hasMet(Was));
  };
  for (auto [Held, Was, Left] :
       zip_equal(P.Core.Words, Proved.Before.Words, Proved.After.Words))
    if (IsOwn(Was, Left))
      Held = Words.of(Left);
  for (auto [Held, Was, Left] :
       zip_equal(P.Core.Latches, Proved.Before.Latches, Proved.After.Latches))
    if (IsOwn(Was, Left))
      Held = Words.of(Left);
    else if (P.Open->isPublic(Left))
      Held = {};
  ++Run.SecretSteps;
  return true;
}

size_t ShareLoop::runPass(Search &Run, Path &P, ArrayRef<SiteId> Body,
                          Machine &Core, Machine::Outcome &Last) {
  // The first pass differs, since only share 0 takes in constants.
  if (GaveUp || Body.empty() || P.Open->Graph.shares() < MinShares ||
      Run.Entry.Surprises >= MaxSurprises || ++Passes == 1)
    return 0;
  int &Failures = Run.Entry.Code[Body[0]].FailedRepeats;
  Counterparts Words(Run.Kept, P.Open->Graph.shares());
  if (Repeats && mayStart(*Proved, P, Words)) {
    if (!repeat(Run, P, Core, *Proved, Words)) {
      Failures = INT_MAX;
      ++Run.Entry.Surprises;
      Run.Interrupted = Search::Lesson;
    }
    return Body.size();
  }

  GaveUp = true;
  if (Repeats || Failures > MaxFailures || !P.Views.empty() ||
      !cut(Run, P, Ending::Optional))
    return 0;
  if (P.HasKeptRandoms) {
    reviveRandoms(Run, P);
    ++Failures;
    return 0;
  }
  Recorder Notes(Run, P);
  Core.Watcher = &Notes;
  size_t Ran = 0;
  while (Ran < Body.size() && (Last = Core.step(Body[Ran])) == Machine::Done)
    ++Ran;
  Core.Watcher = nullptr;
  std::optional<Pass> Next = Ran == Body.size() ? Notes.finish() : std::nullopt;
  P.Watched.clear();
  GaveUp = !Next || (Proved && !agree(Run, *Proved, *Next));
  Repeats = !GaveUp && Proved;
  Failures += GaveUp ? 1 : Repeats ? -1 : 0;
  Proved = std::move(Next);
  return Ran;
}

} // namespace maskpass::verify

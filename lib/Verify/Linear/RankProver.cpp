//===- RankProver.cpp - Judges segments on two shares ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The ranks of the masks carry the proof from one segment to the next.
/// Under the linear scheme they are all of it, since they count only the call's
/// own random words. Other code may also rely on its inputs' masks, and has its
/// probes decided by their distributions where the ranks fall short.

#include "Follow.h"
#include "LastRefresh.h"
#include "Survey.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

using namespace ranks;

constexpr size_t MaxReported = 16, MaxContextBytes = 1 << 28;
constexpr unsigned MaxWeakenings = 48;

Finding undecided(Problem Kind, const char *Message) {
  return {Status::Undecided, Kind, std::nullopt, std::nullopt, Message, {}};
}

/// What is Passing has no probe, but the next segment may read it.
std::vector<Probe> probesOf(const Trace &Segment, ArrayRef<NodeId> Live) {
  std::vector<Probe> Probes = allProbes(Segment);
  for (const NodeId Id : Live)
    if (Segment[Id].Passing)
      Probes.push_back(
          {TracedWord::of(Id), {}, Segment[Id].Site, std::nullopt});
  return Probes;
}

void reportBrokenPromises(const Trace &Segment, const Followed &Ranks,
                          std::vector<Finding> &Findings) {
  if (Ranks.GaveUp)
    Findings.push_back(undecided(Problem::Unsupported,
                                 "too many random words are in use at once"));
  for (const auto &[Id, Index] :
       ArrayRef(Ranks.NoShares).take_front(MaxReported))
    Findings.push_back(Segment.finding(
        Status::Undecided, Problem::Isolation, Segment[Id].Site,
        "the result is stored as share " + Twine(Index) +
            ", but was not shown safe beside all other such shares",
        {Id}));
  for (const NodeId Id : ArrayRef(Ranks.StillMasked).take_front(MaxReported))
    Findings.push_back(Segment.finding(
        Status::Undecided, Problem::Value, Segment[Id].Site,
        "the result looks declassified, but may still depend on a mask"));
}

class RankProver final : public Prover {
public:
  RankProver(const Request &Asked, bool RanksAlone, bool Forgets)
      : Asked(Asked), RanksAlone(RanksAlone), Contexts(1) {
    Contexts[0].Symmetric = !RanksAlone;
    Contexts[0].Forgets = Forgets;
    if (Forgets)
      Now = Stage::Proving;
  }

  Meaning input(SecretWord, unsigned Share) override {
    return Meaning::share(Share);
  }

  Closed close(Trace &Segment, ArrayRef<NodeId> AllLive, Ending How) override {
    // Such a word is as good as one that the next segment draws.
    const BitVector Unread = unreadRandoms(Segment);
    SmallVector<NodeId> Live;
    copy_if(AllLive, std::back_inserter(Live),
            [&](NodeId Id) { return !Unread[Id]; });
    if (Now == Stage::BeforeAnyJoin && How == Ending::Join)
      Now = Stage::Surveying;
    Closed Result;
    if (Now == Stage::Surveying)
      Result.Live = Fates.close(Segment, Live);
    else if (!RanksAlone && How == Ending::WholeReturn)
      Result = closeWholePath(Segment);
    else
      Result = closeByRanks(Segment, Live, How);
    Result.Live.resize(Live.size(), Meaning::other());
    for (const auto &[Index, Id] : enumerate(AllLive))
      if (Unread[Id])
        Result.Live.insert(Result.Live.begin() + Index,
                           {Meaning::Random, 0, 0});
    Result.Stale.resize(Segment.Outputs.size());
    if (How == Ending::Abandoned)
      erase_if(Result.Findings,
               [](const Finding &F) { return F.Severity != Status::Flawed; });
    FellShort |= How != Ending::WholeReturn && !Result.Findings.empty();
    return Result;
  }

  bool joinsAllWords() const override { return true; }

  bool join(uint64_t Point, MutableArrayRef<JoinedWord> Words,
            uint32_t &KeptContext, uint32_t ArrivingContext) override {
    if (Now == Stage::Surveying) {
      for (JoinedWord &W : Words)
        for (Meaning *Each : {&W.Kept, &W.Arriving})
          if (Each->Is == Meaning::Random)
            *Each = Meaning::other();
      return Fates.join(Point, Words);
    }
    const Context &Kept = Contexts[KeptContext];
    std::vector<Fate> Ahead;
    for (const JoinedWord &W : Words)
      Ahead.push_back(Kept.Weakened < MaxWeakenings
                          ? Fates.fateOf(Point, W.Location)
                          : Fate::Dead);
    std::vector<JoinedWord> After = Words.vec();
    Context Own = withRandoms(Kept, After, &JoinedWord::Kept);
    Context Other =
        withRandoms(Contexts[ArrivingContext], After, &JoinedWord::Arriving);
    Context Joined =
        joinContexts(After, Ahead, std::move(Own), std::move(Other), New);
    const auto SameMeaning = [](const JoinedWord &A, const JoinedWord &B) {
      return A.Kept == B.Kept;
    };
    if (Joined == Kept &&
        std::equal(After.begin(), After.end(), Words.begin(), SameMeaning))
      return false;
    copy(After, Words.begin());
    Joined.Weakened = Kept.Weakened + 1;
    KeptContext = keep(std::move(Joined));
    return true;
  }

  bool needsWholePaths() const override { return FellShort; }

  bool runsAgain() override {
    if (std::exchange(Now, Stage::Proving) != Stage::Surveying)
      return false;
    OutputsUniform = true;
    FellShort = false;
    return true;
  }

  Proof finish() override {
    Proof Result;
    const auto Claim = [&](const char *Property, const char *Evidence) {
      Result.Claims.push_back({Property, Evidence});
    };
    Claim("values", "each word's distribution is independent of the secrets");
    if (Asked.Leakage == Model::Transition)
      Claim("transitions", "so is the XOR of any two successive words");
    if (RanksAlone)
      Claim("masks", "only this call's random words hide a product");
    if (Reveals)
      Result.Assumptions.emplace_back(
          "the code is correct, so that what it declassifies does not depend "
          "on the masks in memory");
    if (OutputsUniform)
      Claim("outputs", Asked.HandWritten ? "their masks are jointly uniform"
                                         : "their masks are fresh");
    else if (Asked.HandWritten)
      Result.Assumptions.emplace_back(
          "the outputs are refreshed before they are used again: their masks "
          "were not shown uniform");
    else
      Result.Findings.push_back(
          undecided(Problem::Composition,
                    "the masks of the outputs were not shown fresh"));
    return Result;
  }

private:
  /// A random word may be both shares of a constant, so it gets masks.
  Context withRandoms(Context Known, MutableArrayRef<JoinedWord> Words,
                      Meaning JoinedWord::*Side) {
    std::map<uint32_t, Meaning> Named;
    for (JoinedWord &W : Words) {
      Meaning &Means = W.*Side;
      if (Means.Is != Meaning::Random)
        continue;
      const auto [Entry, IsNew] = Named.try_emplace(Means.Detail / 32);
      if (IsNew) {
        Bits Masks;
        for (Bit &Each : Masks)
          Each = New.mask(Known.Columns++);
        Entry->second = Known.remember(Sum::of(Word(std::move(Masks))));
      }
      Means = Entry->second.rotated(int(Means.Detail % 32));
    }
    return Known;
  }

  /// With no room left it is forgotten, and its details say nothing.
  uint32_t keep(Context Known) {
    for (const Word &W : Known.Words)
      ContextBytes += W.ownBytes();
    if (Known.Words.empty() || ContextBytes > MaxContextBytes)
      return 0;
    Contexts.push_back(std::move(Known));
    return Contexts.size() - 1;
  }

  /// Nothing outlives it, so the ranks only help with what is left over.
  Closed closeWholePath(const Trace &Segment) {
    std::vector<Probe> Probes = allProbes(Segment);
    bool Uniform = proveByCuts(Segment, Probes, /*WithOutputs=*/true);
    if (!Probes.empty() || !Uniform) {
      Context Known = Contexts[Segment.Context];
      Followed Ranks = followMasks(Segment, Probes, {}, Known, New);
      if (!Ranks.GaveUp && Ranks.StillMasked.empty()) {
        Probes = std::move(Ranks.Open);
        Uniform |= !is_contained(Ranks.Stale, true);
      }
    }
    Closed Result;
    if (!Probes.empty() || !Uniform) {
      const FirstOrderResult Exact =
          checkFirstOrder(Segment, std::move(Probes), !Uniform);
      Result.Findings = findingsOf(Segment, Exact);
      Uniform |= Exact.OutputsUniform;
    }
    OutputsUniform &= Uniform || !Result.Findings.empty();
    return Result;
  }

  Closed closeByRanks(const Trace &Segment, ArrayRef<NodeId> Live, Ending How) {
    Context Known = Contexts[Segment.Context];
    Known.Weakened = 0;
    Followed Ranks =
        followMasks(Segment, probesOf(Segment, Live), Live, Known, New);

    acceptLastRefreshes(Segment, Ranks.Stale);
    Reveals |= !Segment.Revealed.empty();
    FirstOrderResult Left;
    if (!RanksAlone && !Ranks.Open.empty())
      proveByCuts(Segment, Ranks.Open, /*WithOutputs=*/false, Given::Anything);
    if (!RanksAlone && !Ranks.Open.empty()) {
      Left = checkFirstOrder(Segment, std::move(Ranks.Open), false);
    } else if (!Ranks.Open.empty()) {
      Left.Open = onePerPlace(Ranks.Open, MaxReported);
      Left.Leaks = findLeaksBySampling(Segment, Left.Open);
    }
    Closed Result;
    Result.Findings = findingsOf(Segment, Left);
    reportBrokenPromises(Segment, Ranks, Result.Findings);
    if (How == Ending::Abandoned)
      return Result;

    Result.Live = std::move(Ranks.Live);
    if (Asked.HandWritten)
      OutputsUniform &= !is_contained(Ranks.Stale, true);
    else if (How != Ending::WholeReturn)
      Result.Stale = std::move(Ranks.Stale);
    else
      for (const auto &[Out, Stale] : zip(Segment.Outputs, Ranks.Stale))
        if (Stale)
          Result.Findings.push_back(Segment.finding(
              Status::Flawed, Problem::Composition, Out.Site,
              Segment.nameOf(Out.Where) +
                  " is returned without fresh masks, so it is not safe as the "
                  "next call's input"));
    if (How == Ending::Join)
      Result.Context = keep(std::move(Known));
    return Result;
  }

  const Request &Asked;
  const bool RanksAlone;
  /// Code without a join needs no survey, and is proved in the first run.
  enum class Stage : uint8_t { BeforeAnyJoin, Surveying, Proving };
  Stage Now = Stage::BeforeAnyJoin;
  Survey Fates;
  /// Far from the variables that joins make.
  Variables New{uint64_t(1) << 48};
  std::deque<Context> Contexts;
  size_t ContextBytes = 0;
  bool OutputsUniform = true, Reveals = false, FellShort = false;
};

} // namespace

std::unique_ptr<Prover> makeFirstOrderProver(const Request &Asked,
                                             MoveTable &) {
  return std::make_unique<RankProver>(Asked, /*RanksAlone=*/false,
                                      /*Forgets=*/false);
}

std::unique_ptr<Prover> makeForgetfulProver(const Request &Asked, MoveTable &) {
  return std::make_unique<RankProver>(Asked, /*RanksAlone=*/false,
                                      /*Forgets=*/true);
}

std::unique_ptr<Prover> makeLinearProver(const Request &Asked, MoveTable &) {
  return std::make_unique<RankProver>(Asked, /*RanksAlone=*/true,
                                      /*Forgets=*/false);
}

} // namespace maskpass::verify

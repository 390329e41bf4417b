//===- TwoShareProver.cpp - Judges segments by their distributions --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "../Prover.h"
#include "FirstOrder.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

class TwoShareProver final : public Prover {
public:
  explicit TwoShareProver(const Request &Asked) : Asked(Asked) {}

  Meaning input(SecretWord, unsigned Share) override {
    return Meaning::share(Share);
  }

  Closed close(Trace &Segment, ArrayRef<NodeId> Live, Ending How) override {
    const bool Whole = How == Ending::WholeReturn;
    std::vector<Probe> Probes = allProbes(Segment);
    for (const NodeId Id : Live)
      if (Segment[Id].Passing)
        Probes.push_back(
            {TracedWord::of(Id), {}, Segment[Id].Site, std::nullopt});
    const FirstOrderResult Exact =
        checkFirstOrder(Segment, std::move(Probes), Whole);
    Closed Result;
    Result.Findings = findingsOf(Segment, Exact);
    Result.Live.assign(Live.size(), Meaning::other());
    Result.Stale.assign(Segment.Outputs.size(), false);
    Parted |= !Whole && How != Ending::Abandoned;
    OutputsUniform &= How == Ending::Abandoned || Exact.OutputsUniform;
    return Result;
  }

  bool join(MutableArrayRef<JoinedWord> Words, uint32_t &, uint32_t) override {
    bool Changed = false;
    for (JoinedWord &Word : Words)
      Changed |= std::exchange(Word.Kept, Meaning::other()) != Meaning::other();
    return Changed;
  }

  bool needsWholePaths() const override { return true; }

  Proof finish() override {
    Proof Result;
    const auto Doubt = [&](Problem Kind, const char *Message) {
      Result.Findings.push_back(
          {Status::Undecided, Kind, std::nullopt, std::nullopt, Message, {}});
    };
    Result.Claims.push_back(
        {"values", "each word's distribution is independent of the secrets"});
    if (Asked.Leakage == Model::Transition)
      Result.Claims.push_back(
          {"transitions", "so is the XOR of any two successive words"});
    if (Parted)
      Doubt(Problem::Unsupported,
            "distributions are only followed on whole paths");
    else if (OutputsUniform)
      Result.Claims.push_back(
          {"outputs", Asked.HandWritten ? "their masks are jointly uniform"
                                        : "their masks are fresh"});
    else if (Asked.HandWritten)
      Result.Assumptions.emplace_back(
          "the outputs are refreshed before they are used again: their masks "
          "were not shown uniform");
    else
      Doubt(Problem::Composition,
            "the masks of the outputs were not shown fresh");
    return Result;
  }

private:
  const Request &Asked;
  bool Parted = false, OutputsUniform = true;
};

} // namespace

std::unique_ptr<Prover> makeFirstOrderProver(const Request &Asked,
                                             MoveTable &) {
  return std::make_unique<TwoShareProver>(Asked);
}

std::unique_ptr<Prover> makeLinearProver(const Request &Asked,
                                         MoveTable &Moves) {
  return makeFirstOrderProver(Asked, Moves);
}

} // namespace maskpass::verify

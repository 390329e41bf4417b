//===- LeakTest.cpp - The fixed-versus-random test and its report ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"
#include "Json.h"
#include "Reduction.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace maskpass::sim {
namespace {

/// Without masks, even one secret bit shows in far fewer.
constexpr uint64_t ControlTraces = 500;

struct Findings {
  uint64_t Traces = 0;
  double MaxT = 0;
  size_t Leaking = 0, ByKind[NumSampleKinds] = {};
  /// The first leaking sample of each instruction and kind, with its t.
  std::vector<std::pair<size_t, double>> Sites;
};

Findings analyse(const Survey &First, const Welch &Statistics, size_t Sites) {
  Findings Found;
  Found.Traces = Statistics.traces();
  std::set<std::pair<uint32_t, SampleKind>> Seen;
  for (size_t I = 0; I < First.Origins.size(); ++I) {
    const double T = Statistics.t(I);
    Found.MaxT = std::max(Found.MaxT, std::abs(T));
    if (!Statistics.leaks(I))
      continue;
    const SampleKind Kind = First.Origins[I].Kind;
    ++Found.Leaking;
    ++Found.ByKind[unsigned(Kind)];
    if (Found.Sites.size() < Sites &&
        Seen.insert({First.instructionOf(I).Address, Kind}).second)
      Found.Sites.emplace_back(I, T);
  }
  return Found;
}

class LeakTest {
public:
  LeakTest(const Firmware &Code, const Options &O, const Settings *Masking)
      : Code(Code), O(O), Masking(Masking) {
    const Model Default = Masking ? Masking->Leakage : Model::Value;
    const bool Transitions = O.Leakage.value_or(Default) == Model::Transition;
    Setup = {&Code,
             O.Machine,
             {Transitions, O.AluResult},
             {},
             O.OnlyUnicorn.value_or(false)};
  }

  Expected<int> run() {
    if (Error E = prepare())
      return E;
    std::optional<Recorder> Files;
    if (!O.Record.Folder.empty())
      if (Error E =
              Files.emplace(O.Record, Setup, First).open(O.Campaign.Traces))
        return E;
    Expected<CampaignResult> Result =
        runCampaign(Setup, First, O.Campaign, Files ? &*Files : nullptr);
    if (!Result)
      return Result.takeError();
    if (Result->Divergence)
      return reportDivergence(*Result->Divergence);
    if (Files)
      if (Error E = Files->finish(Result->Statistics, Masking))
        return E;

    Found = analyse(First, Result->Statistics, O.Sites);
    if (!Found.Leaking && (O.Control || Masking))
      if (Error E = runControl())
        return E;
    O.Json ? printJson() : printText();
    return status();
  }

private:
  Error prepare() {
    if (O.AluResult && !Setup.Model.Transitions)
      return createStringError("--alu-result needs --model transition");
    if (Error E = survey(Setup).moveInto(First))
      return E;
    (O.Json ? errs() : outs()) << First.Console;
    if (!O.OnlyUnicorn.value_or(true) && !First.Interpretable)
      return createStringError(
          "the interpreter cannot run this firmware (see --engine)");
    if (O.Machine.Board.HeldShares == 0 || Masking->Masking == Scheme::Sliced)
      return Error::success();
    return findLiveDraws(Setup, First).moveInto(Setup.LiveDraws);
  }

  Error runControl() {
    Experiment MasksOff = Setup;
    MasksOff.Config.Board.Rng = RngMode::Zero;
    // A polled generator that is always ready gives another path.
    Expected<Survey> Path = survey(MasksOff);
    if (!Path)
      return Path.takeError();
    Expected<CampaignResult> Result = runCampaign(
        MasksOff, *Path,
        {std::min(O.Campaign.Traces, ControlTraces), O.Campaign.Jobs});
    if (!Result)
      return Result.takeError();
    if (Result->Divergence)
      return createStringError("with masks off, traces part at " +
                               Code.locate(Result->Divergence->Address));
    Control = analyse(*Path, Result->Statistics, 0);
    return Error::success();
  }

  ExitStatus status() const {
    if (Found.Leaking)
      return FlawFound;
    return Control && !Control->Leaking ? Undecided : NothingFound;
  }

  StringRef verdict() const {
    return status() == FlawFound   ? "leaks"
           : status() == Undecided ? "inconclusive"
                                   : "clean";
  }

  void printTotals(Fields &F, const Findings &Of) const {
    F["traces"] << Of.Traces;
    if (&Of == &Found) {
      F["instructions"] << First.Path.size();
      F["samples"] << First.Origins.size();
    }
    F["max_t"] << format("%.2f", Of.MaxT);
    F["leaking"] << Of.Leaking;
  }

  void printKinds(raw_ostream &OS) const {
    Fields F(OS, O.Json);
    for (unsigned Kind = 0; Kind < Setup.Model.kinds(); ++Kind)
      F[nameOf(SampleKind(Kind))] << Found.ByKind[Kind];
  }

  std::string describe(const Instruction &I) const {
    const std::string Source = Code.sourceOf(I.Address);
    return Code.locate(I.Address) + ": " + I.Text +
           (Source.empty() ? "" : "  (" + Source + ")");
  }

  void describe(Fields &F, const Instruction &I) const {
    F.text("where", Code.locate(I.Address));
    F.text("instruction", I.Text);
    F.text("source", Code.sourceOf(I.Address));
  }

  void printText() const {
    Fields Totals(outs() << verdict() << ": ", false);
    printTotals(Totals, Found);
    printKinds(outs() << "\nby kind: ");
    outs() << "\n";
    for (const auto &[Sample, T] : Found.Sites) {
      const Origin &At = First.Origins[Sample];
      outs() << format("  t=%-8.1f ", T) << left_justify(nameOf(At.Kind), 18)
             << format(" step %-6u ", At.Step)
             << describe(First.instructionOf(Sample)) << "\n";
    }
    if (!Control)
      return;
    Fields Line(outs() << "control with masks off "
                       << (Control->Leaking
                               ? "leaks, as it must: "
                               : "does not leak, so the test saw no secret: "),
                false);
    printTotals(Line, *Control);
    outs() << "\n";
  }

  void printJson() const {
    {
      Fields F(outs(), true);
      F.text("verdict", verdict());
      printTotals(F, Found);
      printKinds(F["by_kind"]);
      F.list("sites", Found.Sites, [&](Fields &Site, const auto &Each) {
        const Origin &At = First.Origins[Each.first];
        Site["t"] << format("%.1f", Each.second);
        Site.text("kind", nameOf(At.Kind));
        Site["step"] << At.Step;
        describe(Site, First.instructionOf(Each.first));
      });
      F.text("model", Setup.Model.Transitions ? "transition" : "value");
      if (Control) {
        Fields Inner(F["control"], true);
        printTotals(Inner, *Control);
      }
    }
    outs() << "\n";
  }

  int reportDivergence(const Instruction &I) const {
    if (O.Json) {
      Fields F(outs(), true);
      F.text("verdict", "not_constant_time");
      describe(F, I);
    } else {
      outs() << "not constant time: traces part at " << describe(I);
    }
    outs() << "\n";
    return FlawFound;
  }

  const Firmware &Code;
  const Options &O;
  const Settings *const Masking;
  Experiment Setup;
  Survey First;
  Findings Found;
  std::optional<Findings> Control;
};

} // namespace

Expected<int> testLeakage(const Firmware &Code, const Options &O,
                          const Settings *Masking) {
  return LeakTest(Code, O, Masking).run();
}

} // namespace maskpass::sim

//===- LeakTest.cpp - The fixed-versus-random test and its report ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"
#include "Figures.h"
#include "Inputs.h"
#include "Reduction.h"

#include "maskpass/Schemes/Scheme.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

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
  size_t Leaking = 0, ByKind[LeakModel::MaxKinds] = {};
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
    ++Found.ByKind[Kind];
    if (Found.Sites.size() < Sites &&
        Seen.insert({First.instructionOf(I).Address, Kind}).second)
      Found.Sites.emplace_back(I, T);
  }
  return Found;
}

class LeakTest {
public:
  LeakTest(const Firmware &Code, const Options &O, const Settings *Masking)
      : Code(Code), O(O), Masking(Masking),
        Leakage(O.Leakage.value_or(Masking ? Masking->Leakage
                                           : modelOfSignatures(Code.image()))),
        Setup{&Code,
              O.Machine,
              {BoardCore, Leakage == Model::Transition},
              {},
              O.OnlyUnicorn.value_or(false)} {}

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
    if (O.AluResult && !Setup.Model.hasTransitions())
      return createStringError("--alu-result needs --model transition");
    if (Error E = survey(Setup).moveInto(First))
      return E;
    (O.Json ? errs() : outs()) << First.Console;
    if (!O.OnlyUnicorn.value_or(true) && !First.Interpretable)
      return createStringError(
          "the interpreter cannot run this firmware (see --engine)");
    if (O.Machine.Board.HeldShares == 0 || schemeOf(*Masking).isSliced())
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

  Figures totals(const Findings &Of) const {
    Figures All = {{"traces", utostr(Of.Traces)}};
    if (&Of == &Found)
      All.append({{"instructions", utostr(First.Path.size())},
                  {"samples", utostr(First.Origins.size())}});
    All.append({{"max_t", formatv("{0:f2}", Of.MaxT)},
                {"leaking", utostr(Of.Leaking)}});
    return All;
  }

  Figures byKind() const {
    Figures All;
    for (const auto &[Kind, Name] : enumerate(Setup.Model.kinds()))
      All.emplace_back(Name, utostr(Found.ByKind[Kind]));
    return All;
  }

  StringRef kindOf(const Origin &At) const {
    return Setup.Model.kinds()[At.Kind];
  }

  std::string describe(const Instruction &I) const {
    const std::string Source = Code.sourceOf(I.Address);
    return Code.locate(I.Address) + ": " + I.Text +
           (Source.empty() ? "" : "  (" + Source + ")");
  }

  void describe(json::OStream &Json, const Instruction &I) const {
    Json.attribute("where", jsonText(Code.locate(I.Address)));
    Json.attribute("instruction", jsonText(I.Text));
    Json.attribute("source", jsonText(Code.sourceOf(I.Address)));
  }

  void printText() const {
    outs() << verdict() << ": " << toLine(totals(Found))
           << " model=" << nameOf(Leakage) << "\nby kind: " << toLine(byKind())
           << "\n";
    for (const auto &[Sample, T] : Found.Sites) {
      const Origin &At = First.Origins[Sample];
      outs() << format("  t=%-8.1f ", T) << left_justify(kindOf(At), 18)
             << format(" step %-6u ", At.Step)
             << describe(First.instructionOf(Sample)) << "\n";
    }
    if (Control)
      outs() << "control with masks off "
             << (Control->Leaking
                     ? "leaks, as it must: "
                     : "does not leak, so the test saw no secret: ")
             << toLine(totals(*Control)) << "\n";
  }

  void addSite(json::OStream &Json, size_t Sample, double T) const {
    const Origin &At = First.Origins[Sample];
    Json.object([&] {
      addAttributes(Json, {{"t", formatv("{0:f1}", T)}});
      Json.attribute("kind", kindOf(At));
      Json.attribute("step", At.Step);
      describe(Json, First.instructionOf(Sample));
    });
  }

  void printJson() const {
    json::OStream Json(outs());
    Json.object([&] {
      Json.attribute("verdict", verdict());
      addAttributes(Json, totals(Found));
      Json.attributeObject("by_kind", [&] { addAttributes(Json, byKind()); });
      Json.attributeArray("sites", [&] {
        for (const auto &[Sample, T] : Found.Sites)
          addSite(Json, Sample, T);
      });
      Json.attribute("model", nameOf(Leakage));
      if (Control)
        Json.attributeObject("control",
                             [&] { addAttributes(Json, totals(*Control)); });
    });
    outs() << "\n";
  }

  int reportDivergence(const Instruction &I) const {
    if (O.Json) {
      json::OStream Json(outs());
      Json.object([&] {
        Json.attribute("verdict", "not_constant_time");
        describe(Json, I);
        Json.attribute("model", nameOf(Leakage));
      });
    } else {
      outs() << "not constant time: traces part at " << describe(I)
             << "  model=" << nameOf(Leakage);
    }
    outs() << "\n";
    return FlawFound;
  }

  const Firmware &Code;
  const Options &O;
  const Settings *const Masking;
  const Model Leakage;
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

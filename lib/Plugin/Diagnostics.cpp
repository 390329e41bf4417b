//===- Diagnostics.cpp - Errors, notes and remarks ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Plugin.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/WithColor.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace maskpass {
namespace {

constexpr const char *PassName = "mask";

/// They have two pipelines, each with ports of its own, so an instruction need
/// not follow the one before it.
constexpr std::string_view DualIssueCores[] = {"cortex-m7", "cortex-m85"};

/// Clang places only errors and warnings, and only in functions, so anything
/// else prints its own place.
class PlacedText : public DiagnosticInfo {
public:
  PlacedText(DiagnosticSeverity Severity, std::string Text)
      : DiagnosticInfo(kind(), Severity), Text(std::move(Text)) {}
  void print(DiagnosticPrinter &Printer) const override { Printer << Text; }

private:
  static int kind() {
    static const int Kind = getNextAvailablePluginDiagnosticKind();
    return Kind;
  }
  std::string Text;
};

std::string placeOf(const Location &L) {
  if (!L.Line)
    return "in '" + L.Function + "'";
  return L.File + ":" + utostr(L.Line) +
         (L.Column ? ":" + utostr(L.Column) : "");
}

DiagnosticLocation locationOf(const Translation::Place &At) {
  return At.Line ? DiagnosticLocation(DebugLoc(At.Line))
                 : DiagnosticLocation(At.In->getSubprogram());
}

void emit(const MaskedEntry &E, const Note &What, DiagnosticSeverity Severity) {
  const Translation::Place &At = E.Places[What.Loc];
  const Location &Where = E.Code.Locations[What.Loc];
  LLVMContext &Context = At.In->getContext();
  if (Severity == DS_Note)
    return Context.diagnose(
        PlacedText(Severity, placeOf(Where) + ": " + What.Text));
  std::string Text = What.Text;
  if (!Where.Line)
    Text += " (in '" + Where.Function + "'; -gline-tables-only gives the line)";
  Context.diagnose(
      DiagnosticInfoUnsupported(*At.In, Text, locationOf(At), Severity));
}

template <class Remark> class RemarkAt : public Remark {
public:
  RemarkAt(const MaskedEntry &E, StringRef Name, LocId Loc = 0)
      : Remark(PassName, Name, locationOf(E.Places[Loc]),
               &E.Source->Source->getEntryBlock()) {}
};

using Argument = DiagnosticInfoOptimizationBase::Argument;

StringRef verdictOf(const MaskedEntry &E) {
  const Settings &Options = E.Code.Options;
  if (!Options.Order)
    return "not masked";
  if (!E.Code.Composed->Checked)
    return "no proof for this scheme";
  switch (E.Code.Composed->Proof) {
  case Composition::BitProbing:
    return "secure in the bit-probing model";
  case Composition::RegisterProbing:
    return "secure in the register-probing model";
  case Composition::Pini:
    break;
  }
  return "secure in the register-probing model, by PINI composition";
}

void remarkSummary(const MaskedEntry &E) {
  const Program &P = E.Code;
  SmallVector<StringRef> Secrets;
  for (const Parameter &Each : P.Interface.Parameters)
    if (Each.isSecret())
      Secrets.push_back(Each.Name);
  RemarkAt<OptimizationRemark> R(E, "Masked");
  R << "masked '" << Argument("Entry", P.Interface.Name) << "' at order "
    << Argument("Order", P.Options.Order)
    << " (secrets: " << Argument("Secrets", join(Secrets, ", ")) << "; scheme "
    << Argument("Scheme", nameOf(P.Options.Masking)) << ", "
    << Argument("Model", nameOf(P.Options.Leakage))
    << " model): " << Argument("Verdict", verdictOf(E));
  auto Count = [&](StringRef Key, auto Number, StringRef Unit) {
    if (Number)
      R << ", " << Argument(Key, *Number) << Unit;
  };
  Count("Ands", E.Code.Composed->Ands, " ANDs");
  Count("Refreshes", E.Code.Composed->Refreshes, " refreshes");
  Count("OutputRefreshes", E.Code.Composed->OutputRefreshes,
        " output refreshes");
  Count("RandomWords", E.Code.Composed->RandomWords, " random words");
  Count("StackBytes", E.StackBytes, " bytes of stack");
  E.Source->Source->getContext().diagnose(R);
}

/// Says Text once for each place in the source, however often that was copied.
void remarkSites(const MaskedEntry &E, ArrayRef<LocId> Sites, StringRef Name,
                 StringRef Text) {
  DenseSet<std::pair<const void *, const void *>> Seen;
  for (LocId Site : Sites)
    if (Seen.insert({E.Places[Site].In, E.Places[Site].Line}).second) {
      RemarkAt<OptimizationRemarkAnalysis> R(E, Name, Site);
      R << Text << " in '" << Argument("In", E.Code.Locations[Site].Function)
        << "'";
      E.Source->Source->getContext().diagnose(R);
    }
}

/// Said under -Rpass=mask and -Rpass-missed=mask alike, since it changes what
/// the user gets.
void remarkMissed(const MaskedEntry &E, StringRef Name, LocId Loc,
                  StringRef Text) {
  LLVMContext &Context = E.Source->Source->getContext();
  RemarkAt<OptimizationRemarkMissed> Missed(E, Name, Loc);
  RemarkAt<OptimizationRemark> Passed(E, Name, Loc);
  Missed << Text;
  Passed << Text;
  if (!Missed.isEnabled() && Passed.isEnabled())
    Context.diagnose(Passed);
  else
    Context.diagnose(Missed);
}

/// Code for a desktop or a server is built to be tested, and meets no probe.
bool isHost(const Triple &Machine) {
  return Machine.isX86() || (Machine.isAArch64() && !Machine.isOSUnknown());
}

/// What the default model leaves open on this target; empty if nothing.
std::string gapInDefaultModel(const MaskedEntry &E) {
  const Program &P = E.Code;
  const llvm::Function &Source = *E.Source->Source;
  if (P.Options.ModelChosen || !P.Options.Order ||
      isHost(Triple(Source.getParent()->getTargetTriple())))
    return "";
  const std::string Entry = "'" + E.Source->Name + "' is masked ";
  if (P.Options.Leakage == Model::Value)
    return Entry + "in the value model only, as " +
           (P.Machine.Thumb2 ? "its scheme or table method" : "this target") +
           " has no other: two shares may follow each other in a register or "
           "on a bus, which leaks on a chip; define "
           "MASK_MODEL=MASK_MODEL_VALUE to accept that";
  const StringRef Cpu = Source.getFnAttribute("target-cpu").getValueAsString();
  if (!is_contained(DualIssueCores, std::string_view(Cpu)))
    return "";
  return Entry + "for a core that runs one instruction at a time, but the " +
         Cpu.str() +
         " runs two, so shares may meet in spite of the separators; define "
         "MASK_MODEL=MASK_MODEL_TRANSITION to accept that";
}

} // namespace

void report(Module &M, const MarkProblem &Problem) {
  const DiagnosticSeverity Severity = Problem.IsError ? DS_Error : DS_Warning;
  const std::string Place = Problem.Site.File + ":" + utostr(Problem.Site.Line);
  // Clang shows a pass's remarks only when asked.
  if (Problem.IsRemark) {
    WithColor::remark(errs(), Place) << Problem.Message << '\n';
    return;
  }
  if (!Problem.In)
    return M.getContext().diagnose(
        PlacedText(Severity, Place + ": " + Problem.Message));
  M.getContext().diagnose(DiagnosticInfoUnsupported(
      *Problem.In, Problem.Message, Problem.In->getSubprogram(), Severity));
  M.getContext().diagnose(PlacedText(DS_Note, Place + ": the mark is here"));
}

void report(const MaskedEntry &E, Error Failure) {
  handleAllErrors(
      std::move(Failure),
      [&](const MaskError &Refusal) {
        emit(E, {Refusal.Loc, Refusal.Message}, DS_Error);
        for (const Location *In = &E.Code.Locations[Refusal.Loc];
             In->CalledFrom; In = &E.Code.Locations[In->CalledFrom])
          emit(E, {In->CalledFrom, "'" + In->Function + "' is called here"},
               DS_Note);
        for (const Note &Step : Refusal.Notes)
          emit(E, Step, DS_Note);
      },
      [&](const ErrorInfoBase &Other) {
        emit(E, {0, Other.message()}, DS_Error);
      });
}

void reportSuccess(const MaskedEntry &E) {
  if (!E.Code.Options.Order)
    emit(E, {0, "MASK_ORDER 0 masks nothing; it is for baselines only"},
         DS_Warning);
  if (const std::string Gap = gapInDefaultModel(E); !Gap.empty())
    emit(E, {0, Gap}, DS_Warning);
  for (const Note &Warning : E.Warnings)
    emit(E, Warning, DS_Warning);
  remarkSummary(E);
  if (!E.Code.Composed->Fallback.empty())
    remarkMissed(E, "Fallback", E.Code.Composed->FallbackLoc,
                 "'" + E.Source->Name + "' falls back to PINI gadgets: " +
                     E.Code.Composed->Fallback);
  if (const std::string Why = whyNoDropIn(E); !Why.empty())
    remarkMissed(E, "NoDropIn", 0, Why);
  remarkSites(E, E.Code.Composed->RefreshSites, "Refresh", "refresh placed");
  remarkSites(E, E.Code.Composed->PiniSites, "Pini",
              "PINI gadget instead of a refresh");

  std::vector<Note> Findings = E.Code.Remarks;
  if (!E.Code.Composed->RefreshSites.empty())
    Findings.push_back({0, E.Code.Composed->Minimal
                               ? "the refreshes are proved minimal"
                               : "the refreshes are not proved minimal"});
  for (const Note &Finding : Findings) {
    RemarkAt<OptimizationRemarkAnalysis> R(E, "Finding", Finding.Loc);
    R << Finding.Text;
    E.Source->Source->getContext().diagnose(R);
  }
}

} // namespace maskpass

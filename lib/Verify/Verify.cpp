//===- Verify.cpp - Checks the machine code of a masked function ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Proof.h"
#include "Run/Executor.h"

#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

// The first is small enough for most buffers and round counts. The others are
// tried while some branch has gone only one way.
constexpr uint32_t DefaultValues[] = {8, 21, 1, 0};
// The further runs may together take this many instructions.
constexpr uint64_t FurtherInstructions = 6'000'000;

Finding undecided(const Twine &Message) {
  return {Status::Undecided, Problem::Unsupported, std::nullopt,
          std::nullopt,      Message.str(),        {}};
}

std::optional<Finding> refuse(const Request &Asked) {
  const Settings &Options = Asked.Entry.Options;
  if (!Asked.Entry.Unsupported.empty())
    return undecided(Asked.Entry.Unsupported);
  if (Options.Order == 0)
    return Finding{Status::Flawed, Problem::Value,          std::nullopt,
                   std::nullopt,   "order 0 is not masked", {}};
  if (!schemeOf(Options).isProvedAt(Options.Order))
    return undecided("the scheme '" + nameOf(Options.Masking) +
                     "' has no proof against word probes at order " +
                     Twine(Options.Order));
  return std::nullopt;
}

/// If the signature has the public fields of an array's first elements only,
/// those of the others are taken for secrets, and may look like flaws.
std::optional<Finding> doubtLayout(const Trace &Graph) {
  for (const SecretWord Input : Graph.Inputs) {
    const Parameter &P = Graph.layoutOf(Input.Buffer);
    const bool Repeats = P.Repeated.Begin != P.Repeated.End &&
                         (Input.Offset >= 0 || P.Repeated.Begin == 0);
    if (!P.PublicFields.empty() && !Repeats &&
        uint32_t(Input.Offset) >= P.Bytes)
      return undecided("'" + Graph.Buffers[Input.Buffer].Name +
                       "' has public fields and is used beyond its known size" +
                       (P.isPassed() ? ": declare it as [static N]" : ""));
  }
  return std::nullopt;
}

class Campaign {
public:
  Campaign(const binary::Image &File, const binary::Lifter &Lifter,
           const Request &Asked, uint32_t Entry)
      : File(File), Lifter(Lifter), Asked(Asked), Entry(Entry) {
    for (const auto &[Position, P] :
         enumerate(Asked.Entry.Interface.Parameters)) {
      HasFreeValue |= P.What == Parameter::PublicValue &&
                      !Asked.Fixed.Values.count(Position);
      HasPublicBuffer |= P.What == Parameter::PublicPointer;
      HasTarget |= P.What == Parameter::SecretTarget;
    }
  }

  Report run() {
    for (const Scenario &Next : scenarios())
      attemptIfNeeded(Next);
    for (const Scenario &Next : pointerScenarios())
      attemptIfNeeded(Next);
    if (Result.Runs.empty()) {
      Result.Runs.push_back(FirstStray.first);
      Result.Findings = std::move(FirstStray.second);
    }
    return summarise();
  }

private:
  void attemptIfNeeded(Scenario Next) {
    const bool IsFirst = Result.Runs.empty();
    if (!Result.Findings.empty() ||
        (!IsFirst && (!hasOneWayBranch() || Further >= FurtherInstructions)))
      return;
    attempt(Next, IsFirst);
    // A separator may stand on either path of a polling loop alone.
    Next.ReadyAtOnce = true;
    if (IsFirst && !Result.Runs.empty() && Result.Findings.empty() &&
        Asked.Entry.Options.Rng == RngKind::Polling)
      attempt(Next, IsFirst);
  }

  /// Public pointers start as null, which ends any list of them. Beside secret
  /// pointers they do not, so that following a null one can be told apart.
  Scenario scenario(uint32_t Value, bool Zeros = false,
                    uint32_t Flip = 0) const {
    Scenario Made;
    Made.DefaultValue = Value;
    Made.Zeros = Zeros;
    Made.DeclassifiedFlip = Flip;
    Made.SetsPublicPointers = HasTarget;
    return Made;
  }

  /// The other side of a test for null, for the pointers that were met.
  std::vector<Scenario> pointerScenarios() const {
    std::vector<Scenario> All;
    const Scenario Usual = scenario(WorkingValue.value_or(DefaultValues[0]));
    if (MetPublicPointer)
      All.emplace_back(Usual).SetsPublicPointers = !HasTarget;
    // A run with null pointers alone would say nothing of their targets.
    if (Result.Runs.empty())
      return All;
    if (SecretPointers.size() > 1)
      All.emplace_back(Usual).NullPointers = SecretPointers.getArrayRef();
    for (const PointerField *Field : SecretPointers)
      All.emplace_back(Usual).NullPointers = {Field};
    return All;
  }

  std::vector<Scenario> scenarios() const {
    std::vector<Scenario> All;
    const bool Declassifies = Asked.Entry.Interface.Declassifies;
    for (const uint32_t Value :
         ArrayRef(DefaultValues).take_front(HasFreeValue ? 4 : 1)) {
      All.push_back(scenario(Value));
      if (Declassifies)
        All.push_back(scenario(Value, false, 1));
      if (Declassifies || HasPublicBuffer)
        All.push_back(scenario(Value, true));
    }
    // Other lengths usually reach more code than other data does.
    std::rotate(All.begin() + 1,
                All.begin() + All.size() / (HasFreeValue ? 4 : 1), All.end());
    return All;
  }

  void describePointers(const Scenario &Chosen, const PointersSeen &Seen,
                        std::vector<std::string> &Parts) const {
    const auto &Parameters = Asked.Entry.Interface.Parameters;
    for (const auto &[Field, To] : Asked.Fixed.Pointers) {
      const Parameter &P = Parameters[Field.first];
      Parts.push_back(P.Name + "->" + P.pointerAt(Field.second)->Name +
                      (To ? " points at byte " + utostr(To->second) + " of " +
                                Parameters[To->first].Name
                          : " null"));
    }
    if (Chosen.NullPointers.size() > 1)
      Parts.emplace_back("secret pointers null");
    else if (!Chosen.NullPointers.empty())
      Parts.push_back("the secret pointer " + Chosen.NullPointers[0]->Name +
                      " null");
    if (Seen.EndedList)
      Parts.push_back("lists of " + utostr(SymbolicMemory::MaxListLength) +
                      " elements");
    if (Seen.Public && Chosen.SetsPublicPointers)
      Parts.emplace_back("pointers to public memory not null");
  }

  /// Whether it has a public field that is no pointer.
  static bool hasPublicNumber(const Parameter &P) {
    uint64_t Bytes = 0;
    for (const ByteRange Field : P.PublicFields)
      Bytes += Field.End - Field.Begin;
    return Bytes > 4 * P.Pointers.size();
  }

  std::string describe(const Scenario &Chosen, const Trace &Graph,
                       const PointersSeen &Seen) const {
    std::vector<std::string> Parts;
    for (const auto &[Position, P] :
         enumerate(Asked.Entry.Interface.Parameters)) {
      const auto Fixed = Asked.Fixed.Values.find(Position);
      if (Fixed != Asked.Fixed.Values.end())
        Parts.push_back(P.Name + " = " + utostr(Fixed->second));
      else if (P.What == Parameter::PublicValue)
        Parts.push_back(P.Name + " = " + utostr(Chosen.DefaultValue) +
                        " (a default)");
      if (const unsigned Same = Asked.Fixed.bufferOf(Position);
          Same != Position)
        Parts.push_back(P.Name + " lies over " +
                        Asked.Entry.Interface.Parameters[Same].Name);
      if (hasPublicNumber(P))
        Parts.push_back("public fields of " + P.Name + " zero");
    }
    describePointers(Chosen, Seen, Parts);
    if (HasPublicBuffer)
      Parts.emplace_back(Chosen.Zeros ? "public buffers zero"
                                      : "public buffers pseudo-random");
    if (!Asked.Fixed.Bytes.empty())
      Parts.push_back("but for " + utostr(Asked.Fixed.Bytes.size()) +
                      " bytes from --arg");
    if (!Graph.Revealed.empty())
      Parts.push_back(utostr(Graph.Revealed.size()) +
                      " declassified words as for " +
                      (Chosen.Zeros ? "zero" : "random") + " secrets" +
                      (Chosen.DeclassifiedFlip ? ", low bit flipped" : ""));
    if (Chosen.ReadyAtOnce)
      Parts.emplace_back("the generator ready at once");
    return Parts.empty() ? "no public arguments" : join(Parts, ", ");
  }

  bool hasOneWayBranch() const {
    return any_of(Branches, [](const auto &B) { return B.second.second != 3; });
  }

  bool takesNewWay(const Execution &Run) const {
    return any_of(Run.Branches, [&](const auto &B) {
      const auto Known = Branches.find(B.first);
      return Known == Branches.end() ||
             (B.second.second & ~Known->second.second) != 0;
    });
  }

  /// A hand-written function may leave cleaning up to its caller.
  void excuseResidue(Execution &Run) const {
    const auto IsResidue = [](const Finding &F) {
      return F.Kind == Problem::Residue;
    };
    if (const auto First = find_if(Run.Findings, IsResidue);
        First != Run.Findings.end())
      Run.Assumptions.insert("the caller cleans up: " + First->Message);
    erase_if(Run.Findings, IsResidue);
  }

  void attempt(Scenario Chosen, bool IsFirst) {
    Chosen.MaxInstructions = IsFirst ? Asked.MaxInstructions
                                     : std::min(Asked.MaxInstructions,
                                                FurtherInstructions - Further);
    TraceTables Tables;
    Trace Graph(Asked, Tables);
    Execution Run = Executor(Graph, File, Lifter, Chosen).run(Entry);
    Further += IsFirst ? 0 : Run.Instructions;
    SecretPointers.insert(Run.Pointers.Secret.begin(),
                          Run.Pointers.Secret.end());
    MetPublicPointer |= Run.Pointers.Public;
    const std::string Described = describe(Chosen, Graph, Run.Pointers);
    if (Run.WentAstray) {
      if (Unfollowed.empty() && Chosen.NullPointers.empty() &&
          !Run.Pointers.Secret.empty())
        Unfollowed = Run.Findings;
      if (FirstStray.second.empty())
        FirstStray = {Described, std::move(Run.Findings)};
      return;
    }
    if (Asked.HandWritten)
      excuseResidue(Run);
    Proof Judged = prove(Graph, Run.Returned);
    Result.Findings = std::move(Judged.Findings);
    append_range(Result.Findings, Run.Findings);
    for (const SecretWord Input : Graph.Inputs) {
      Touched.insert(Graph.Buffers[Input.Buffer].Parameter);
      Followed |= Graph.layoutOf(Input.Buffer).What == Parameter::SecretTarget;
    }
    for (auto &[Name, Offsets] : Run.TakenAsPublic)
      TakenAsPublic[Name].merge(Offsets);
    WorkingValue = WorkingValue.value_or(Chosen.DefaultValue);
    if (!Result.Findings.empty())
      if (std::optional<Finding> Doubt = doubtLayout(Graph))
        Result.Findings = {std::move(*Doubt)};

    if (!Result.Findings.empty())
      Result.Runs.clear();
    // An array of contexts would otherwise fill the report with null pointers.
    if (Chosen.NullPointers.empty() || !Result.Findings.empty() ||
        takesNewWay(Run))
      Result.Runs.push_back(Described);
    Result.Instructions += Run.Instructions;
    if (Run.Instructions > Longest) {
      Longest = Run.Instructions;
      Result.Claims = std::move(Judged.Claims);
    }
    Assumptions.merge(Run.Assumptions);
    Assumptions.insert(Judged.Assumptions.begin(), Judged.Assumptions.end());
    for (const auto &[Address, Branch] : Run.Branches)
      Branches.try_emplace(Address, Branch).first->second.second |=
          Branch.second;
  }

  Report summarise() {
    for (const auto &[Position, P] :
         enumerate(Asked.Entry.Interface.Parameters))
      if ((P.What == Parameter::Secret || (P.What == Parameter::SecretTarget &&
                                           Asked.Fixed.Pointers.empty())) &&
          (P.Read || P.Written) &&
          !Touched.count(Asked.Fixed.bufferOf(Position)))
        Assumptions.insert("the arguments are like those above, with which '" +
                           P.Name + "' is not used");
    if (Followed)
      Assumptions.insert("each secret pointer that --arg does not fix leads to "
                         "a sharing of its own");
    else if (Result.Findings.empty())
      Result.Findings = std::move(Unfollowed);
    if (Result.Findings.empty() && Touched.empty())
      Result.Findings.push_back(undecided(
          "no run touched a share, so nothing was checked: choose other public "
          "arguments with --arg"));
    std::vector<Finding> Ordered;
    std::set<std::tuple<Problem, uint32_t, std::optional<LeakSource>>> Seen;
    for (const Status Severity : {Status::Flawed, Status::Undecided})
      for (Finding &F : Result.Findings)
        if (F.Severity == Severity &&
            Seen.emplace(F.Kind, F.Where ? F.Where->Address : 0, F.Source)
                .second)
          Ordered.push_back(std::move(F));
    Result.Findings = std::move(Ordered);
    if (!Result.Findings.empty()) {
      Result.Outcome = Result.Findings.front().Severity;
      Result.Claims.clear();
    } else {
      Result.Claims.insert(
          Result.Claims.begin(),
          {"constant time",
           Twine("no branch, address or division depends on a "
                 "share or a random word")
               .concat(Asked.Entry.Options.Tables == TableMethod::Bitslice
                           ? ""
                           : ", but for constant tables")
               .str(),
           true});
      if (!Asked.HandWritten)
        Result.Claims.push_back({"clean return",
                                 "registers and stack hold only public words",
                                 true});
    }
    Result.Assumptions.assign(Assumptions.begin(), Assumptions.end());
    Result.TakenAsPublic = listOf(TakenAsPublic);
    Result.Branches = Branches.size();
    for (const auto &[Address, Branch] : Branches)
      if (Branch.second != 3)
        Result.OneWayBranches.push_back(Branch.first);
    return std::move(Result);
  }

  const binary::Image &File;
  const binary::Lifter &Lifter;
  const Request &Asked;
  const uint32_t Entry;
  bool HasFreeValue = false, HasPublicBuffer = false, HasTarget = false;
  /// The first default with which a run ended properly.
  std::optional<uint32_t> WorkingValue;
  SetVector<const PointerField *> SecretPointers;
  bool MetPublicPointer = false;
  /// Whether a run that counts has used the target of a secret pointer, and
  /// else why one that met such a pointer was dropped.
  bool Followed = false;
  std::vector<Finding> Unfollowed;
  PublicBytes TakenAsPublic;
  /// The secret parameters that some run has used.
  std::set<unsigned> Touched;
  Report Result;
  uint64_t Longest = 0, Further = 0;
  std::set<std::string> Assumptions;
  std::map<uint32_t, std::pair<Place, unsigned>> Branches;
  /// What to say if no run ends properly.
  std::pair<std::string, std::vector<Finding>> FirstStray;
};

} // namespace

Report verifyEntry(const binary::Image &File, const binary::Lifter &Lifter,
                   const Request &Asked) {
  std::optional<Finding> Refusal = refuse(Asked);
  const binary::ImageSymbol *Entry =
      File.findSymbol(Asked.Entry.Interface.Symbol);
  if (!Refusal && (!Entry || !Entry->Defined))
    Refusal = undecided("its symbol is not defined");
  const auto IsNamesake = [&](const binary::ImageSymbol &Other) {
    return Other.Name == Entry->Name && Other.Address != Entry->Address;
  };
  if (!Refusal && any_of(File.symbols(), IsNamesake))
    Refusal = undecided("several functions have its name: check their objects");
  if (!Refusal)
    return Campaign(File, Lifter, Asked, Entry->Address).run();
  Report Refused;
  Refused.Outcome = Refusal->Severity;
  Refused.Findings = {std::move(*Refusal)};
  return Refused;
}

} // namespace maskpass::verify

//===- EntrySubject.cpp - An entry's circuit, in its source's words -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Source.h"

#include "maskpass/Compose/Flatten.h"
#include "maskpass/Passes/Passes.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::tool;

Place tool::placeOf(const Program &P, LocId Loc, const std::string &Path) {
  if (Loc >= P.Locations.size() || P.Locations[Loc].File.empty())
    return {Path, 0, 0};
  const Location &At = P.Locations[Loc];
  return {At.File, At.Line, At.Column};
}

namespace {

bool hasProduct(const Function &F) {
  return any_of(F.Blocks, [&](const Block &B) {
    return any_of(B.Insts, [&](ValueId V) {
      return F.isProduct(V) || F[V].Code == Op::Field;
    });
  });
}

/// Makes a constant of a public integer. False if it cannot hold Value.
bool fixArgument(Function &F, const Parameter &Param, uint64_t Value) {
  const unsigned Bits = 8 * Param.Bytes;
  if (!isUIntN(Bits, Value) && !isIntN(Bits, Value))
    return false;
  Value &= maskTrailingOnes<uint64_t>(Bits);
  for (unsigned Word = 0; 4 * Word < Param.Bytes; ++Word, Value >>= 32) {
    // Its users keep their number, and a new value takes its place in the list.
    ValueId &Formal = F.Blocks[0].Params[Param.Position + Word];
    F.Values.push_back(F[Formal]);
    F[Formal].Code = Op::Const;
    F[Formal].Imm = uint32_t(Value);
    Formal = F.Values.size() - 1;
  }
  return true;
}

class EntrySubject : public Subject {
public:
  EntrySubject(Program Code, std::string Path)
      : P(std::move(Code)), Path(std::move(Path)) {
    Entry = P.Interface.Name;
    const MaskingScheme &S = schemeOf(P.Options);
    AllPini = S.Rule == CompositionRule::Pini;
    if (S.reusesMasks() || S.hasLinearMasks() || S.isSliced())
      OtherScheme = nameOf(P.Options.Masking);
    Linear = none_of(P.Functions, hasProduct);
    handleAllErrors(flatten(P).moveInto(Flat), [&](const MaskError &E) {
      Obstacle = E.Message + (E.Loc ? " (" + at(E.Loc).text() + ")" : "");
    });
    std::vector<uint32_t> Runs(Flat.Insts.size());
    for (WireId W = 0; W < Flat.Gates.size(); ++W) {
      Gate &G = Flat.Gates[W];
      Runs[G.Origin] += W == 0 || Flat.Gates[W - 1].Origin != G.Origin;
      RunOf.push_back(Runs[G.Origin]);
      if (AllPini && G.What == Gate::Product)
        G.What = Gate::PiniProduct;
    }
  }

  const Circuit &circuit() const override { return Flat.Gates; }
  Choices choices() const override { return Flat.Tied; }
  Place placeOf(WireId W) const override { return at(instOf(W).Loc); }

  std::string describe(WireId W) const override {
    std::string Text = nameOf(instOf(W).Code).str();
    for (unsigned Side : {0, 1})
      if (Flat.Gates[W].operand(Side) != NoWire)
        Text += " " + operandName(W, Side);
    // Inlined calls are in the locations, and the others in the path.
    std::vector<LocId> Calls;
    for (LocId Loc : Flat.pathOf(P, W))
      for (; Loc && Loc < P.Locations.size(); Loc = P.Locations[Loc].CalledFrom)
        if (!is_contained(Calls, Loc))
          Calls.push_back(Loc);
    for (size_t I = 0; I < Calls.size(); ++I)
      Text += I ? ", called at " + at(Calls[I]).text()
                : ", in '" + P.Locations[Calls[I]].Function + "'";
    return Text;
  }

  /// As in "rotr@5:11#3": the third run of the rotation at line 5, column 11.
  std::string operandName(WireId W, unsigned Side) const override {
    WireId Value = Flat.Gates[W].operand(Side);
    Place At = placeOf(Value);
    std::string Name = nameOf(instOf(Value).Code).str();
    Name += At.Line ? "@" + Place{"", At.Line, At.Column}.text().substr(1)
                    : "%" + utostr(Flat.Insts[Flat.Gates[Value].Origin].Value);
    return RunOf[Value] > 1 ? Name + "#" + utostr(RunOf[Value]) : Name;
  }

private:
  const Inst &instOf(WireId W) const {
    return Flat.instOf(P, Flat.Gates[W].Origin);
  }
  Place at(LocId Loc) const { return tool::placeOf(P, Loc, Path); }

  Program P;
  std::string Path;
  FlatProgram Flat;
  std::vector<uint32_t> RunOf;
};

} // namespace

Expected<std::unique_ptr<Subject>>
tool::subjectOf(Program P, const SourceOptions &Options) {
  Program Fixed = P;
  std::vector<std::string> Open, Given;
  const std::vector<Parameter> &All = P.Interface.Parameters;
  const bool HasResult = !All.empty() && All[0].Name == "result";
  for (auto [Index, Param] : enumerate(All)) {
    if (Param.What != Parameter::PublicValue || !Param.Bytes || Param.Bytes > 8)
      continue;
    // One without a name has only its number.
    StringRef Name = Param.Name;
    Name.consume_front("parameter ");
    auto It = Options.Arguments.find(Name.str());
    const auto ByNumber = Options.Arguments.find(utostr(Index + !HasResult));
    if (It == Options.Arguments.end())
      It = ByNumber;
    else if (ByNumber != Options.Arguments.end() && ByNumber != It)
      return createStringError("--arg " + Name + " and --arg " +
                               ByNumber->first + " are the same parameter");
    if (It == Options.Arguments.end())
      Open.push_back(Name.str());
    else if (fixArgument(Fixed.Functions[0], Param, It->second))
      Given.push_back(It->first + "=" + itostr(It->second));
    else
      return createStringError("--arg " + Name + " does not fit in " +
                               Twine(8 * Param.Bytes) + " bits");
  }
  auto Result =
      std::make_unique<EntrySubject>(std::move(Fixed), Options.Paths[0]);
  Result->Open = std::move(Open);
  Result->Given = std::move(Given);
  if (!Options.CacheDir.empty())
    P.Options.CacheDir = Options.CacheDir;
  if (!Options.Compose && Result->Given.empty())
    return Result;
  const size_t Done = passesThrough("legalize").size();
  if (Error E = runPasses(P, passesThrough("prove").drop_front(Done)))
    return E;
  Result->Compiled = P.Composed;
  return Result;
}

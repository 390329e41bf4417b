//===- main.cpp - The mask-opt command ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TextFile.h"

#include "maskpass/CodeGen/Thumb2.h"
#include "maskpass/Passes/Passes.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::tool;

namespace {

const char *const Overview =
    R"(runs the compiler's passes on the text form of a program

  FILE holds programs as opt prints them with -passes='mask<print-after=PASS>';
  '-' is the standard input. They are verified after every pass, and printed.

    mask-opt chi.mask --passes=legalize,compose
    mask-opt chi.mask --passes=all --set order=7 --statistics

  Exit status: 0 done, 1 a pass refused the program, 2 bad input.
)";

enum ExitStatus : uint8_t { Done, Refused, BadInput };

cl::OptionCategory Category("Options");
cl::opt<std::string> InputPath(cl::Positional, cl::desc("FILE"),
                               cl::cat(Category));
cl::list<std::string> PassNames(
    "passes", cl::CommaSeparated, cl::value_desc("A,B"),
    cl::desc(
        "Run these passes or groups in this order; 'all' is the whole list"),
    cl::cat(Category));
cl::opt<bool> ListPasses("list-passes",
                         cl::desc("Name the passes, in the compiler's order"),
                         cl::cat(Category));
cl::list<std::string>
    Overrides("set", cl::CommaSeparated, cl::value_desc("KEY=VALUE"),
              cl::desc("Override a setting of the file, such as order=3"),
              cl::cat(Category));
cl::opt<std::string> OutputPath("o", cl::init("-"), cl::value_desc("FILE"),
                                cl::desc("Write the result here"),
                                cl::cat(Category));
cl::opt<bool> PrintEach("print-each",
                        cl::desc("Print the program after every pass"),
                        cl::cat(Category));
cl::opt<bool>
    EmitAsm("emit-asm",
            cl::desc("Print Thumb-2 assembly in place of the program"),
            cl::cat(Category));
cl::opt<bool>
    Statistics("statistics",
               cl::desc("Count what the passes did, on the standard error"),
               cl::cat(Category));
cl::list<std::string> Traced(
    "trace", cl::CommaSeparated, cl::value_desc("A,B"),
    cl::desc("Have these passes explain their choices, on the standard error"),
    cl::cat(Category));

ExitStatus fail(ExitStatus Status, const Twine &Message) {
  WithColor::error(errs(), "mask-opt") << Message << '\n';
  return Status;
}

void listPasses() {
  outs() << formatv("{0,-18}{1,-10}{2,-8}{3,-8}{4}\n", "PASS", "GROUP", "TAKES",
                    "GIVES", "DOES");
  for (const ProgramPass &Pass : allPasses())
    outs() << formatv("{0,-18}{1,-10}{2,-8}{3,-8}{4}\n", Pass.Name,
                      Pass.Group.empty() ? "-" : Pass.Group, nameOf(Pass.Takes),
                      nameOf(Pass.Gives), Pass.Summary);
}

Expected<std::vector<ProgramPass>> choose(ArrayRef<std::string> Names) {
  std::vector<ProgramPass> Chosen;
  for (const std::string &Name : Names) {
    Expected<PassRange> Named = Name == "all" ? allPasses() : passesNamed(Name);
    if (!Named)
      return Named.takeError();
    append_range(Chosen, *Named);
  }
  return Chosen;
}

/// LLVM's own -debug-only is missing from its release builds. A pass's
/// DEBUG_TYPE is its name.
Error enableTraces() {
  std::vector<const char *> Types;
  for (const std::string &Name : Traced) {
    if (Name == "codegen" || Name == "all")
      Types.push_back("codegen");
    if (Name == "codegen")
      continue;
    Expected<std::vector<ProgramPass>> Passes = choose(Name);
    if (!Passes)
      return Passes.takeError();
    for (const ProgramPass &Pass : *Passes)
      Types.push_back(Pass.Name.data());
  }
  if (Types.empty())
    return Error::success();
#ifdef NDEBUG
  return createStringError("--trace needs a build without NDEBUG");
#else
  setCurrentDebugTypes(Types.data(), Types.size());
  DebugFlag = true;
  return Error::success();
#endif
}

/// The back end believes what the shared level says of each word, so it takes
/// only what `share` has just made.
Error checkEmission(const Program &P, PassRange Passes) {
  if (P.At == Level::Shared || Passes.empty() ||
      Passes.back().Name != allPasses().back().Name)
    return createStringError("--emit-asm needs a program that is not yet "
                             "shared, and passes that end with '" +
                             allPasses().back().Name + "'");
  if (!P.Machine.Thumb2 || P.Machine.WideAddresses)
    return createStringError(
        "--emit-asm needs 'target thumb2', without 'wide-addresses'");
  return Error::success();
}

/// Applies --set, and checks that the passes can run on the result.
Error prepare(ProgramInFile &Input, PassRange Passes) {
  Program &P = Input.code();
  for (const std::string &Setting : Overrides)
    if (Error Bad = P.Options.parse(Setting))
      return createStringError("--set: " + toString(std::move(Bad)));
  if (const std::optional<Malformation> Bad = verify(P))
    return createStringError(Input.placeOf(Bad->In) + ": " + Bad->Cause);
  Level At = P.At;
  for (const ProgramPass &Pass : Passes)
    if (const Level Has = std::exchange(At, Pass.Gives); Has != Pass.Takes)
      return createStringError(Input.placeOf(ProgramPart()) + ": '" +
                               Pass.Name + "' takes the " + nameOf(Pass.Takes) +
                               " level, but would get the " + nameOf(Has) +
                               " level");
  if (Error Bad = EmitAsm ? checkEmission(P, Passes) : Error::success())
    return createStringError(Input.placeOf(ProgramPart()) + ": " +
                             toString(std::move(Bad)));
  return Error::success();
}

ExitStatus process(ProgramInFile &Input, PassRange Passes, raw_ostream &OS) {
  auto After = [&](const ProgramPass &Pass) {
    if (PrintEach)
      Input.print(OS << (OS.tell() ? "\n" : "") << "; after " << Pass.Name
                     << "\n");
  };
  // Every pass relies on settings that go together.
  Error Failure = Passes.empty() ? Error::success() : checkScheme(Input.code());
  if (!Failure)
    Failure = runPasses(Input.code(), Passes, {After, /*VerifyEach=*/true});
  ThumbCode Emitted;
  if (!Failure && EmitAsm)
    Failure = emitThumb(Input.code()).moveInto(Emitted);
  if (Failure) {
    handleAllErrors(std::move(Failure), [&](const MaskError &Refusal) {
      fail(Refused, Input.placeOf(Refusal.Loc) + ": " + Refusal.Message);
      for (const Note &Each : Refusal.Notes)
        WithColor::note(errs(), "mask-opt")
            << Input.placeOf(Each.Loc) << ": " << Each.Text << '\n';
    });
    return Refused;
  }
  if (EmitAsm)
    OS << Emitted.Assembly;
  else if (!PrintEach || Passes.empty())
    Input.print(OS << (OS.tell() ? "\n" : ""));
  return Done;
}

Expected<ExitStatus> run() {
  if (InputPath.empty())
    return createStringError("no input file; see --help");
  Expected<std::vector<ProgramPass>> Passes = choose(PassNames);
  if (!Passes)
    return Passes.takeError();
  if (Error Bad = enableTraces())
    return Bad;
  Expected<std::vector<ProgramInFile>> Inputs = readPrograms(InputPath);
  if (!Inputs)
    return Inputs.takeError();
  for (ProgramInFile &Input : *Inputs)
    if (Error Bad = prepare(Input, *Passes))
      return Bad;

  if (Statistics)
    EnableStatistics(/*DoPrintOnExit=*/false);
  std::string Text;
  raw_string_ostream OS(Text);
  for (ProgramInFile &Input : *Inputs) {
    if (process(Input, *Passes, OS) == Done)
      continue;
    // What led up to a refusal helps to understand it.
    outs() << (PrintEach && OutputPath == "-" ? Text : "");
    return Refused;
  }
  if (Statistics)
    PrintStatistics(errs());
  if (Error Unwritten = writeToOutput(OutputPath, [&](raw_ostream &Out) {
        Out << Text;
        return Error::success();
      }))
    return Unwritten;
  return Done;
}

} // namespace

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "mask-opt " MASKPASS_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(Argc, Argv, Overview, &errs()))
    return BadInput;
  if (ListPasses) {
    listPasses();
    return Done;
  }
  Expected<ExitStatus> Status = run();
  return Status ? *Status : fail(BadInput, toString(Status.takeError()));
}

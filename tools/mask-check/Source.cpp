//===- Source.cpp - Entries of annotated C or LLVM IR, as subjects --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Source.h"
#include "Toolchain.h"

#include "maskpass/Frontend/Frontend.h"
#include "maskpass/Passes/Passes.h"
#include "maskpass/Source/Source.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::tool;

static bool isIR(StringRef Path) {
  return is_contained({".ll", ".bc"}, sys::path::extension(Path));
}

bool tool::isSourceOrIR(StringRef Path) { return isSource(Path) || isIR(Path); }

/// Gives each input's IR file, compiling those that are source.
static Expected<Words> compileAll(const SourceOptions &Options,
                                  const Words &Target, TemporaryFiles &Files) {
  Words Result;
  for (const std::string &Path : Options.Paths) {
    if (isIR(Result.emplace_back(Path)))
      continue;
    Expected<std::string> Clang = findLlvmTool("clang");
    if (!Clang)
      return Clang.takeError();
    if (Error E = Files.create("ll").moveInto(Result.back()))
      return E;
    // Clang would take these for options or a response file.
    bool Odd = Path[0] == '-' || Path[0] == '@';
    Words Command =
        Words{*Clang,    "-O2",
              "-w",      "-gline-tables-only",
              "-Xclang", "-disable-llvm-passes"} +
        Target + Options.ClangFlags +
        Words{"-fplugin=" + Options.Plugin, "-emit-llvm", "-S",
              (Odd ? "./" : "") + Path,     "-o",         Result.back()};
    if (Error E = outputOf(Command).takeError())
      return E;
  }
  return Result;
}

/// For Cortex-M4, or for the host if only that has the headers.
static Expected<Words> compile(const SourceOptions &Options,
                               TemporaryFiles &Files) {
  if (any_of(Options.ClangFlags, [](StringRef Flag) {
        return Flag.starts_with("--target") || Flag == "-target";
      }))
    return compileAll(Options, {}, Files);
  if (std::optional<Words> ForChip = expectedToOptional(
          compileAll(Options, cortexM4Flags() + armLibraryIncludes(), Files)))
    return *ForChip;
  Expected<Words> ForHost = compileAll(Options, {}, Files);
  if (ForHost)
    WithColor::note(errs(), "mask-check")
        << join(Options.Paths, ", ")
        << " does not compile for a freestanding Cortex-M4, so it is checked "
           "for the host\n";
  return ForHost;
}

/// Name is that of the input from which the file was made.
static Expected<std::unique_ptr<Module>>
readModule(StringRef File, const std::string &Name, LLVMContext &Context) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(File, Problem, Context);
  if (!M)
    return createStringError(
        Place{Name, unsigned(std::max(Problem.getLineNo(), 0)), 0}.text() +
        ": " + Problem.getMessage());
  std::string Broken;
  if (raw_string_ostream OS(Broken); verifyModule(*M, &OS))
    return createStringError(Name +
                             ": invalid IR: " + StringRef(Broken).trim());
  return M;
}

/// LLVM's own handler would exit with the status of an attack.
static void printDiagnostic(const DiagnosticInfo *Info, void *) {
  DiagnosticPrinterRawOStream Printer(errs());
  Info->print(Printer);
  errs() << '\n';
}

static Expected<std::unique_ptr<Module>>
readAndLink(const SourceOptions &Options, LLVMContext &Context) {
  for (const std::string &Path : Options.Paths)
    if (std::error_code Missing =
            sys::fs::access(Path, sys::fs::AccessMode::Exist))
      return createFileError(Path, Missing);
  TemporaryFiles Files;
  Expected<Words> Compiled = compile(Options, Files);
  if (!Compiled)
    return Compiled.takeError();
  Context.setDiagnosticHandlerCallBack(printDiagnostic);
  std::unique_ptr<Module> Whole;
  for (auto [File, Name] : zip_equal(*Compiled, Options.Paths)) {
    Expected<std::unique_ptr<Module>> M = readModule(File, Name, Context);
    if (!M)
      return M.takeError();
    if (!Whole)
      Whole = std::move(*M);
    else if (Linker::linkModules(*Whole, std::move(*M)))
      return createStringError(Name +
                               " does not link with the files before it");
  }
  return Whole;
}

/// Each --arg must name a parameter of some entry.
static Error checkArguments(const SourceOptions &Options,
                            ArrayRef<std::unique_ptr<Subject>> Entries) {
  for (const std::string &Name : make_first_range(Options.Arguments)) {
    auto Names = [&](StringRef Given) {
      return Given.split('=').first == Name;
    };
    if (none_of(Entries, [&](auto &S) { return any_of(S->Given, Names); }))
      return createStringError("--arg: no entry has a public integer '" + Name +
                               "'");
  }
  return Error::success();
}

static Expected<Program> legalProgram(Frontend &Front, const Entry &E,
                                      const std::string &Path) {
  Translation Out;
  Error Failure = Front.translate(E, Out);
  if (!Failure)
    Failure = runPasses(Out.Code, passesThrough("legalize"));
  if (!Failure) {
    for (const Note &Warning : Out.Warnings)
      WithColor::warning(errs(), placeOf(Out.Code, Warning.Loc, Path).text())
          << Warning.Text << '\n';
    return std::move(Out.Code);
  }
  return handleErrors(std::move(Failure), [&](const MaskError &Refusal) {
    std::string Text =
        placeOf(Out.Code, Refusal.Loc, Path).text() + ": " + Refusal.Message;
    for (const Note &N : Refusal.Notes)
      Text +=
          "\n" + placeOf(Out.Code, N.Loc, Path).text() + ": note: " + N.Text;
    return createStringError(Text);
  });
}

Expected<std::vector<std::unique_ptr<Subject>>>
tool::readEntries(const SourceOptions &Options) {
  const std::string &Path = Options.Paths[0];
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = readAndLink(Options, Context);
  if (!M)
    return M.takeError();
  recoverTypes(**M, Options.Plugin);
  Marks Found = readMarks(**M);
  for (const MarkProblem &Problem : Found.Problems)
    if (Problem.IsError)
      return createStringError(
          Place{Problem.Site.File, Problem.Site.Line, 0}.text() + ": " +
          Problem.Message);

  std::vector<std::unique_ptr<Subject>> Result;
  Frontend Front(**M, Found);
  for (const Entry &E : Found.Entries) {
    if (!Options.Entry.empty() && E.Name != Options.Entry)
      continue;
    Expected<Program> P = legalProgram(Front, E, Path);
    if (!P)
      return P.takeError();
    if (Error Failure =
            subjectOf(std::move(*P), Options).moveInto(Result.emplace_back()))
      return Failure;
  }
  if (Result.empty())
    return createStringError(
        Path + (Options.Entry.empty()
                    ? ": no function is marked MASKED"
                    : ": there is no entry '" + Options.Entry + "'"));
  if (Error E = checkArguments(Options, Result))
    return E;
  return Result;
}

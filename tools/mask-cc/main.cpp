//===- main.cpp - Run a build's compile command with masking --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MaskedBuild.h"
#include "Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace maskpass;

static constexpr StringLiteral Help =
    R"(usage: mask-cc [OPTION...] COMPILER [FLAG...] -c SOURCE... -o OBJECT

Runs a compile command with masking. COMPILER is gcc or clang. For gcc, clang is
run in its place, with the same CPU, float ABI, types and C library headers.
Several sources are masked together, so an entry may call into any of them.

  --verify            run mask-verify on the object, and remove it if that fails
  --verify-flag=FLAG  pass FLAG to mask-verify; implies --verify
  --compare[=N]       run each entry masked and plain on N inputs (100) with
                      mask-sim, and remove the object unless they are equal
  --compare-flag=FLAG pass FLAG to mask-sim; implies --compare
  --clang-flag=FLAG   pass FLAG to clang alone
  --clang=PATH        the clang that stands in for gcc
  --plugin=PATH       the plugin (default: the one that came with mask-cc)
  --verbose           print each command
  --help, --version

As a compiler launcher, in front of every command of a build:
  --only=SOURCE       mask the sources so named, together, into the object of
                      the first; the others' objects are empty, and commands
                      for any other file run unchanged
  --launcher=WORD     put WORD, such as ccache, before those unchanged commands

example:
  mask-cc --verify arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -O2 \
      -DMASK_ORDER=2 -c gimli.c -o gimli.o
)";

static constexpr unsigned DefaultCompareCount = 100;

namespace {

struct Invocation {
  BuildOptions Options;
  Words Only, Launcher;
  Words Command;
  /// What to print instead of building.
  StringRef Answer;
};

} // namespace

static Error takeOption(StringRef Word, Invocation &I) {
  BuildOptions &Options = I.Options;
  if (Word == "--verify") {
    Options.Verify = true;
  } else if (Word.consume_front("--verify-flag=")) {
    Options.Verify = true;
    Options.VerifyFlags.push_back(Word.str());
  } else if (Word.consume_front("--compare=")) {
    if (Word.getAsInteger(10, Options.CompareCount) || !Options.CompareCount)
      return createStringError("--compare needs a number of inputs, not '" +
                               Word + "'");
  } else if (Word == "--compare" || Word.starts_with("--compare-flag=")) {
    if (!Options.CompareCount)
      Options.CompareCount = DefaultCompareCount;
    if (Word.consume_front("--compare-flag="))
      Options.CompareFlags.push_back(Word.str());
  } else if (Word.consume_front("--clang-flag=")) {
    Options.ClangFlags.push_back(Word.str());
  } else if (Word.consume_front("--clang=")) {
    Options.Clang = Word.str();
  } else if (Word.consume_front("--plugin=")) {
    Options.Plugin = Word.str();
  } else if (Word.consume_front("--only=")) {
    I.Only.push_back(Word.str());
  } else if (Word.consume_front("--launcher=")) {
    I.Launcher.push_back(Word.str());
  } else if (Word == "--verbose") {
    showCommands();
  } else if (Word == "--help" || Word == "-h") {
    I.Answer = Help;
  } else if (Word == "--version") {
    I.Answer = "mask-cc " MASKPASS_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
  } else if (is_contained({"--verify-flag", "--compare-flag", "--clang-flag",
                           "--clang", "--plugin", "--only", "--launcher"},
                          Word)) {
    return createStringError("write '" + Word + "=VALUE', as one word");
  } else if (Word.consume_front("@")) {
    return createStringError("cannot read the options in '" + Word + "'");
  } else {
    return createStringError("unknown option '" + Word + "'; see --help");
  }
  return Error::success();
}

/// Takes the options, and files of them, that stand before the compiler.
static Error parseArguments(ArrayRef<std::string> Arguments, Invocation &I) {
  auto IsOption = [](StringRef Word) {
    return Word.starts_with("-") || Word.starts_with("@");
  };
  I.Command = Arguments.drop_while(IsOption);
  Expected<Words> Options = expandResponseFiles(Arguments.take_while(IsOption));
  if (!Options)
    return Options.takeError();
  for (const std::string &Word : *Options)
    if (Error E = takeOption(Word, I))
      return E;
  return Error::success();
}

static Error launch(CompileCommand Command, const Invocation &I) {
  auto Found = find_if(I.Only, [&](const std::string &Source) {
    return Command.CompileOnly && Command.Sources.size() == 1 &&
           sys::fs::equivalent(Source, Command.Sources.front());
  });
  if (Found == I.Only.end())
    return run(I.Launcher + I.Command);
  if (Found == I.Only.begin()) {
    append_range(Command.Sources, drop_begin(I.Only));
    return buildMasked(Command, I.Options);
  }
  return run(Words{Command.Compiler} + flatten(Command.Flags) +
             Words{"-w", "-x", Command.languageOf(*Found), "-c", "/dev/null",
                   "-o", Command.Output});
}

static Error execute(const Words &Arguments, const char *Self) {
  Invocation I;
  I.Options.Prefix = installPrefix(Self);
  if (Error E = parseArguments(Arguments, I))
    return E;
  if (!I.Answer.empty()) {
    outs() << I.Answer;
    return Error::success();
  }
  Expected<CompileCommand> Command = CompileCommand::parse(I.Command);
  if (!Command)
    return Command.takeError();
  return I.Only.empty() ? buildMasked(*Command, I.Options)
                        : launch(std::move(*Command), I);
}

int main(int Argc, char **Argv) {
  int Status = 0;
  handleAllErrors(
      execute(Words(Argv + 1, Argv + Argc), Argv[0]),
      [&](const ProgramFailed &Failure) { Status = Failure.Status; },
      [&](const ErrorInfoBase &Failure) {
        errs() << "mask-cc: error: " << Failure.message() << '\n';
        Status = 1;
      });
  return Status;
}

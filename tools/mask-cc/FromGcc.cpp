//===- FromGcc.cpp - The clang flags that match a gcc command -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FromGcc.h"
#include "Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace maskpass {

static bool startsWithAny(StringRef Word, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Word.starts_with(P); });
}

/// Flags that decide gcc's predefined macros and its own include folders.
static bool describesTarget(StringRef Option) {
  return startsWithAny(Option, {"-m", "-B", "-specs", "--specs", "--sysroot",
                                "-nostdinc", "-fshort-", "-fno-short-",
                                "-ffreestanding", "-fhosted"});
}

/// Flags that steer gcc's driver, assembler or link, or that its answers
/// replace.
static bool isForGccAlone(StringRef Option) {
  return startsWithAny(Option, {"-B", "-specs", "--specs", "--sysroot",
                                "--param", "-Wa,", "-Xassembler", "-dump",
                                "-flto", "-ffat-lto-objects", "-save-temps",
                                "-mfloat-abi", "-mfpu=auto"});
}

/// Whether a flag that clang lacks only tunes code, asks for a report or says
/// what clang does anyway. Any other may change the ABI, so it stays and clang
/// stops on it.
static bool mayBeDropped(StringRef Option) {
  if (Option.starts_with("-f"))
    return !startsWithAny(Option, {"-ffixed-", "-fcall-saved-", "-fcall-used-",
                                   "-fsso-struct", "-fleading-underscore",
                                   "-funsigned-bitfields", "-fplugin"});
  return Option == "-mapcs" ||
         startsWithAny(Option, {"-g", "-mthumb-interwork", "-mslow-flash-data",
                                "-mno-thumb-interwork", "-mno-sched-prolog",
                                "-mverbose-cost-dump", "-mapcs-frame",
                                "-mfp16-format=ieee"});
}

static Words armAbiFlags(StringRef Macros) {
  auto Defines = [&](StringRef Text) {
    return Macros.contains(("#define " + Text).str());
  };
  if (!Defines("__ARM_EABI__ "))
    return {};
  return {Defines("__ARM_PCS_VFP ") ? "-mfloat-abi=hard"
          : Defines("__SOFTFP__ ")  ? "-mfloat-abi=soft"
                                    : "-mfloat-abi=softfp",
          Defines("__ARM_SIZEOF_MINIMAL_ENUM 1") ? "-fshort-enums"
                                                 : "-fno-short-enums"};
}

/// For Arm, gcc's uint32_t is a long and its uint_fast8_t has 32 bits; clang's
/// are an int and 8 bits. Layouts, C++ symbols and printf formats need gcc's.
static Words integerTypeFlags(const GccDefaults &Gcc, bool Freestanding) {
  const Regex Differs("^#define (__U?INT(32|_LEAST32|_FAST[0-9]+|PTR)_[A-Z]+__|"
                      "__U?INT[0-9A-Z]+_C|__(WCHAR|WINT|SIG_ATOMIC)_MIN__)"
                      "(\\(c\\))? (.*)");
  Words Flags;
  for (StringRef Line : split(Gcc.Macros, '\n'))
    if (SmallVector<StringRef> Part; Differs.match(Line, &Part))
      append_range(Flags,
                   Words{("-U" + Part[1]).str(),
                         ("-D" + Part[1] + Part[4] + "=" + Part[5]).str()});
  // Unlike the C library's <stdint.h>, clang's own ignores most of those.
  const std::string Header = Gcc.OwnHeaders + "/stdint.h";
  if (Freestanding && sys::fs::exists(Header))
    append_range(Flags, Words{"-D__CLANG_STDINT_H", "-include", Header});
  return Flags;
}

static Expected<Words> targetFlags(const CompileCommand &Command) {
  Words Gcc = {Command.Compiler};
  for (const Flag &F : Command.Flags)
    if (describesTarget(F.front()))
      append_range(Gcc, F);

  Expected<std::string> Triple = outputOf(Gcc + Words{"-dumpmachine"});
  if (!Triple)
    return Triple.takeError();
  Expected<GccDefaults> Defaults =
      askGcc(Gcc, Command.languageOf(Command.Sources.front()));
  if (!Defaults)
    return Defaults.takeError();
  bool Freestanding = StringRef(Defaults->Macros).contains("__STDC_HOSTED__ 0");
  return Words{"--target=" + StringRef(*Triple).trim().str(), "-nostdlibinc"} +
         Defaults->LibraryIncludes + armAbiFlags(Defaults->Macros) +
         integerTypeFlags(*Defaults, Freestanding);
}

Expected<Words> flagsFromGcc(const CompileCommand &Command,
                             const std::string &Clang) {
  Expected<Words> Target = targetFlags(Command);
  if (!Target)
    return Target.takeError();
  std::vector<Flag> Flags = Command.Flags;
  erase_if(Flags, [](const Flag &F) { return isForGccAlone(F.front()); });

  // A dry run names every flag that clang lacks.
  Expected<Captured> DryRun =
      capture(Words{Clang, "-###"} + *Target + flatten(Flags) +
              Words{"-c", "-x", "c", "/dev/null"});
  if (!DryRun)
    return DryRun.takeError();
  erase_if(Flags, [&](const Flag &F) {
    auto Rejects = [&](StringRef Line) {
      return startsWithAny(Line.split("error: ").second,
                           {"unknown argument", "unsupported option"}) &&
             Line.split('\'').second.split('\'').first == F.front();
    };
    return mayBeDropped(F.front()) &&
           any_of(split(DryRun->Text, '\n'), Rejects);
  });

  // -fno-addrsig: binutils do not know that section.
  return *Target + flatten(Flags) +
         Words{"-fno-addrsig", "-Wno-unknown-warning-option",
               "-Wno-ignored-optimization-argument",
               "-Wno-unused-command-line-argument"};
}

} // namespace maskpass

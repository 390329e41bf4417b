//===- Toolchain.cpp - Where the compilers and headers are ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace maskpass {

std::string installPrefix(const char *Argv0) {
  static int Anchor;
  std::string Self = sys::fs::getMainExecutable(Argv0, &Anchor);
  return sys::path::parent_path(sys::path::parent_path(Self)).str();
}

std::string includeFlagFor(StringRef Prefix) {
  return ("-I" + Prefix + "/share/MaskPass/include").str();
}

std::string pluginUnder(StringRef Prefix) {
  const std::string Built = (Prefix + "/libMaskPass.so").str();
  return sys::fs::exists(Built) ? Built
                                : (Prefix + "/lib/libMaskPass.so").str();
}

Expected<std::string> findLlvmTool(const std::string &Name) {
  std::string Built = MASKPASS_LLVM_TOOLS "/" + Name;
  if (sys::fs::can_execute(Built))
    return Built;
  std::string Major = utostr(LLVM_VERSION_MAJOR);
  std::string Versioned = Name + "-" + Major;
  for (const std::string &Candidate : {Versioned, Name})
    if (ErrorOr<std::string> Path = sys::findProgramByName(Candidate))
      return *Path;
  return createStringError("cannot find " + Versioned +
                           "; install LLVM and clang " + Major);
}

bool isSource(StringRef Path) {
  return is_contained({".c", ".i", ".cc", ".cpp", ".cxx"},
                      sys::path::extension(Path));
}

/// The C library's folders from gcc's -v. Those beside gcc's own stddef.h are
/// left out: clang has its own.
static Words libraryIncludes(StringRef Verbose, StringRef OwnHeaders) {
  StringRef List = Verbose.split("#include <...> search starts here:\n")
                       .second.split("End of search list.")
                       .first;
  Words Flags;
  for (StringRef Line : split(List, '\n')) {
    StringRef Folder = Line.trim();
    if (!Folder.empty() && !sys::fs::equivalent(Folder, OwnHeaders) &&
        sys::path::filename(Folder) != "include-fixed")
      append_range(Flags, Words{"-idirafter", Folder.str()});
  }
  return Flags;
}

Expected<GccDefaults> askGcc(const Words &Gcc, const std::string &Language) {
  Expected<std::string> Own = outputOf(Gcc + Words{"-print-file-name=include"});
  if (!Own)
    return Own.takeError();
  Expected<std::string> Report =
      outputOf(Gcc + Words{"-v", "-E", "-dM", "-x", Language, "/dev/null"});
  if (!Report)
    return Report.takeError();
  StringRef Folder = StringRef(*Own).trim();
  return GccDefaults{*Report, Folder.str(), libraryIncludes(*Report, Folder)};
}

Words cortexM4Flags() {
  return {"--target=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-ffreestanding"};
}

Words armLibraryIncludes() {
  std::optional<GccDefaults> Gcc =
      expectedToOptional(askGcc({"arm-none-eabi-gcc"}, "c"));
  return Gcc ? Gcc->LibraryIncludes : Words();
}

} // namespace maskpass

//===- Toolchain.h - Where the compilers and headers are ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_COMMON_TOOLCHAIN_H
#define MASKPASS_TOOLS_COMMON_TOOLCHAIN_H

#include "Process.h"

namespace maskpass {

/// The folder above the running program's bin/: an install prefix or a build
/// folder.
std::string installPrefix(const char *Argv0);

/// The option that finds <maskpass/...> under a prefix.
std::string includeFlagFor(llvm::StringRef Prefix);

/// libMaskPass.so under a prefix.
std::string pluginUnder(llvm::StringRef Prefix);

/// A tool of the LLVM that the plugin was built for, such as "clang".
llvm::Expected<std::string> findLlvmTool(const std::string &Name);

/// Whether the extension is that of C or C++.
bool isSource(llvm::StringRef Path);

struct GccDefaults {
  /// The predefined macros, as `-dM` prints them.
  std::string Macros;
  /// The folder of gcc's own stddef.h and stdint.h.
  std::string OwnHeaders;
  /// Flags with which clang finds the C library's headers.
  Words LibraryIncludes;
};

/// Gcc is the compiler, with the flags that choose its target.
llvm::Expected<GccDefaults> askGcc(const Words &Gcc,
                                   const std::string &Language);

/// Clang's flags for a freestanding Cortex-M4.
Words cortexM4Flags();

/// Clang has no C library for Arm. These flags find the headers of
/// arm-none-eabi-gcc's; there are none if that is not installed.
Words armLibraryIncludes();

} // namespace maskpass

#endif

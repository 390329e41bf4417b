//===- AbiProbe.cpp - Compares what two compilers make of C ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Flags are not the only source of an ABI: gcc has defaults, spec files
/// and wrappers. So the last word goes to what both compilers really do.

#include "AbiProbe.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace maskpass {
namespace {

struct Fact {
  StringLiteral What, Expression;
  enum Kind : uint8_t {
    Number,
    /// Expression is for the preprocessor.
    Condition,
    /// The same, and clang may do without it.
    Permission,
  } Is = Number;
};

constexpr StringLiteral Types =
    "enum small { SMALL };\n"
    "struct one { char c; };\n"
    "struct wide { char c; long long x; };\n"
    "struct real { char c; double x; };\n"
    "struct bits { char c; unsigned x : 3; short y : 4; char d; };\n";

constexpr Fact Facts[] = {
    {"the size of int", "sizeof(int)"},
    {"the size of long", "sizeof(long)"},
    {"the size of a pointer", "sizeof(void *)"},
    {"the size of double", "sizeof(double)"},
    {"the size of long double", "sizeof(long double)"},
    {"the size of a floating constant", "sizeof(1.0)"},
    {"the size of wchar_t", "sizeof(L'a')"},
    {"the size of a small enum", "sizeof(enum small)"},
    {"the size of a struct of one char", "sizeof(struct one)"},
    {"the size of a struct with a long long", "sizeof(struct wide)"},
    {"the size of a struct with a double", "sizeof(struct real)"},
    {"the size of a struct with bit-fields", "sizeof(struct bits)"},
    {"the code of 'A'", "(unsigned char)'A'"},
    {"whether char is signed", "(char)-1 < 0"},
    {"whether wchar_t is signed", "(__typeof__(L'a'))-1 < 0"},
    {"the byte order", "__BYTE_ORDER__"},
    {"whether the ABI is the AAPCS", "defined __ARM_EABI__", Fact::Condition},
    {"whether floats are passed in the FPU",
     "defined __ARM_PCS_VFP || defined __riscv_float_abi_single || "
     "defined __riscv_float_abi_double",
     Fact::Condition},
    {"whether doubles are passed in the FPU",
     "defined __riscv_float_abi_double", Fact::Condition},
    {"whether the ABI has 16 registers", "defined __riscv_abi_rve",
     Fact::Condition},
    {"whether the core is a Cortex-M", "__ARM_ARCH_PROFILE == 'M'",
     Fact::Condition},
    {"whether the code is for the secure state", "__ARM_FEATURE_CMSE & 2",
     Fact::Condition},
    {"whether the core has Thumb-2", "__ARM_ARCH_ISA_THUMB > 1",
     Fact::Permission},
    {"whether the core is Armv8", "__ARM_ARCH > 7", Fact::Permission},
    {"whether the core has the DSP extension", "__ARM_FEATURE_DSP",
     Fact::Permission},
    {"whether the core has MVE", "__ARM_FEATURE_MVE", Fact::Permission},
    {"whether the FPU has floats", "__ARM_FP & 4", Fact::Permission},
    {"whether the FPU has doubles", "__ARM_FP & 8", Fact::Permission},
    {"whether accesses may be unaligned", "__ARM_FEATURE_UNALIGNED",
     Fact::Permission},
};

/// Each number is one too high, since compilers write zeros in another way.
void writeProbe(raw_ostream &OS) {
  OS << Types << "__INT32_TYPE__ maskpass_probe[] = {\n";
  for (const Fact &F : Facts)
    if (F.Is == Fact::Number)
      OS << "1 + (" << F.Expression << "),\n";
    else
      OS << "#if " << F.Expression << "\n2,\n#else\n1,\n#endif\n";
  OS << "};\n";
}

std::vector<unsigned> numbersIn(StringRef Assembly) {
  std::vector<unsigned> Numbers;
  for (StringRef Line :
       split(Assembly.split("\nmaskpass_probe:").second, '\n')) {
    const auto [Directive, Rest] = getToken(Line);
    unsigned Number = 0;
    if (is_contained({".word", ".long", ".4byte"}, Directive) &&
        to_integer(getToken(Rest).first, Number))
      Numbers.push_back(Number - 1);
  }
  return Numbers;
}

} // namespace

Expected<std::string> probeAbi(const Words &Compiler,
                               const std::string &Language) {
  TemporaryFiles Files;
  Expected<std::string> Source = Files.create("c");
  if (!Source)
    return Source.takeError();
  if (Error E = writeToOutput(*Source, [](raw_ostream &OS) {
        writeProbe(OS);
        return Error::success();
      }))
    return std::move(E);
  return outputOf(Compiler +
                  Words{"-w", "-S", "-o", "-", "-x", Language, *Source});
}

Error compareAbis(StringRef OfGcc, StringRef OfClang) {
  const std::vector<unsigned> Wanted = numbersIn(OfGcc),
                              Given = numbersIn(OfClang);
  if (std::min(Wanted.size(), Given.size()) < std::size(Facts))
    return createStringError("cannot tell whether clang has gcc's ABI for this "
                             "target; compile the masked files with clang");
  for (auto [F, Gcc, Clang] : zip(Facts, Wanted, Given))
    if (F.Is == Fact::Permission ? Clang > Gcc : Clang != Gcc)
      return createStringError("with these flags, gcc and clang differ in " +
                               F.What + " (" + Twine(Gcc) + " against " +
                               Twine(Clang) +
                               "); choose it with a flag that both know");
  return Error::success();
}

} // namespace maskpass

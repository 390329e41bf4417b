//===- ProgramFuzzer.cpp - libFuzzer target for the text form -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Any text is refused with its line, or else is a verified program that
/// comes back from print and parse. With FUZZ_PASSES, no pass may then crash on
/// that program or break it. `scripts/fuzz-parsers` builds and runs this.

#include "RoundTrip.h"

#include "maskpass/Program/Parser.h"

#ifdef FUZZ_PASSES
#include "maskpass/Passes/Passes.h"
#include "maskpass/Schemes/Scheme.h"
#endif

#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace llvm;
using namespace maskpass;

#ifdef FUZZ_PASSES
/// Leaves out the passes that Skipped has a bit for, unless the level changes.
static void tryPasses(Program P, uint64_t Skipped) {
  // High orders are only slower.
  if (P.Options.Order > 8 || errorToBool(checkScheme(P)))
    return;
  P.Options.CacheDir.clear();
  for (const ProgramPass &Pass : allPasses()) {
    const bool Skips = (Skipped >>= 1) % 2 && Pass.Takes == Pass.Gives;
    if (Skips || Pass.Takes != P.At)
      continue;
    const std::string Refusal = toString(runPasses(P, Pass));
    if (StringRef(Refusal).starts_with("internal error"))
      report_fatal_error(Twine(Refusal));
    if (!Refusal.empty())
      return;
    if (const std::string Loss = lossInText(P); !Loss.empty())
      report_fatal_error(Pass.Name + ": " + Loss);
  }
}
#endif

extern "C" size_t LLVMFuzzerMutate(uint8_t *Data, size_t Size, size_t MaxSize);

/// Few changes of single bytes leave a program well formed. So most of the time
/// this puts a similar word in the place of a word, or moves a line.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size,
                                          size_t MaxSize, unsigned Seed) {
  static const char *const Vocabulary =
      "0 1 2 3 4 7 8 31 32 255 0xff00 0x80000000 0xffffffff xor and or shl "
      "lshr ashr rotr add sub carry "
      "mul mulhigh udiv eq ne ult slt select not byteswap share refresh "
      "declassify recycle load8 load16 "
      "store8 store16 and.pini and.thrifty and.balanced source legal isw pini "
      "toffoli sliced crv "
      "algebraic rp khl value transition rolled unrolled";
  std::minstd_rand Random(Seed);
  std::string Text(reinterpret_cast<const char *>(Data), Size);
  const bool OfLines = Random() % 3 == 0;
  const StringRef Separators = OfLines ? "\n" : " \n,=()[]";
  SmallVector<StringRef, 0> Old, New;
  SplitString(Text, Old, Separators);
  if (Old.empty() || Random() % 4 == 0)
    return LLVMFuzzerMutate(Data, Size, MaxSize);
  const StringRef Chosen = Old[Random() % Old.size()];
  SplitString(!OfLines && Random() % 2 ? StringRef(Vocabulary) : Text, New,
              Separators);
  auto KindOf = [](StringRef Word) {
    return isDigit(Word[0]) ? '0' : isAlpha(Word[0]) ? 'a' : '$';
  };
  erase_if(New, [&](StringRef Word) {
    return !OfLines && KindOf(Word) != KindOf(Chosen);
  });
  std::string With = New.empty() ? "" : New[Random() % New.size()].str();
  if (OfLines)
    With = Random() % 2 ? "" : With + "\n" + Chosen.str();
  Text.replace(Chosen.data() - Text.data(), Chosen.size(), With);
  return Text.copy(reinterpret_cast<char *>(Data), MaxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  const StringRef Text(reinterpret_cast<const char *>(Data), Size);
  Expected<std::vector<ParsedProgram>> Programs = parsePrograms(Text, "f");
  if (!Programs) {
    const std::string Message = toString(Programs.takeError());
    StringRef Rest = Message;
    if (unsigned Line = 0; !Rest.consume_front("f:") ||
                           Rest.consumeInteger(10, Line) || !Line ||
                           !Rest.starts_with(": ") || !all_of(Rest, isPrint))
      report_fatal_error(Twine("a poor message: ") + Message);
    return 0;
  }
  for (const ParsedProgram &Read : *Programs) {
    if (const std::string Loss = lossInText(Read.Code); !Loss.empty())
      report_fatal_error(Twine(Loss));
#ifdef FUZZ_PASSES
    tryPasses(Read.Code, 0);
    tryPasses(Read.Code, Size * 0x9e3779b97f4a7c15 >> 32);
#endif
  }
  return 0;
}

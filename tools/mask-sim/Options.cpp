//===- Options.cpp - The command line -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace maskpass::sim {

const char Usage[] = R"(usage: mask-sim [options] FILE... [-- COMPILER FLAGS]

Runs Cortex-M4 code on an emulated board and reports its cost or its leakage,
or compares it with the plain C. FILE is linked firmware, or masked objects and
annotated C files, for which a harness is generated.

  mask-sim --profile firmware.elf
  mask-sim --leak 10000 gimli.c
  mask-sim --leak 10000 --record traces --noise 1 -DMASK_ORDER=2 gimli.c
  mask-sim --compare 100 gimli.c

Cost, of each region in which the trigger is high:
  --regions K             stop after K regions
  --profile               cycles by function, kind of instruction and line

Leakage:
  --leak N                fixed-versus-random t-test on N noise-free traces
  --model value|transition  default: the entry's own, or value for firmware
  --alu-result            also model transitions of the ALU's result
  --sites K               list K leaking places (8)
  --control               require a leak with --rng zero; always with a harness
  --jobs J                threads (all cores); the result does not depend on it
  --progress              show progress even if stderr is not a terminal

Recording, with --leak:
  --record FOLDER         write traces.npy, labels.npy and samples.json
  --noise SIGMA           Gaussian noise, in bits of Hamming weight (0)
  --window A:B            only instructions A to B - 1 of the region
  --repeat M              each trace M times, with the same masks and new noise
  --values                also values.npy, the word behind each sample

Comparison, which also takes --entry, --arg, --size, --fixed and compiler flags:
  --compare N             run each entry masked and plain on N inputs, apart and
                          in place, and on any more that reach a new branch
  --source FILE.c         a source of the masked objects; once for each

Harness:
  --entry NAME            which entry, if there are several
  --arg NAME=N            a public integer argument
  --size NAME=BYTES       a buffer whose size the entry does not state
  --fixed NAME=HEX        a buffer's bytes in the fixed class (zeros)
  --vary NAME             randomise only the secrets so named (all)
  --shares K              reduced order: hold all shares but K at zero
  --emit-harness FILE.c   keep the harness
  --emit-firmware FILE    keep the firmware
  -D..., -I..., -O...     passed to the compiler

Board:
  --rng fast|polling|zero always ready; ready after a period; masks off
  --rng-period CYCLES     the period of polling (64)
  --rng-mask BITS         within a region, zero the other bits of random words
  --seed S                of all randomness (1)
  --sram KIB              (96)
  --max-instructions N    since the last trigger edge (1e9; 2e7 with --leak)
  --engine unicorn|interpreter  default: Unicorn, then for further traces the
                          interpreter if it gave the same first trace

  --json                  one JSON object; the firmware's output goes to stderr
  --help, --version

Exit status: with --leak, 0 clean, 1 leaks or is not constant time, 3 the control
did not leak; with --compare, 0 equal, 1 different, 3 undecided; otherwise the
firmware's own. Bad input or a fault gives 2.
)";

namespace {

constexpr StringRef CompareFlags[] = {
    "--compare",         "--source", "--entry", "--arg",  "--size",
    "--fixed",           "--seed",   "--json",  "--help", "--version",
    "--max-instructions"};

class Parser {
public:
  explicit Parser(ArrayRef<const char *> Arguments) : Rest(Arguments) {}

  Expected<Options> run() {
    while (!Rest.empty() && Problem.empty())
      parseOne();
    const bool Leak = O.Campaign.Traces != 0;
    if (O.Compare.Count && !NotForCompare.empty())
      reject(NotForCompare + " cannot be used with --compare");
    if (!O.Compare.Count && !O.Compare.Sources.empty())
      reject("--source needs --compare N");
    if (!Leak && !NeedsLeak.empty())
      reject(NeedsLeak + " needs --leak N");
    if (Leak && !NeedsCost.empty())
      reject(NeedsCost + " cannot be used with --leak");
    if (O.Record.Folder.empty() && !NeedsRecord.empty())
      reject(NeedsRecord + " needs --record FOLDER");
    if (O.Inputs.empty() && !O.Help && !O.Version)
      reject("no input file (see --help)");
    if (!Problem.empty())
      return createStringError(Problem);
    if (!O.Machine.InstructionCap)
      O.Machine.InstructionCap = Leak ? 20'000'000 : 1'000'000'000;
    O.Campaign.Progress |= sys::Process::StandardErrIsDisplayed();
    return O;
  }

private:
  void reject(const Twine &Why) {
    if (Problem.empty())
      Problem = Why.str();
  }

  StringRef take() {
    const StringRef Next = Rest.front();
    Rest = Rest.drop_front();
    return Next;
  }

  StringRef value() {
    if (Attached)
      return *std::exchange(Attached, std::nullopt);
    if (!Rest.empty())
      return take();
    reject(Flag + " needs a value");
    return "";
  }

  uint64_t number(StringRef Text, uint64_t Least, uint64_t Most = INT64_MAX) {
    uint64_t Parsed = 0;
    if (Text.getAsInteger(0, Parsed) || Parsed < Least || Parsed > Most)
      reject(Flag + " needs a number from " + Twine(Least) + " to " +
             Twine(Most) + ", not '" + Text + "'");
    return Parsed;
  }

  size_t choice(ArrayRef<StringRef> Names) {
    const StringRef Text = value();
    const size_t Index = find(Names, Text) - Names.begin();
    if (Index == Names.size())
      reject(Flag + " takes " + join(Names, " or ") + ", not '" + Text + "'");
    return Index;
  }

  std::pair<std::string, StringRef> assignment() {
    const auto [Name, Text] = value().split('=');
    if (Name.empty() || Text.empty())
      reject(Flag + " needs NAME=VALUE");
    return {Name.str(), Text};
  }

  void parseOne() {
    Flag = take();
    if (Flag == "--") {
      while (!Rest.empty())
        O.Harness.CompilerFlags.push_back(take().str());
      return;
    }
    if (!Flag.starts_with("-"))
      return O.Inputs.push_back(Flag.str());
    if (Flag.starts_with("--") && Flag.contains('='))
      std::tie(Flag, Attached) = Flag.split('=');

    if (Flag.starts_with("--") && !is_contained(CompareFlags, Flag))
      NotForCompare = Flag;
    if (parseCost())
      NeedsCost = Flag;
    else if (parseLeakage())
      NeedsLeak = Flag;
    else if (parseRecording())
      NeedsRecord = Flag;
    else if (parseHarness())
      O.Harness.FlagGiven = Flag;
    else if (!parseCompare() && !parseGeneral())
      reject("unknown option " + Flag + " (see --help)");
    if (Attached)
      reject(Flag + " takes no value");
  }

  bool parseCost() {
    if (Flag == "--regions")
      O.Regions = number(value(), 1);
    else if (Flag == "--profile")
      O.Profile = true;
    else
      return false;
    return true;
  }

  bool parseLeakage() {
    if (Flag == "--leak")
      O.Campaign.Traces = number(value(), 100, Welch::MaxTraces);
    else if (Flag == "--model")
      O.Leakage =
          choice({"value", "transition"}) ? Model::Transition : Model::Value;
    else if (Flag == "--alu-result")
      O.AluResult = true;
    else if (Flag == "--sites")
      O.Sites = number(value(), 0);
    else if (Flag == "--control")
      O.Control = true;
    else if (Flag == "--jobs")
      O.Campaign.Jobs = number(value(), 1, 1024);
    else if (Flag == "--progress")
      O.Campaign.Progress = true;
    else if (Flag == "--record")
      O.Record.Folder = value();
    else
      return false;
    return true;
  }

  bool parseRecording() {
    RecordConfig &R = O.Record;
    if (Flag == "--noise") {
      if (!to_float(value(), R.Noise) || !(R.Noise >= 0 && R.Noise <= 1000))
        reject("--noise needs a number from 0 to 1000");
    } else if (Flag == "--window") {
      const StringRef Text = value();
      const auto [From, To] = Text.split(':');
      if (!Text.contains(':'))
        reject("--window needs A:B");
      R.FirstStep = From.empty() ? 0 : number(From, 0);
      R.EndStep = To.empty() ? UINT64_MAX : number(To, R.FirstStep + 1);
    } else if (Flag == "--repeat") {
      R.Repeat = number(value(), 1, 10000);
    } else if (Flag == "--values") {
      R.Values = true;
    } else {
      return false;
    }
    return true;
  }

  bool parseHarness() {
    HarnessConfig &H = O.Harness;
    if (Flag == "--entry") {
      H.Entry = value();
    } else if (Flag == "--arg") {
      auto [Name, Text] = assignment();
      const bool Negative = Text.consume_front("-");
      const uint64_t Size = number(Text, 0, UINT64_MAX);
      H.Arguments[Name] = Negative ? -Size : Size;
    } else if (Flag == "--size") {
      const auto [Name, Text] = assignment();
      H.Sizes[Name] = number(Text, 1, FlashBytes / 4);
    } else if (Flag == "--fixed") {
      const auto [Name, Text] = assignment();
      if (Text.size() % 2 || !tryGetFromHex(Text, H.Fixed[Name]))
        reject("--fixed needs two hex digits for each byte of " + Name);
    } else if (Flag == "--vary") {
      H.Varied.push_back(value().str());
    } else if (Flag == "--shares") {
      H.Shares = number(value(), 1, Settings::MaxOrder + 1);
    } else if (Flag == "--emit-harness") {
      H.SourceOut = value();
    } else if (Flag == "--emit-firmware") {
      H.FirmwareOut = value();
    } else if (Flag == "-D" || Flag == "-I") {
      H.CompilerFlags.push_back((Flag + value()).str());
    } else if (is_contained({"-D", "-I", "-O"}, Flag.take_front(2))) {
      H.CompilerFlags.push_back(Flag.str());
    } else {
      return false;
    }
    return true;
  }

  bool parseCompare() {
    if (Flag == "--compare")
      O.Compare.Count = number(value(), 1, UINT32_MAX);
    else if (Flag == "--source")
      O.Compare.Sources.push_back(value().str());
    else
      return false;
    return true;
  }

  bool parseGeneral() {
    DeviceConfig &Board = O.Machine.Board;
    if (Flag == "--rng")
      Board.Rng = RngMode(choice({"fast", "polling", "zero"}));
    else if (Flag == "--rng-period")
      Board.RngPeriod = number(value(), 0, 1000000);
    else if (Flag == "--rng-mask")
      Board.RngMask = number(value(), 0, UINT32_MAX);
    else if (Flag == "--seed")
      Board.Seed = number(value(), 0);
    else if (Flag == "--sram")
      O.Machine.SramKib = number(value(), 1, 65536);
    else if (Flag == "--max-instructions")
      O.Machine.InstructionCap = number(value(), 1);
    else if (Flag == "--engine")
      O.OnlyUnicorn = choice({"unicorn", "interpreter"}) == 0;
    else if (Flag == "--json")
      O.Json = true;
    else if (Flag == "--help" || Flag == "-h")
      O.Help = true;
    else if (Flag == "--version")
      O.Version = true;
    else
      return false;
    return true;
  }

  ArrayRef<const char *> Rest;
  StringRef Flag, NeedsLeak, NeedsCost, NeedsRecord, NotForCompare;
  /// The value in --flag=value.
  std::optional<StringRef> Attached;
  Options O;
  std::string Problem;
};

} // namespace

Expected<Options> parseOptions(ArrayRef<const char *> Arguments) {
  return Parser(Arguments).run();
}

} // namespace maskpass::sim

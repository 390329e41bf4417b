//===- Inputs.cpp - From the files on the command line to firmware --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs.h"
#include "Harness.h"
#include "Toolchain.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ARMAttributeParser.h"
#include "llvm/Support/ARMBuildAttributes.h"

using namespace llvm;
using maskpass::binary::Image;

namespace maskpass::sim {

Expected<Image> openImage(const std::string &Path) {
  Expected<Image> File = Image::open(Path);
  if (!File)
    return createStringError(Path + ": " + toString(File.takeError()));
  return File;
}

unsigned attributeOf(const Image &Object, unsigned Tag) {
  const std::string Contents = Object.contentsOf(".ARM.attributes");
  ARMAttributeParser Attributes;
  if (errorToBool(Attributes.parse(arrayRefFromStringRef(Contents),
                                   endianness::little)))
    return 0;
  return Attributes.getAttributeValue(Tag).value_or(0);
}

Error runTo(const Twine &Purpose, const Words &Command) {
  return handleErrors(run(Command), [&](const ProgramFailed &) {
    return createStringError("could not " + Purpose);
  });
}

Error maskSources(const Options &O, StringRef Prefix, const Words &Sources,
                  const std::string &Object) {
  Expected<std::string> Clang = findLlvmTool("clang");
  if (!Clang)
    return Clang.takeError();
  const Words &Flags = O.Harness.CompilerFlags;
  Words Command = Words{(Prefix + "/bin/mask-cc").str(), *Clang, "-O2"} +
                  cortexM4Flags() + armLibraryIncludes();
  Command.emplace_back("-gline-tables-only");
  if (none_of(Flags, [](StringRef F) { return F.contains("MASK_RNG"); }))
    append_values(Command, "-DMASK_RNG=MASK_RNG_FAST",
                  "-DMASK_RNG_DATA=" + hexAddress(port::RngData));
  append_range(Command, concat<const std::string>(Flags, Sources));
  append_values(Command, "-c", "-o", Object);
  return runTo("mask " + join(Sources, ", "), Command);
}

namespace {

/// The entries and secret globals that the source made static.
Words localNames(const Image &Object, ArrayRef<Manifest> Entries) {
  Words Names;
  for (const Manifest &Entry : Entries) {
    Names.push_back(Entry.Interface.Symbol);
    for (const Parameter &P : Entry.Interface.Parameters)
      if (P.What == Parameter::SecretGlobal)
        Names.push_back(P.Name);
  }
  erase_if(Names, [&](const std::string &Name) {
    const binary::ImageSymbol *Symbol = Object.findSymbol(Name);
    return !Symbol || Symbol->IsGlobal;
  });
  return Names;
}

class FirmwareBuilder {
public:
  FirmwareBuilder(const Options &O, StringRef Prefix) : O(O), Prefix(Prefix) {}

  Expected<Subject> build() {
    if (Error E = findLlvmTool("clang").moveInto(Clang))
      return E;
    if (Error E = Scratch.create("mask-sim"))
      return E;
    if (Error E = collectObjects())
      return E;
    Expected<Manifest> Entry = chooseEntry(Entries, O.Harness.Entry);
    if (!Entry)
      return Entry.takeError();
    Expected<Image> Linked = link(*Entry);
    if (!Linked)
      return Linked.takeError();
    Subject Result{nullptr, Entry->Options};
    if (Error E = Firmware::load(std::move(*Linked)).moveInto(Result.Code))
      return E;
    return Result;
  }

private:
  Words compiler() const { return Words{Clang, "-O2"} + cortexM4Flags(); }

  Error addObject(const std::string &Path) {
    Expected<Image> Object = openImage(Path);
    if (!Object)
      return Object.takeError();
    if (Object->isLinked())
      return createStringError(
          Path + " is linked firmware, so it must be the only input");
    Expected<std::vector<Manifest>> Found =
        readManifests(Object->contentsOf(ManifestSection));
    if (!Found)
      return createStringError(Path + ": " + toString(Found.takeError()));
    append_range(Entries, *Found);
    HardFloat |= attributeOf(*Object, ARMBuildAttrs::ABI_VFP_args) ==
                 ARMBuildAttrs::HardFPAAPCS;
    Objects.push_back(Path);
    const Words Hidden = localNames(*Object, *Found);
    return Hidden.empty() ? Error::success() : expose(Hidden);
  }

  /// Replaces the last object by a copy in which the harness can see Names.
  Error expose(const Words &Names) {
    Words Command(1);
    if (Error E = findLlvmTool("llvm-objcopy").moveInto(Command[0]))
      return E;
    for (const std::string &Name : Names)
      Command.push_back("--globalize-symbol=" + Name);
    const std::string Copy = Scratch.path(utostr(Objects.size()) + ".o");
    append_values(Command, std::exchange(Objects.back(), Copy), Copy);
    return runTo("copy an object", Command);
  }

  Error collectObjects() {
    Words Sources;
    for (const std::string &Path : O.Inputs) {
      if (isSource(Path))
        Sources.push_back(Path);
      else if (Error E = addObject(Path))
        return E;
    }
    if (Sources.empty())
      return O.Harness.CompilerFlags.empty()
                 ? Error::success()
                 : createStringError(
                       "compiler flags have no effect on an object");
    if (Error E = maskSources(O, Prefix, Sources, Scratch.path("masked.o")))
      return E;
    return addObject(Scratch.path("masked.o"));
  }

  Expected<Image> link(const Manifest &Entry) const {
    Expected<std::string> Harness = writeHarness(Entry, O.Harness);
    if (!Harness)
      return Harness.takeError();
    const std::string &SourceOut = O.Harness.SourceOut,
                      &Out = O.Harness.FirmwareOut;
    const std::string Source =
        SourceOut.empty() ? Scratch.path("harness.c") : SourceOut;
    const std::string Linked = Out.empty() ? Scratch.path("firmware.elf") : Out;
    for (const std::string &Input : O.Inputs)
      if (sys::fs::equivalent(Input, Source) ||
          sys::fs::equivalent(Input, Linked))
        return createStringError("the output '" + Input + "' is also an input");
    if (Error E = writeToOutput(Source, [&](raw_ostream &OS) {
          OS << *Harness;
          return Error::success();
        }))
      return E;

    const std::string Board = Prefix + "/share/MaskPass/runtime/board";
    Words Command = compiler();
    // The object may have a main of its own, which goes unused.
    append_values(Command, "-Dmain=harness_main_", "-nostdlib", "-fuse-ld=lld",
                  "-Wl,--gc-sections", "-I" + Board, "-T", Board + "/link.ld",
                  "-Wl,--defsym=__sram_kib=" + utostr(O.Machine.SramKib));
    if (HardFloat)
      Command.emplace_back("-mfloat-abi=hard");
    append_values(Command, "-xc", Board + "/board.c", Board + "/builtins.c",
                  Source, "-xnone", "-o", Linked);
    append_range(Command, Objects);
    if (Error E = runTo("link the harness", Command))
      return E;
    return openImage(Linked);
  }

  const Options &O;
  const std::string Prefix;
  std::string Clang;
  TemporaryFolder Scratch;
  Words Objects;
  std::vector<Manifest> Entries;
  bool HardFloat = false;
};

} // namespace

/// A record that cannot be read may be of the stricter model.
Model modelOfSignatures(const Image &File) {
  const std::optional<std::vector<Manifest>> Entries =
      expectedToOptional(readManifests(File.contentsOf(ManifestSection)));
  const auto IsStrict = [](const Manifest &Entry) {
    return !Entry.Unsupported.empty() ||
           Entry.Options.Leakage == Model::Transition;
  };
  return !Entries || any_of(*Entries, IsStrict) ? Model::Transition
                                                : Model::Value;
}

Expected<Subject> loadSubject(const Options &O, StringRef Prefix) {
  const std::string &Path = O.Inputs.front();
  if (O.Inputs.size() > 1 || isSource(Path))
    return FirmwareBuilder(O, Prefix).build();
  Expected<Image> File = openImage(Path);
  if (!File)
    return File.takeError();
  if (!File->isLinked())
    return FirmwareBuilder(O, Prefix).build();
  if (!O.Harness.FlagGiven.empty() || !O.Harness.CompilerFlags.empty())
    return createStringError(
        Path + " is linked firmware, which takes no " +
        (O.Harness.FlagGiven.empty() ? "compiler flags" : O.Harness.FlagGiven));
  Subject Result;
  if (Error E = Firmware::load(std::move(*File)).moveInto(Result.Code))
    return createStringError(Path + ": " + toString(std::move(E)));
  return Result;
}

} // namespace maskpass::sim

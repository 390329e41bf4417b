//===- Recorder.cpp - Noisy traces as NumPy files -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Recorder.h"
#include "Checkers.h"
#include "Tuples.h"

#include "maskpass/Support/Random.h"

#include "llvm/ADT/MapVector.h"

#include <cmath>

using namespace llvm;

namespace maskpass::sim {
namespace {

constexpr unsigned MapVersion = 1;
constexpr size_t NumQuantiles = 1 << 16;

/// Of a normal distribution, rounded to integers.
std::vector<int16_t> normalQuantiles(double Deviation) {
  std::vector<int16_t> Quantiles;
  for (int V = -int(5 * Deviation) - 1; Quantiles.size() < NumQuantiles; ++V) {
    const double Below = std::erfc(-(V + 0.5) / Deviation / std::sqrt(2)) / 2;
    Quantiles.resize(std::lround(Below * NumQuantiles), V);
  }
  return Quantiles;
}

/// The stream of the noise counts its words from 1.
uint64_t scramble(uint64_t Index) { return SplitMix64()[Index - 1]; }

} // namespace

Recorder::Recorder(const RecordConfig &Config, const Experiment &Setup,
                   const Survey &First)
    : Config(Config), Setup(Setup), First(First) {
  const auto SampleAt = [&](uint64_t Position) {
    return partition_point(First.Origins,
                           [&](const Origin &O) { return O.Step < Position; }) -
           First.Origins.begin();
  };
  Begin = SampleAt(Config.FirstStep);
  End = SampleAt(Config.EndStep);
  if (Config.Noise == 0)
    return;
  // Enough that rounding adds under 1% to the noise's variance.
  Gain = int(std::min(std::ceil(4 / Config.Noise), 512.0));
  Quantiles = normalQuantiles(Config.Noise * Gain);
}

Error Recorder::open(uint64_t Count) {
  if (Begin == End)
    return createStringError("--window holds no samples: the region has " +
                             Twine(First.Path.size()) + " instructions");
  if (const std::error_code Code = sys::fs::create_directories(Config.Folder))
    return createFileError(Config.Folder, Code);
  const uint64_t Rows = Count * Config.Repeat, Columns = End - Begin;
  const uint64_t Bytes = Rows * Columns * (Config.Values ? 6 : 2);
  const ErrorOr<sys::fs::space_info> Space = sys::fs::disk_space(Config.Folder);
  if (Space && Bytes > Space->available)
    return createStringError(
        "the traces need " + Twine(Bytes >> 20) + " MiB, and " + Config.Folder +
        " has " + Twine(Space->available >> 20) + " free (see --window)");
  if (Error E =
          Traces.create(Config.Folder + "/traces.npy", "i", 2, Rows, Columns))
    return E;
  if (Error E = Labels.create(Config.Folder + "/labels.npy", "u", 2, Rows, 0))
    return E;
  if (!Config.Values)
    return Error::success();
  return Values.create(Config.Folder + "/values.npy", "u", 4, Rows, Columns);
}

bool Recorder::write(uint64_t Number, const Trace &T,
                     ArrayRef<uint8_t> Weights) {
  const size_t Columns = End - Begin;
  const uint16_t Label = T.Class;
  std::vector<int16_t> Row(alignTo(Columns, 4));
  for (uint64_t R = Number * Config.Repeat; R < (Number + 1) * Config.Repeat;
       ++R) {
    for (size_t I = 0; I < Columns; ++I)
      Row[I] = Gain * Weights[Begin + I];
    uint64_t Index = scramble(Setup.Config.Board.Seed) + R * Row.size();
    for (size_t I = 0; !Quantiles.empty() && I < Row.size(); I += 4) {
      const uint64_t Bits = scramble(Index++);
      for (unsigned Lane = 0; Lane < 4; ++Lane)
        Row[I + Lane] += Quantiles[uint16_t(Bits >> 16 * Lane)];
    }
    for (const int Code : {Traces.write(R, Row.data()), Labels.write(R, &Label),
                           Values.write(R, &T.Words[Begin])})
      if (Code)
        WriteError = Code;
  }
  return WriteError == 0;
}

std::string Recorder::fault() const {
  if (WriteError == 0)
    return "";
  return Config.Folder + ": " + std::generic_category().message(WriteError);
}

void Recorder::writeMap(raw_ostream &OS, const Welch &Statistics,
                        const Settings *Masking) const {
  const Firmware &Code = *Setup.Code;
  MapVector<const Instruction *, int64_t> Numbers;
  json::Array Instructions, Which, KindOf, Steps, Uses;
  for (size_t I = Begin; I < End; ++I) {
    const Instruction *What = &First.instructionOf(I);
    Which.push_back(Numbers.insert({What, Numbers.size()}).first->second);
    KindOf.push_back(unsigned(First.Origins[I].Kind));
    Steps.push_back(First.Origins[I].Step);
  }
  for (const auto &[I, Number] : Numbers)
    Instructions.push_back(
        json::Object{{"address", I->Address},
                     {"function", jsonText(Code.functionAt(I->Address))},
                     {"text", jsonText(I->Text)},
                     {"source", jsonText(Code.sourceOf(I->Address))}});
  for (const auto &[Times, Count] :
       countOperations(First, Statistics, Config.FirstStep, Config.EndStep))
    Uses.push_back(json::Array{Times, Count});

  json::Object Map{
      {"format", "maskpass-samples"},
      {"version", MapVersion},
      {"model", Setup.Model.hasTransitions() ? "transition" : "value"},
      {"noise", Config.Noise},
      {"gain", Gain},
      {"repeat", Config.Repeat},
      {"kinds", json::Array(Setup.Model.kinds())},
      {"instructions", std::move(Instructions)},
      {"operations_by_uses", std::move(Uses)},
      {"samples", json::Object{{"instruction", std::move(Which)},
                               {"kind", std::move(KindOf)},
                               {"step", std::move(Steps)}}}};
  if (Masking) {
    Map["shares"] = Masking->shares() - Setup.Config.Board.HeldShares;
    Map["scheme"] = maskpass::nameOf(Masking->Masking);
  }
  OS << json::Value(std::move(Map)) << "\n";
}

Error Recorder::finish(const Welch &Statistics, const Settings *Masking) {
  if (Error E =
          writeToOutput(Config.Folder + "/samples.json", [&](raw_ostream &OS) {
            writeMap(OS, Statistics, Masking);
            return Error::success();
          }))
    return E;
  for (NpyFile *File : {&Traces, &Labels, &Values})
    if (Error E = File->keep())
      return E;
  // Those of an earlier recording would not belong to these traces.
  if (!Config.Values)
    return errorCodeToError(sys::fs::remove(Config.Folder + "/values.npy"));
  return Error::success();
}

} // namespace maskpass::sim

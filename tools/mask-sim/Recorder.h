//===- Recorder.h - Noisy traces as NumPy files ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_RECORDER_H
#define MASKPASS_TOOLS_MASK_SIM_RECORDER_H

#include "NpyFile.h"
#include "Tracing.h"
#include "Welch.h"

#include "maskpass/Support/Settings.h"

namespace maskpass::sim {

struct RecordConfig {
  std::string Folder;
  /// The noise's standard deviation, in bits of Hamming weight.
  double Noise = 0;
  /// Each trace is written this many times, with new noise.
  unsigned Repeat = 1;
  /// The instructions [FirstStep, EndStep) of the region.
  uint64_t FirstStep = 0, EndStep = UINT64_MAX;
  /// Also write the word behind each sample.
  bool Values = false;
};

class Recorder {
public:
  Recorder(const RecordConfig &Config, const Experiment &Setup,
           const Survey &First);

  llvm::Error open(uint64_t Count);
  /// False after a fault().
  bool write(uint64_t Number, const Trace &T, llvm::ArrayRef<uint8_t> Weights);
  std::string fault() const;
  /// Writes the map of samples and gives the files their names.
  llvm::Error finish(const Welch &Statistics, const Settings *Masking);

private:
  void writeMap(llvm::raw_ostream &OS, const Welch &Statistics,
                const Settings *Masking) const;

  const RecordConfig &Config;
  const Experiment &Setup;
  const Survey &First;
  size_t Begin, End;
  /// Units of a sample for each bit.
  int Gain = 1;
  /// The quantiles of the noise.
  std::vector<int16_t> Quantiles;
  NpyFile Traces, Labels, Values;
  std::atomic<int> WriteError = 0;
};

} // namespace maskpass::sim

#endif

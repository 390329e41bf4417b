//===- CircuitFuzzer.cpp - libFuzzer target for the circuit formats -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Whatever is read must be written back, with any refreshes, as a file
/// that reads again. scripts/fuzz-parsers builds and runs this.

#include "maskpass/Circuit/CircuitFile.h"

#include <cstdlib>

using namespace llvm;
using namespace maskpass;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Text(reinterpret_cast<const char *>(Data), Size);
  Expected<CircuitFile> File = parseCircuit(Text, "f", {1 << 16, 2000});
  if (!File) {
    if (!StringRef(toString(File.takeError())).starts_with("f:"))
      std::abort();
    return 0;
  }

  const Circuit &C = File->Gates;
  std::vector<Reading> Readings(useOf(C.size(), 0));
  for (WireId W = 0; W < C.size(); ++W)
    for (unsigned Side : {0, 1})
      if (C[W].operand(Side) != NoWire)
        Readings[useOf(W, Side)] = Reading(Data[useOf(W, Side) % Size] % 3);
  Expected<CircuitFile> Again =
      parseCircuit(writeWithRefreshes(*File, Readings), "g");
  if (!Again)
    report_fatal_error(Again.takeError());
  if (Again->Gates.size() != withRefreshes(C, Readings).size())
    std::abort();
  return 0;
}

//===- Reduction.cpp - A lower order on the same binary -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reduction.h"

using namespace llvm;

namespace maskpass::sim {
namespace {

/// About two minutes.
constexpr uint64_t MaxInstructions = 10'000'000'000;
constexpr size_t Confirmations = 64;

/// Trace i tries draw i alone; those that follow try the result as a whole. The
/// harness reports after a call, so each outcome is read before the next.
class DrawSorter final : public Observer {
public:
  DrawSorter(Machine &M, size_t Draws) : Live(Draws), M(M), Alone(Draws) {}

  void triggerHigh() override {
    const bool StayedZero = M.devices().stored(port::HeldOutput) == 0;
    if (Started > Live.size())
      Confirmed &= StayedZero;
    else if (Started > 0)
      Live[Started - 1] = StayedZero;
    if (Started == Live.size() + Confirmations)
      return M.stop(0);
    Alone.reset();
    if (Started < Live.size())
      Alone.set(Started);
    M.devices().takeInputClass();
    M.devices().beginTrace(Started++ < Live.size() ? &Alone : &Live);
  }

  void triggerLow() override { M.devices().endTrace(); }

  BitVector Live;
  bool Confirmed = true;

private:
  Machine &M;
  BitVector Alone;
  size_t Started = 0;
};

} // namespace

Expected<BitVector> findLiveDraws(const Experiment &Setup,
                                  const Survey &First) {
  if (uint64_t(First.Draws) * First.Path.size() > MaxInstructions)
    return createStringError(
        "--shares would have to try " + Twine(First.Draws) +
        " random words in " + Twine(First.Path.size()) +
        " instructions each; use fewer rounds or a lower MASK_ORDER");
  for (bool Interpret = First.Interpretable;; Interpret = false) {
    raw_null_ostream Silence;
    Machine M(*Setup.Code, Setup.Config, Silence);
    DrawSorter Sorter(M, First.Draws);
    if (!Interpret)
      M.runOnUnicorn(Sorter);
    else if (!M.runOnInterpreter(Sorter))
      continue;
    if (Error E = M.result().takeError())
      return E;
    if (!Sorter.Confirmed)
      return createStringError(
          "--shares cannot hold the other shares at zero: this "
          "scheme moves data between shares");
    return std::move(Sorter.Live);
  }
}

} // namespace maskpass::sim

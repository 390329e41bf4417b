//===- Campaign.cpp - Many traces, on all cores ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A campaign is cut into batches by the length of a trace alone. Each
/// starts from reset with its own seed, and the sums are integers, so the
/// result is the same on any number of cores.

#include "Campaign.h"
#include "Recorder.h"

#include "maskpass/Support/Random.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/Threading.h"

#include <chrono>
#include <thread>

using namespace llvm;

namespace maskpass::sim {
namespace {

constexpr uint64_t BatchInstructions = 1 << 27;

class Campaign {
public:
  Campaign(const Experiment &Setup, const Survey &First,
           const CampaignConfig &Config, Recorder *Files)
      : Setup(Setup), First(First), Config(Config), Files(Files),
        Batches(
            divideCeil(Config.Traces * First.Path.size(), BatchInstructions)),
        BatchTraces(alignTo(divideCeil(Config.Traces, Batches), 2)) {}

  Expected<CampaignResult> run() {
    const uint64_t Jobs = std::min<uint64_t>(
        Batches, hardware_concurrency(Config.Jobs).compute_thread_count());
    std::vector<std::thread> Others;
    for (uint64_t I = 1; I < Jobs; ++I)
      Others.emplace_back([this] { work(); });
    work();
    for (std::thread &Other : Others)
      Other.join();
    if (ShowedProgress)
      errs() << "\r" << Done << " of " << Config.Traces << " traces\n";
    if (!Fault.empty())
      return createStringError(Fault);
    if (!Result.Divergence && !Result.Statistics.hasBothClasses())
      return createStringError("too few traces of one class");
    return std::move(Result);
  }

private:
  using Clock = std::chrono::steady_clock;

  void work() {
    Welch Sums;
    for (uint64_t Batch = NextBatch++;
         Batch * BatchTraces < Config.Traces && Batch < FirstBad;
         Batch = NextBatch++)
      runBatch(Batch, Sums);
    const std::lock_guard Lock(Shared);
    Result.Statistics.merge(Sums);
  }

  void runBatch(uint64_t Batch, Welch &Sums) {
    const uint64_t Start = Batch * BatchTraces;
    std::vector<uint8_t> Samples(First.Words.size());
    const auto Take = [&](const Trace &T) {
      uint8_t *Weight = Samples.data();
#pragma GCC unroll 8
      for (const uint32_t Bits : T.Words)
        *Weight++ = popcount(Bits);
      Sums.add(T.Number % 2, T.Class, Samples);
      count();
      return (!Files || Files->write(Start + T.Number, T, Samples)) &&
             Batch < FirstBad;
    };
    // Far apart, so that campaigns with neighbouring seeds share no batch.
    const uint64_t Seed =
        Setup.Config.Board.Seed + Batch * SplitMix64::Increment;
    Expected<const Instruction *> Divergence = runTraces(
        Setup, First, Seed, std::min(BatchTraces, Config.Traces - Start), Take);
    std::string Why = Divergence ? "" : toString(Divergence.takeError());
    if (Why.empty() && Files)
      Why = Files->fault();
    const std::lock_guard Lock(Shared);
    if ((Why.empty() && !*Divergence) || Batch > FirstBad)
      return;
    FirstBad = Batch;
    Fault = Why;
    Result.Divergence = Why.empty() ? *Divergence : nullptr;
  }

  void count() {
    if (!Config.Progress)
      return;
    const std::lock_guard Lock(Shared);
    ++Done;
    if (Clock::now() - LastShown < std::chrono::seconds(1))
      return;
    LastShown = Clock::now();
    ShowedProgress = true;
    errs() << "\r" << Done << " of " << Config.Traces << " traces";
  }

  const Experiment &Setup;
  const Survey &First;
  const CampaignConfig &Config;
  Recorder *const Files;
  const uint64_t Batches, BatchTraces;
  std::atomic<uint64_t> NextBatch = 0, FirstBad = UINT64_MAX;

  std::mutex Shared;
  CampaignResult Result;
  std::string Fault;
  uint64_t Done = 0;
  Clock::time_point LastShown = Clock::now();
  bool ShowedProgress = false;
};

} // namespace

Expected<CampaignResult> runCampaign(const Experiment &Setup,
                                     const Survey &First,
                                     const CampaignConfig &Config,
                                     Recorder *Files) {
  return Campaign(Setup, First, Config, Files).run();
}

} // namespace maskpass::sim

//===- Tracing.cpp - Traces of the triggered region -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Tracing.h"

#include "llvm/ADT/DenseMap.h"

using namespace llvm;

namespace maskpass::sim {
namespace {

class Tracer : public Observer {
public:
  Tracer(Machine &M, const Experiment &Setup)
      : M(M), Setup(Setup), Sampler(M) {}

  bool readsRegisters() const override { return true; }
  void willStore(const Instruction &I) override {
    if (Setup.Model.hasTransitions())
      Sampler.willStore(I);
  }

  void triggerHigh() override {
    // Leftovers of the unmasked preparation must shape neither samples nor
    // time.
    M.clearDeadStack();
    M.devices().beginTrace(&Setup.LiveDraws);
    if (const std::optional<unsigned> Given = M.devices().takeInputClass())
      Class = *Given;
    else
      M.fail("the firmware must call board_class() before every trace");
    Sampler.beginTrace();
  }

  /// The fault, or an early exit, if that is why the machine stopped.
  Error outcome() const {
    Expected<int> Status = M.result();
    if (!Status || Finished)
      return Status.takeError();
    return createStringError("the firmware exited with status " +
                             Twine(*Status) + " after " + Twine(Done) +
                             " traces; for --leak it must loop for ever");
  }

protected:
  void finish() {
    Finished = true;
    M.stop(0);
  }

  Machine &M;
  const Experiment &Setup;
  Probe Sampler;
  unsigned Class = 0;
  uint64_t Done = 0;
  bool Finished = false;
};

class Surveyor final : public Tracer {
public:
  Surveyor(Machine &M, const Experiment &Setup, Survey &Result)
      : Tracer(M, Setup), Result(Result) {}

  void retired(const Instruction &I, bool Executed, unsigned Cycles) override {
    const auto [Known, IsNew] = TapsOf.try_emplace(&I);
    if (IsNew) {
      Known->second = Setup.Model.addTaps(I, Result.Taps);
      Sampler.connect(ArrayRef(Result.Taps).take_back(Known->second.Count));
    }
    const TapRange Own = Known->second;
    for (const Tap &T : ArrayRef(Result.Taps).slice(Own.First, Own.Count))
      Result.Origins.push_back({uint32_t(Result.Path.size()), T.Kind});
    Result.Path.push_back(
        {&I, Sampler.addressOf(I), uint8_t(Cycles), Executed, Own});
    Result.Words.resize(Result.Origins.size());
    Sampler.sample(I, Executed, Own,
                   Result.Words.data() + Result.Words.size() - Own.Count);
  }

  void triggerLow() override {
    Result.Draws = M.devices().endTrace();
    finish();
  }

private:
  Survey &Result;
  DenseMap<const Instruction *, TapRange> TapsOf;
};

class Follower final : public Tracer {
public:
  Follower(Machine &M, const Experiment &Setup, const Survey &First,
           function_ref<bool(const Trace &)> Take)
      : Tracer(M, Setup), Path(First.Path), Take(Take),
        Words(First.Words.size()), Position(Path.begin()), Out(Words.data()) {
    Sampler.connect(First.Taps);
  }

  void retired(const Instruction &I, bool Executed, unsigned Cycles) override {
    if (Position == Path.end() || Position->What != &I ||
        Position->Cycles != Cycles)
      return diverge(I);
    const TapRange Own = Position++->Taps;
    Sampler.sample(I, Executed, Own, Out);
    Out += Own.Count;
  }

  void triggerLow() override {
    if (Position != Path.end())
      return diverge(*Position->What);
    M.devices().endTrace();
    M.markStack();
    Position = Path.begin();
    Out = Words.data();
    if (!Take({Done++, Class, Words}))
      finish();
  }

  const Instruction *Divergence = nullptr;

private:
  void diverge(const Instruction &I) {
    if (!Divergence)
      Divergence = &I;
    finish();
  }

  const ArrayRef<Retired> Path;
  const function_ref<bool(const Trace &)> Take;
  std::vector<uint32_t> Words;
  const Retired *Position;
  uint32_t *Out;
};

bool interpreterAgrees(const Experiment &Setup, const Survey &First) {
  bool Same = false;
  const auto Compare = [&](const Trace &T) {
    Same = T.Words == ArrayRef(First.Words);
    return false;
  };
  raw_null_ostream Silence;
  Machine M(*Setup.Code, Setup.Config, Silence);
  Follower Watcher(M, Setup, First, Compare);
  return M.runOnInterpreter(Watcher) && Same;
}

} // namespace

Expected<Survey> survey(const Experiment &Setup) {
  Survey Result;
  raw_string_ostream Console(Result.Console);
  Machine M(*Setup.Code, Setup.Config, Console);
  Surveyor Watcher(M, Setup, Result);
  M.runOnUnicorn(Watcher);
  if (Error E = Watcher.outcome()) {
    errs() << Result.Console;
    return E;
  }
  if (Result.Words.empty())
    return createStringError("the triggered region yields no samples");
  Result.Interpretable = !Setup.OnlyUnicorn && interpreterAgrees(Setup, Result);
  return Result;
}

Expected<const Instruction *>
runTraces(const Experiment &Setup, const Survey &First, uint64_t Seed,
          uint64_t Count, function_ref<bool(const Trace &)> Take) {
  MachineConfig Config = Setup.Config;
  Config.Board.Seed = Seed;
  // If the interpreter gives up, Unicorn starts over and passes these by.
  uint64_t Taken = 0;
  const auto TakeNew = [&](const Trace &T) {
    if (T.Number < Taken)
      return true;
    ++Taken;
    return Take(T) && Taken < Count;
  };
  for (bool Interpret = First.Interpretable;; Interpret = false) {
    raw_null_ostream Silence;
    Machine M(*Setup.Code, Config, Silence);
    Follower Watcher(M, Setup, First, TakeNew);
    if (!Interpret)
      M.runOnUnicorn(Watcher);
    else if (!M.runOnInterpreter(Watcher))
      continue;
    if (Error E = Watcher.outcome())
      return E;
    return Watcher.Divergence;
  }
}

} // namespace maskpass::sim

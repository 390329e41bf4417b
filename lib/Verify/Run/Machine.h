//===- Machine.h - Runs a function on symbolic shares ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_RUN_MACHINE_H
#define MASKPASS_LIB_VERIFY_RUN_MACHINE_H

#include "Memory.h"
#include "PublicReads.h"

#include "maskpass/Binary/Semantics.h"

#include <set>

namespace maskpass::verify {

struct Execution {
  /// If not, the trace is only the start of a run.
  bool Returned = false;
  /// It stopped in a way that arguments outside the function's domain explain.
  bool WentAstray = false;
  uint64_t Instructions = 0;
  std::vector<Finding> Findings;
  std::set<std::string> Assumptions;
  /// For each conditional branch: 1 if it was passed, 2 if taken, 3 if both.
  std::map<uint32_t, std::pair<Place, unsigned>> Branches;
  PublicBytes TakenAsPublic;
  PointersSeen Pointers;
};

class Machine {
public:
  Machine(Trace &Graph, const binary::Image &File, const binary::Decoder &Thumb,
          const Scenario &Chosen);

  Execution run(uint32_t Entry);

private:
  using Instruction = binary::Instruction;
  using Reg = binary::Reg;
  using Origin = PublicReads::Origin;

  /// The words that some flags were computed from.
  struct FlagSource {
    Word A, B;
  };
  /// What is known of an instruction from its earlier executions.
  struct SiteState {
    /// The linear parts of its result in A and B, or of its shifter.
    std::optional<MoveId> OfA, OfB, Shifter;
    unsigned Directions = 0;
    /// The instruction that ran after it last time.
    SiteId Successor = 0;
  };

  // Machine.cpp: control flow.
  void passInFpu(llvm::ArrayRef<uint32_t> Words, bool Even, uint32_t &Taken);
  void passArguments();
  const Instruction *fetch();
  void step(const Instruction &I);
  Word sourceOf(binary::Condition Test);
  bool enterFromBlock(const Instruction &I);
  bool holds(binary::Condition Test);
  void branch(const Instruction &I);
  void jumpTo(Word Target);
  std::optional<uint32_t> publicValue(Word W, llvm::StringRef Use);
  void checkReturn();
  void checkPointers();
  void report(Status Severity, Problem Kind, const llvm::Twine &Message,
              llvm::ArrayRef<NodeId> About = {});
  void stop(Status Severity, Problem Kind, const llvm::Twine &Message,
            llvm::ArrayRef<NodeId> About = {});
  void goAstray(const llvm::Twine &Message);

  // MachineData.cpp: data processing, transfers and leakage sources.
  Word readRegister(Reg R) const;
  void writeRegister(Reg R, Word Value, Origin From = nullptr);
  Origin originOf(Reg R) const;
  Origin originOfResult(const Instruction &I);
  void drive(LeakEvent Event, Word Value);
  void replace(Word &Held, Word Value, LeakSource Source);
  void record(LeakSource Source, Word Old, Word New);
  void recordOverwrite(Word Old, Word New);
  FlagSource carryAfterShift(Word Shifted, Word Amount);
  void compute(const Instruction &I, bool SetsFlags);
  std::optional<Word> bitwise(const Instruction &I, Word A, Word B);
  Word affine(const Instruction &I, Word A, Word B);
  Word shifted(const Instruction &I, Word B);
  Word revealIfUnmasked(Word Sum);
  void transfer(const Instruction &I);
  Word load(uint32_t Address, unsigned Bytes);
  void store(uint32_t Address, unsigned Bytes, Word Value);

  // MachineCalls.cpp: the generator, and functions that are not in the file.
  bool isGenerator(uint32_t Address) const;
  std::optional<Word> readGenerator(uint32_t Address, unsigned Bytes);
  void callOutside(llvm::StringRef Name);
  void copyPublic(llvm::StringRef Name);
  void divideWide(bool Signed);

  Trace &Graph;
  const binary::Image &File;
  const binary::Decoder &Thumb;
  const Scenario &Chosen;
  const Settings &Options;
  Memory Storage;
  PublicReads Reads;
  Execution Result;
  bool Stopped = false;

  std::array<Word, binary::NumRegs> Registers;
  std::array<Origin, binary::NumRegs> Origins = {};
  uint32_t Next = 0;
  binary::StatusFlags Flags;
  FlagSource SignAndZero, Carry, Overflow;
  /// What is left of an IT block.
  binary::Condition BlockTest = binary::Condition::Always;
  unsigned BlockLength = 0, BlockElses = 0;
  /// What decides whether this instruction runs, if that is not public.
  Word Guard;

  /// The sources that exist once, and for each event those that it drives.
  std::array<Word, NumLeakSources> Latches;
  std::array<llvm::SmallVector<LeakSource, 2>, 6> Driven;
  bool WatchesRegisters = false, WatchesMemory = false;

  enum class Generator : uint8_t { Drained, Waiting, Ready };
  Generator GeneratorState = Generator::Drained;

  llvm::DenseMap<uint64_t, SiteId> SiteNumbers;
  std::vector<SiteState> Sites;
  /// Functions that are not run, by address.
  llvm::DenseMap<uint64_t, llvm::StringRef> Outside;
};

} // namespace maskpass::verify

#endif

//===- Executor.h - Runs a function on symbolic shares --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Public words are concrete. An operation on any other adds a node to
/// the trace, and two such words that meet in a leakage source a transition:
///
///   r2 = Load r0, 0        n1 = share 0 of a
///   r3 = Load r1, 0        n2 = share 0 of b      load bus: n1, n2
///   r2 = And r2, r3        n3 = n1 & n2           r2: n1, n3
///   r0 = Add r0, 4         no node
#ifndef MASKPASS_LIB_VERIFY_RUN_EXECUTOR_H
#define MASKPASS_LIB_VERIFY_RUN_EXECUTOR_H

#include "Flags.h"
#include "LeakSources.h"
#include "PublicReads.h"
#include "SymbolicMemory.h"

#include <deque>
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

class Executor {
public:
  Executor(Trace &Graph, const binary::Image &File,
           const binary::Lifter &Lifter, const Scenario &Chosen);

  Execution run(uint32_t Entry);

private:
  using Instruction = binary::Instruction;
  using Location = binary::Location;
  using Operand = binary::Operand;
  using Operation = binary::Operation;
  using Origin = PublicReads::Origin;

  /// Where the call returns to.
  static constexpr uint32_t Caller = 0x5ffffff0;

  /// The moves of bits in an operation, once they have been measured.
  struct KnownMoves {
    std::optional<MoveId> OfA, OfB, OfWhole;
  };
  /// What is known of an instruction from its earlier executions.
  struct SiteState {
    const Instruction *What;
    /// One for each operation.
    llvm::SmallVector<KnownMoves, 1> Moves;
    unsigned Directions = 0;
    /// The instruction that ran after it last time.
    SiteId Successor = 0;
  };

  // Executor.cpp: control flow.
  const Instruction *fetch();
  bool passesGuard(const Instruction &I);
  void step(const Instruction &I);
  void jumpTo(TracedWord Target);
  void jumpIf(const Operation &Op);
  std::optional<uint32_t> publicValue(TracedWord W, llvm::StringRef Use);
  void checkReturn();
  void checkPointers();
  void report(Status Severity, Problem Kind, const llvm::Twine &Message,
              llvm::ArrayRef<NodeId> About = {});
  void stop(Status Severity, Problem Kind, const llvm::Twine &Message,
            llvm::ArrayRef<NodeId> About = {});
  void goAstray(const llvm::Twine &Message);

  // ExecutorData.cpp: computations and transfers.
  TracedWord wordIn(Location From) {
    return binary::isFlagOrHidden(From) ? Condition.read(From) : Words[From];
  }
  TracedWord select(Operand X, TracedWord Held, std::optional<MoveId> &Move);
  TracedWord read(Operand X);
  void write(Location To, TracedWord Value, Origin From = nullptr);
  Origin originOf(Operand X) const;
  Origin originOfResult(const Operation &Op);
  TracedWord affine(const Operation &Op, TracedWord A, TracedWord B,
                    KnownMoves &Moves);
  std::optional<TracedWord> bitwise(const Operation &Op, TracedWord A,
                                    TracedWord B, KnownMoves &Moves);
  TracedWord revealIfUnmasked(TracedWord Sum);
  void compute(const Instruction &I, unsigned Position, KnownMoves &Moves);
  TracedWord load(uint32_t Address, unsigned Bytes);
  void store(uint32_t Address, unsigned Bytes, TracedWord Value);
  bool transfer(const Instruction &I, const Operation &Op);

  // ExecutorCalls.cpp: the calling convention, the generator, and functions
  // that are not in the file.
  Location argument(unsigned Number) const {
    return Core.Abi.FirstArgument + Number;
  }
  Location endOfRegisters() const {
    return Core.Registers.Count + Core.Registers.Floats;
  }
  void passInFpu(llvm::ArrayRef<uint32_t> Values, bool Even, uint32_t &Taken);
  void passArguments();
  bool isGenerator(uint32_t Address) const;
  std::optional<TracedWord> readGenerator(uint32_t Address, unsigned Bytes);
  void copyPublic(llvm::StringRef Name, binary::Helper Called);
  void divideWide(bool Signed);
  bool checkRegistersAtCall(llvm::StringRef Name, bool IsGenerator);
  void callOutside(llvm::StringRef Name);

  Trace &Graph;
  const binary::Image &File;
  const binary::InstructionSet &Isa;
  const binary::Lifter &Lifter;
  const TargetInfo &Core;
  const Scenario &Chosen;
  const Settings &Options;
  SymbolicMemory Storage;
  PublicReads Reads;
  Flags Condition;
  LeakSources Leaks;
  Execution Result;
  bool Stopped = false;

  /// By location; those of Condition are not used.
  std::array<TracedWord, binary::NumLocations> Words;
  std::array<Origin, binary::NumLocations> Origins = {};
  uint32_t Next = 0;
  binary::Mode NextMode = 0;

  enum class Generator : uint8_t { Drained, Waiting, Ready };
  Generator GeneratorState = Generator::Drained;

  /// By mode and address.
  llvm::DenseMap<uint64_t, SiteId> SiteNumbers;
  std::vector<SiteState> Sites;
  /// Functions that are not run, by address.
  llvm::DenseMap<uint64_t, llvm::StringRef> Outside;
};

} // namespace maskpass::verify

#endif

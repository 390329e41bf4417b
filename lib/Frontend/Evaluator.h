//===- Evaluator.h - Partial evaluation of LLVM IR ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_H

#include "Fields.h"
#include "Integers.h"
#include "Merge.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

#include <set>

namespace maskpass {

/// One run of a helper that was inlined.
struct InlinedCall {
  const llvm::Function *Callee;
  size_t FirstValue;
  double CodeBytes;
  /// The same with its loops unrolled, as a measure of its time.
  double Work;
  /// For each argument, a digest if it is constant.
  llvm::SmallVector<std::optional<uint64_t>> Constants;
};

/// Writes one Function of the Program.
class Evaluator {
public:
  explicit Evaluator(Attempt &Try);

  /// Writes the entry and its signature (EntryPoint.cpp).
  void runEntry();

  std::vector<InlinedCall> Inlined;
  double CodeBytes = 0;

private:
  /// One run of a function.
  struct Frame {
    llvm::Function &Source;
    const Body &Code;
    LocId CalledFrom;
    /// Tells apart the chains of calls that lead here.
    unsigned Path;
    llvm::DenseMap<const llvm::Value *, Datum> Values = decltype(Values)();
    std::vector<ObjectId> Locals = {};
  };
  /// Paths that wait at a block, by its rank. Returns come after every block.
  using Waiting = std::map<unsigned, std::vector<Arrival>>;
  /// A stretch of a function: a loop's body, or what lies before Stop.
  struct Scope {
    const llvm::Loop *Loop = nullptr;
    const llvm::BasicBlock *Stop = nullptr;
    Waiting Inside, Outside;
  };

  // Control flow (ControlFlow.cpp).
  /// Nothing if the function never returns.
  std::optional<Datum> runFunction(llvm::Function &Callee,
                                   llvm::ArrayRef<Datum> Args,
                                   const llvm::Instruction *Site);
  void runScope(Scope &S);
  void runBlock(const llvm::BasicBlock &Block, Arrival Start, Scope &S);
  void branch(const llvm::BranchInst &I, Scope &S);
  void branchOnSecret(const llvm::BranchInst &I, ValueId Test, Scope &S);
  void follow(const llvm::BasicBlock &From, const llvm::BasicBlock &To,
              Scope &S);
  void route(unsigned Rank, Arrival Path, Scope &S);
  Arrival leave(std::vector<Word> Words = {});
  void enter(Arrival Path);
  void bindPhis(const llvm::BasicBlock &Block, llvm::ArrayRef<Word> Words);
  std::pair<Arrival, Arrival> split(ValueId Test);
  Arrival join(std::vector<Arrival> Paths, std::vector<uint32_t> Widths);
  using Arm = llvm::function_ref<std::optional<Datum>()>;
  std::optional<Datum> fork(ValueId Test, Arm IfOne, Arm IfZero);
  std::vector<uint32_t> widthsOf(const llvm::BasicBlock &Block) const;
  std::vector<uint32_t> widthsOf(llvm::Type *T) const;

  // Loops (Loops.cpp, Unrolling.cpp, Foresight.cpp).
  struct Snapshot {
    Memory::Checkpoint Mark;
    size_t Calls, Irregularities;
    double Repeated;
  };
  /// For each pass of a loop, the words of its phis that constants decide.
  using Course = std::vector<std::vector<std::optional<Word>>>;
  /// What is known of a loop on one call path.
  struct Verdict {
    /// Set if it is too large to unroll.
    std::optional<double> BytesPerPass;
    unsigned Copies = 1;
  };
  /// A loop that stays, with its body written Copies times.
  struct Rolled {
    Merge Head;
    unsigned Copies = 1;
    std::optional<size_t> Trips = std::nullopt;
    /// By the index of a word of the phis: its value whenever the head is
    /// reached.
    std::map<size_t, std::vector<uint32_t>> Counters = {};
  };
  Snapshot snapshot() const;
  void restore(const Snapshot &To);
  Waiting runLoop(const llvm::Loop &L, Arrival Start);
  std::optional<Arrival> runPass(const llvm::Loop &L, Arrival Start,
                                 Waiting &Exits);
  Waiting roll(const llvm::Loop &L, const Arrival &Start, unsigned Copies);
  Waiting settle(const llvm::Loop &L, const Arrival &Start, Rolled &Kept);
  std::optional<Arrival> runCopies(const llvm::Loop &L, Rolled &Kept,
                                   Waiting &Exits);
  std::optional<Waiting> unroll(const llvm::Loop &L, Arrival Start,
                                std::optional<size_t> Trips);
  unsigned chooseCopies(const Snapshot &Before, size_t Trips,
                        double BytesPerPass);
  /// Empty unless constants decide when the loop ends.
  Course foresee(const llvm::Loop &L, const Arrival &Start);
  bool foreseeValue(const llvm::Value &V, const llvm::Loop &L,
                    llvm::DenseMap<const llvm::Value *, bool> &Known);

  // Instructions (Instructions.cpp).
  Datum valueOf(const llvm::Value *V);
  Limbs limbsOf(const llvm::Value *V);
  PointerId pointerOf(const llvm::Value *V) {
    return Mem.pointerIn(valueOf(V));
  }
  static Datum datumOf(const Limbs &Number);
  Integers integersOf(llvm::Type *T);
  unsigned bytesOf(llvm::Type *T) const { return DL.getTypeStoreSize(T); }
  void locate(const llvm::Instruction &I);
  /// Nothing if the path ends here.
  std::optional<Datum> execute(const llvm::Instruction &I);
  Datum arithmetic(const llvm::BinaryOperator &I);
  std::optional<Limbs> asFunnel(const llvm::BinaryOperator &I);
  Datum compare(const llvm::ICmpInst &I);
  Datum convert(const llvm::CastInst &I);
  Datum choose(ValueId Test, const Datum &IfOne, const Datum &IfZero);
  Datum extract(const llvm::ExtractValueInst &I);

  // Addresses and memory (Addresses.cpp).
  Datum allocate(const llvm::AllocaInst &I);
  Datum elementAddress(const llvm::GetElementPtrInst &I);
  PointerId confine(PointerId Id, unsigned Bytes);
  Datum load(PointerId From, unsigned Bytes, Manner How);
  Datum load(const llvm::LoadInst &I);
  void store(PointerId To, Datum Value, unsigned Bytes, Manner How);

  // Calls (Calls.cpp, Library.cpp, Outlining.cpp).
  std::optional<Datum> call(const llvm::CallInst &I);
  std::optional<Datum> callThrough(const llvm::CallInst &I, const Pointer &P);
  std::optional<Datum> callFunction(const llvm::CallInst &I,
                                    llvm::Function &Callee);
  std::optional<Datum> callInline(const llvm::CallInst &I,
                                  llvm::Function &Callee,
                                  llvm::ArrayRef<Datum> Args);
  Datum callAssembly(const llvm::CallInst &I);
  /// Leaves I to LLVM. Refusal is the error if it would see a secret.
  Datum runPlain(const llvm::Instruction &I, const llvm::Twine &Refusal);
  Datum intrinsic(const llvm::IntrinsicInst &I);
  std::optional<Limbs> integerIntrinsic(const llvm::IntrinsicInst &I);
  std::optional<Datum> callLibrary(const llvm::CallInst &I,
                                   const llvm::Function &Callee);
  void copyMemory(const llvm::CallInst &I, bool MayOverlap);
  void fillMemory(const llvm::CallInst &I, ValueId Byte,
                  const llvm::Value *Length);
  void runBulk(const llvm::CallInst &I, llvm::StringRef Loop, PointerId To,
               const Datum &From, ValueId Count);
  ValueId lengthOf(const llvm::Value *Length);
  void applyInPlace(const llvm::CallInst &I, bool Declassify);
  struct Outline;
  std::optional<Datum> callOutlined(const llvm::CallInst &I,
                                    llvm::Function &Callee,
                                    llvm::ArrayRef<Datum> Args);
  bool describeSlot(Outline &Call, Word Part, bool Specialize);
  void describeObject(Outline &Call, ObjectId Id,
                      llvm::SmallVectorImpl<ValueId> &Words);
  void applyEffect(ObjectId Id, const Specialization::Effect &Effect);
  ObjectId borrow(ObjectId Id, Memory &Caller);
  void runOutlined(const Outline &Call, Memory &Caller, Specialization &Out);

  // Entry and exit (EntryPoint.cpp).
  void begin();
  Object secretNamed(const void *Key, llvm::StringRef Name,
                     const MarkSite &Site);
  ObjectId addValue(Object O, llvm::Type *T, const SourceType *Declared);
  Datum addPublic(llvm::Type *T, Parameter &Described);
  Parameter describe(ObjectId Id, Parameter Described);
  void
  writeSignature(llvm::SmallVector<std::pair<Parameter, ObjectId>> Described);
  void finish(unsigned Index, ValueId Result, bool Returns);

  Attempt &Try;
  const llvm::DataLayout &DL;
  Workspace W;
  Builder &B;
  Memory Mem;
  Fields Typed;
  Frame *Top = nullptr;

  unsigned Depth = 0;
  double Weight = 1;
  /// The code of the rolled loops so far, times their further passes.
  double Repeated = 0;
  /// Inside a secret `if`: its test, and the time at which it began.
  ValueId Predicate = NoValue;
  uint32_t PredicateSince = 0;
  llvm::DenseMap<std::pair<unsigned, const void *>, unsigned> Paths;
  std::map<std::pair<unsigned, const llvm::Loop *>, Verdict> Verdicts;
};

} // namespace maskpass

#endif

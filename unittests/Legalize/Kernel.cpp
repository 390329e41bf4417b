//===- Kernel.cpp - Programs to legalize in tests -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Kernel.h"

#include "maskpass/Passes/Passes.h"
#include "maskpass/Program/Interpreter.h"

#include "gtest/gtest.h"

using namespace llvm;

namespace maskpass {

constexpr uint32_t Base = 0x1000, OutputOffset = 0x1000;

static Function &entryOf(Program &P, StringRef Options) {
  cantFail(P.Options.parse(Options));
  P.Locations.emplace_back();
  return P.Functions.emplace_back();
}

Kernel::Kernel(StringRef Options)
    : B(Source, entryOf(Source, Options)),
      Memory(B.addParam(B.addBlock(), SharingDomain::Public)) {}

ValueId Kernel::input(unsigned Bytes, bool Secret) {
  return B.load(Memory, Secret ? B.constant(2 * OutputOffset) : NoValue,
                4 * Inputs++, {Secret, uint8_t(Bytes), 4});
}

void Kernel::output(ValueId V, unsigned Bytes) {
  B.store(V, Memory, B.constant(2 * OutputOffset), OutputOffset + 4 * Outputs++,
          {1, uint8_t(Bytes), 4});
}

ValueId Kernel::lookup(const std::vector<uint32_t> &Entries, ValueId Index) {
  auto Found =
      find_if(Source.Tables, [&](Table &T) { return T.Entries == Entries; });
  uint32_t Number = Found - Source.Tables.begin();
  if (Found == Source.Tables.end())
    Source.Tables.push_back({Entries, 4});
  return B.make(Op::Lookup, {B.mask(Index, Entries.size() - 1)}, Number);
}

uint32_t awkwardWord(std::mt19937 &Random) {
  uint32_t Word = Random();
  switch (Random() % 8) {
  case 0:
    return Word >> Random() % 32;
  case 1:
    return ~(Word >> Random() % 32);
  case 2:
    return (1u << Word % 32) - Random() % 2;
  case 3:
    return -(1u << Word % 32);
  default:
    return Word;
  }
}

void Kernel::check(unsigned Runs) {
  B.function().Blocks[B.Current].Ends = Block::Return;
  removeDeadCode(B.function());
  Legal = Source;
  Error Refused = runPasses(Legal, cantFail(passesNamed("legalize")));
  ASSERT_FALSE(bool(Refused)) << toString(std::move(Refused));
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  Interpreter Before(Source), After(Legal);
  for (unsigned Run = 0; Run < Runs; ++Run) {
    uint32_t Word = 0;
    for (unsigned I = 0; I < Inputs; ++I) {
      // Neighbours that are nearly equal or complementary.
      uint32_t Near = (Random() % 2 ? Word : ~Word) ^ (Random() % 2)
                                                          << Run % 32;
      Word = Random() % 4 ? awkwardWord(Random) : Near;
      Before.write(Base + 4 * I, Word);
      After.write(Base + 4 * I, Word);
    }
    Before.run({Base});
    After.run({Base});
    for (unsigned I = 0; I < Outputs; ++I) {
      uint32_t At = Base + OutputOffset + 4 * I;
      if (Before.read(At) == After.read(At))
        continue;
      print(Source, errs());
      print(Legal, errs());
      FAIL() << "output " << I << " of run " << Run << " is " << std::hex
             << After.read(At) << ", not " << Before.read(At);
    }
  }
}

template <typename Test>
static unsigned countIf(const Program &P, Test Counts) {
  unsigned Total = 0;
  for (const Function &F : P.Functions)
    for (const Block &Blk : F.Blocks)
      Total += count_if(Blk.Insts, [&](ValueId V) { return Counts(F, V); });
  return Total;
}

unsigned Kernel::products() const {
  return countIf(Legal,
                 [](const Function &F, ValueId V) { return F.isProduct(V); });
}

unsigned Kernel::linearOperations() const {
  return countIf(Legal, [](const Function &F, ValueId V) {
    return F[V].isSecret() && !F.isProduct(V) &&
           is_contained({Op::Xor, Op::And, Op::Not, Op::ByteSwap}, F[V].Code);
  });
}

unsigned Kernel::count(Op Code) const {
  return countIf(
      Legal, [&](const Function &F, ValueId V) { return F[V].Code == Code; });
}

} // namespace maskpass

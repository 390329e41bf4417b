//===- SemanticsTest.cpp - The Arm lifter against an emulator -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Runs every 16-bit encoding, every IT block and a seeded sample of the
/// 32-bit encodings on random operands, once lifted and once in Unicorn.

#include "maskpass/Binary/Arm.h"
#include "maskpass/Binary/Execute.h"
#include "maskpass/Target/Cores.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>
#include <unicorn/unicorn.h>

#include <cstring>
#include <random>
#include <set>

using namespace llvm;
using namespace maskpass;
using namespace maskpass::binary;
using namespace maskpass::binary::arm;

namespace {

constexpr uint32_t CodeStart = 0x08000000, CodeSize = 0x200000;
constexpr uint32_t DataStart = 0x20000000, DataSize = 0x4000;

struct Cpu {
  /// Holds the address of the next instruction in the PC.
  State Now;
  std::vector<uint8_t> Data = std::vector<uint8_t>(DataSize);
  bool MustAlign = false;

  uint32_t status() const {
    return (Now[FlagN] * 8 + Now[FlagZ] * 4 + Now[FlagC] * 2 + Now[FlagV])
           << 28;
  }
  std::vector<uint32_t> registers() const {
    return {Now.begin(), Now.begin() + NumRegs};
  }

  bool reaches(uint32_t Address) const {
    return Address - DataStart < DataSize - 4 &&
           (!MustAlign || Address % 4 == 0);
  }
  bool load(uint32_t Address, unsigned Bytes, uint32_t &Value) {
    Value = 0;
    if (reaches(Address))
      std::memcpy(&Value, &Data[Address - DataStart], Bytes);
    return reaches(Address);
  }
  bool store(uint32_t Address, unsigned Bytes, uint32_t Value) {
    if (reaches(Address))
      std::memcpy(&Data[Address - DataStart], &Value, Bytes);
    return reaches(Address);
  }
  bool jump(uint32_t Target) {
    Now[PC] = Target - ThumbBit;
    return (Target & ThumbBit) != 0;
  }
  static bool hostCall(uint32_t, uint32_t, uint32_t &) { return false; }

  /// False if the instruction is not one to compare.
  bool run(const Instruction &I) {
    Now[PC] = I.next();
    MustAlign = !I.Overlaps && I.Flow == Instruction::Straight;
    return (!I.Guard.holds(Now) || execute(I, Now, *this)) &&
           Now[SP] % 4 == 0 && Now[PC] - CodeStart < CodeSize;
  }
};

unsigned countEvents(const Instruction &I, LeakEvent What, Location From) {
  return count_if(I.Events, [&](const Event &E) {
    return E.What == What && E.From == From;
  });
}

/// Arm leaves it open what happens to a base that is updated and transferred.
bool transfersUpdatedBase(const Instruction &I) {
  const Location Base = I.Base.From;
  return countEvents(I, LeakEvent::WriteRegister, Base) >
         (I.Stores ? 1 - countEvents(I, LeakEvent::Store, Base) : 1);
}

class Semantics : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_EQ(uc_open(UC_ARCH_ARM, uc_mode(UC_MODE_THUMB | UC_MODE_MCLASS),
                      &Emulator),
              UC_ERR_OK);
    uc_ctl_set_cpu_model(Emulator, UC_CPU_ARM_CORTEX_M4);
    uc_mem_map(Emulator, CodeStart, CodeSize, UC_PROT_ALL);
    uc_mem_map(Emulator, DataStart, DataSize, UC_PROT_READ | UC_PROT_WRITE);
    for (uint8_t &Byte : Start.Data)
      Byte = Random();
  }
  void TearDown() override { uc_close(Emulator); }

  static int unicornName(Location R) {
    return R >= S0   ? UC_ARM_REG_S0 + R - S0
           : R == SP ? UC_ARM_REG_SP
           : R == LR ? UC_ARM_REG_LR
           : R == PC ? UC_ARM_REG_PC
                     : UC_ARM_REG_R0 + R;
  }

  void setFlags(uint32_t Bits) {
    for (unsigned Flag = 0; Flag < NumFlags; ++Flag)
      Start.Now[FirstFlag + Flag] = Bits >> Flag & 1;
  }

  void randomise(const Instruction &I) {
    constexpr uint32_t Edges[] = {0,  1,          31,         32,
                                  33, 0x7fffffff, 0x80000000, ~0u};
    for (Location R = 0; R < NumRegs; ++R)
      Start.Now[R] = Random() % 3 == 0 ? Edges[Random() % 8] : Random();
    Start.Now[SP] = DataStart + DataSize / 4;
    for (const Operation &Op : I.Operations) {
      const bool Transfers =
          Op.Code == Opcode::Load || Op.Code == Opcode::Store;
      if (Transfers && isRegister(Op.B.From))
        Start.Now[Op.B.From] = Random() % 64 * 4;
      if (Transfers && isRegister(Op.A.From))
        Start.Now[Op.A.From] = DataStart + DataSize / 4 + Random() % 64 * 4;
      if (Op.Code == Opcode::Jump && isRegister(Op.A.From))
        Start.Now[Op.A.From] = CodeStart + ThumbBit + Random() % 64 * 2;
    }
    if (isRegister(I.Base.From))
      Start.Now[I.Base.From] = DataStart + DataSize / 4 + Random() % 64 * 4;
    setFlags(Random());
  }

  /// Runs one instruction, or else up to the address Until.
  void compare(ArrayRef<uint16_t> Code, const Cpu &Wanted, uint32_t Until,
               const std::string &Text) {
    uc_mem_write(Emulator, Next, Code.data(), 2 * Code.size());
    uc_ctl_remove_cache(Emulator, uint64_t(Next),
                        uint64_t(Next) + 2 * Code.size());
    uc_mem_write(Emulator, DataStart, Start.Data.data(), DataSize);
    for (Location R = 0; R < NumRegs; ++R)
      uc_reg_write(Emulator, unicornName(R), &Start.Now[R]);
    uint32_t Status = Start.status();
    uc_reg_write(Emulator, UC_ARM_REG_APSR_NZCV, &Status);
    if (uc_emu_start(Emulator, Next | ThumbBit, Until, 0, Until == 0) !=
        UC_ERR_OK) {
      ++Refused;
      return;
    }

    Cpu Got;
    for (Location R = 0; R < NumRegs; ++R)
      uc_reg_read(Emulator, unicornName(R), &Got.Now[R]);
    uc_reg_read(Emulator, UC_ARM_REG_APSR_NZCV, &Status);
    uc_mem_read(Emulator, DataStart, Got.Data.data(), DataSize);
    EXPECT_EQ(Got.registers(), Wanted.registers()) << Text;
    EXPECT_EQ(Status & 0xf0000000, Wanted.status()) << Text;
    EXPECT_TRUE(Got.Data == Wanted.Data) << Text;
    ++Compared;
  }

  Expected<Instruction> lift(ArrayRef<uint16_t> Code, uint32_t Address,
                             Mode In) {
    return Thumb->lift(
        {reinterpret_cast<const uint8_t *>(Code.data()), 2 * Code.size()},
        Address, In);
  }

  void check(uint16_t First, uint16_t Second) {
    const std::array<uint16_t, 4> Code = {First, Second, 0xbe00, 0xbe00};
    Next += 10; // Both alignments.
    Expected<Instruction> I = lift(Code, Next, 0);
    if (!I)
      return consumeError(I.takeError());
    randomise(*I);
    Cpu Wanted = Start;
    if (I->Operations.empty() || transfersUpdatedBase(*I) || !Wanted.run(*I))
      return;
    const unsigned Before = Compared;
    compare(Code, Wanted, 0, I->Text);
    for (const Operation &Op : I->Operations) {
      if (Compared != Before)
        Seen.insert(Op.Code);
      EXPECT_TRUE(!isRegister(Op.To) ||
                  countEvents(*I, LeakEvent::WriteRegister, Op.To) != 0)
          << I->Text;
    }
  }

  const std::unique_ptr<Lifter> Thumb =
      cantFail(thumb().createLifter(CortexM4));
  uc_engine *Emulator = nullptr;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the test must repeat.
  std::mt19937 Random{1};
  Cpu Start;
  uint32_t Next = CodeStart + 0x1000;
  unsigned Compared = 0, Refused = 0;
  std::set<Opcode> Seen;
};

TEST_F(Semantics, NarrowEncodingsAgreeWithUnicorn) {
  for (uint16_t First = 0; First < 0xe800 && !HasFailure(); ++First)
    check(First, 0xbe00);
  EXPECT_GT(Compared, 50000u);
  EXPECT_LT(Refused, Compared / 100);
  for (const Opcode Code : {Opcode::JumpIfZero, Opcode::JumpIfNotZero})
    EXPECT_EQ(Seen.count(Code), 1u);
}

TEST_F(Semantics, WideEncodingsAgreeWithUnicorn) {
  // Fixed and free bits of the groups, so that the rare ones are drawn too.
  constexpr std::pair<uint32_t, uint32_t> Groups[] = {
      {0xe8000000, 0x01ffffff}, {0xea000000, 0x01ff7fff},
      {0xf0000000, 0x07ff7fff}, {0xf3000000, 0x00ff7fdf},
      {0xf0008000, 0x003f7fff}, {0xf8000000, 0x01ffffff},
      {0xf8000000, 0x017ff03f}, {0xfa00f000, 0x00ff0fbf},
      {0xfa90f080, 0x002f0f3f}, {0xfb000000, 0x00ffff7f},
      {0xfb00f000, 0x00bf0fff}, {0xfb000000, 0x00efff1f},
      {0xec000a00, 0x01fff11f}, {0xee000a10, 0x001ff080}};
  for (unsigned Round = 0; Round < 10000 && !HasFailure(); ++Round) {
    for (const auto &[Fixed, Free] : Groups) {
      const uint32_t Encoding = Fixed | (Random() & Free);
      check(Encoding >> 16, Encoding);
    }
    if (Round < 512) // TBB and TBH.
      check(0xe8d0 | Round >> 5, 0xf000 | (Round & 31));
  }
  EXPECT_GT(Compared, 20000u);
  EXPECT_LT(Refused, Compared / 10);
  for (unsigned Code = 0; Code <= unsigned(Opcode::Jump); ++Code)
    EXPECT_EQ(Seen.count(Opcode(Code)), 1u) << "opcode " << Code;
}

TEST_F(Semantics, ItBlocksAgreeWithUnicorn) {
  for (uint16_t It = 0xbf01; It < 0xbfe0 && !HasFailure(); ++It)
    for (unsigned Flags = 0; Flags < 16 && It % 16 != 0; ++Flags) {
      // adds r0, #1; cmp r0, r1; adds r2, #1; adds r3, #1; and a breakpoint.
      const std::array<uint16_t, 6> Code = {It,     0x3001, 0x4288,
                                            0x3201, 0x3301, 0xbe00};
      Next += 16;
      randomise({});
      setFlags(Flags);
      Cpu Wanted = Start;
      Mode In = 0;
      for (unsigned N = 0; N < 5; ++N) {
        const Instruction I =
            cantFail(lift(ArrayRef(Code).drop_front(N), Next + 2 * N, In));
        ASSERT_TRUE(Wanted.run(I));
        In = I.After;
      }
      compare(Code, Wanted, Next + 10, std::to_string(It));
    }
  EXPECT_EQ(Compared, 14u * 15 * 16);
}

} // namespace

//===- ArmLifterTest.cpp - What the cycle and leakage models read ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Binary/Arm.h"
#include "maskpass/Target/Cores.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace maskpass;
using namespace maskpass::binary;
using namespace maskpass::binary::arm;

namespace {

using Locations = std::vector<Location>;
using Halfwords = std::initializer_list<uint16_t>;

Expected<Instruction> tryLift(Halfwords Code, Mode In = 0) {
  static const auto Thumb = cantFail(thumb().createLifter(CortexM4));
  std::vector<uint8_t> Bytes;
  for (const uint16_t Half : Code)
    Bytes.insert(Bytes.end(), {uint8_t(Half), uint8_t(Half >> 8)});
  return Thumb->lift(Bytes, 0x1002, In);
}

Instruction lift(Halfwords Code, Mode In = 0) {
  return cantFail(tryLift(Code, In));
}

Locations shown(const Instruction &I, LeakEvent What) {
  Locations All;
  for (const Event &E : I.Events)
    if (E.What == What)
      All.push_back(E.From);
  return All;
}

bool writes(const Instruction &I, Location To) {
  return any_of(I.Operations, [&](const Operation &Op) { return Op.To == To; });
}

TEST(ArmLifter, AssignsOperandsToPorts) {
  using Ports = std::pair<Locations, Locations>;
  const auto Of = [](Halfwords Code) {
    const Instruction I = lift(Code);
    return Ports(shown(I, LeakEvent::ReadFirst),
                 shown(I, LeakEvent::ReadSecond));
  };
  EXPECT_EQ(Of({0x4048}), (Ports{{0}, {1}}));         // eors r0, r1
  EXPECT_EQ(Of({0xea81, 0x1072}), (Ports{{1}, {2}})); // eor r0, r1, r2, ror
  EXPECT_EQ(Of({0x4608}), (Ports{{}, {1}}));          // mov r0, r1
  EXPECT_EQ(Of({0x0088}), (Ports{{}, {1}}));          // lsls r0, r1, #2
  EXPECT_EQ(Of({0x4088}), (Ports{{0}, {1}}));         // lsls r0, r1
  EXPECT_EQ(Of({0x2b01}), (Ports{{3}, {AllOnes}}));   // cmp r3, #1
  EXPECT_EQ(Of({0xf2c0, 0x0201}), (Ports{{2}, {AllOnes}})); // movt r2, #1
  EXPECT_EQ(Of({0xf361, 0x0003}), (Ports{{0}, {1}})); // bfi r0, r1, #0, #4
}

TEST(ArmLifter, ReadsOnlyRegistersThroughThePorts) {
  using Reads = std::array<Locations, 3>;
  const auto Of = [](Halfwords Code) {
    const Instruction I = lift(Code);
    return Reads{shown(I, LeakEvent::RegisterOnFirst),
                 shown(I, LeakEvent::RegisterOnSecond),
                 shown(I, LeakEvent::ReadDestination)};
  };
  EXPECT_EQ(Of({0x4048}), (Reads{{{0}, {1}, {}}}));         // eors r0, r1
  EXPECT_EQ(Of({0xb000}), (Reads{{{SP}, {}, {}}}));         // add sp, #0
  EXPECT_EQ(Of({0x45ed}), (Reads{{{SP}, {SP}, {}}}));       // cmp sp, sp
  EXPECT_EQ(Of({0xf240, 0x0201}), (Reads{{{}, {}, {2}}}));  // movw r2, #1
  EXPECT_EQ(Of({0x6808}), (Reads{{{1}, {}, {}}}));          // ldr r0, [r1]
  EXPECT_EQ(Of({0xf8d1, 0x0000}), (Reads{{{1}, {}, {0}}})); // ldr.w r0, [r1]
  EXPECT_EQ(Of({0x5888}), (Reads{{{1}, {2}, {}}}));         // ldr r0, [r1, r2]
  EXPECT_EQ(Of({0x7008}), (Reads{{{1}, {0}, {}}}));         // strb r0, [r1]
  EXPECT_EQ(Of({0x5088}), (Reads{{{1, 0}, {2}, {}}}));      // str r0, [r1, r2]
  EXPECT_EQ(Of({0xb430}), (Reads{{{SP, 4, 5}, {}, {}}}));   // push {r4, r5}
}

TEST(ArmLifter, DescribesTransfers) {
  const Instruction Pop = lift({0xbd30});
  EXPECT_EQ(Pop.Text, "pop {r4, r5, pc}");
  EXPECT_EQ(shown(Pop, LeakEvent::Load), Locations({4, 5, AllOnes}));
  EXPECT_EQ(shown(Pop, LeakEvent::WriteRegister), Locations({4, 5, SP}));
  EXPECT_EQ(Pop.Flow, Instruction::Branches);
  EXPECT_EQ(Pop.Cycles, 4);
  EXPECT_TRUE(Pop.MovesStack);

  const Instruction Push = lift({0xed2d, 0x8b02}); // vpush {d8}
  EXPECT_EQ(shown(Push, LeakEvent::Store), Locations({S0 + 16, S0 + 17}));
  EXPECT_EQ(Push.Index.in(State()), -8u);
  EXPECT_EQ(lift({0x6008}).Cycles, 1); // str r0, [r1]
  EXPECT_EQ(lift({0x5088}).Cycles, 2); // str r0, [r1, r2]
}

TEST(ArmLifter, TakesItsCyclesFromTheCore) {
  TargetInfo Slow = CortexM4;
  Slow.Cycles.Load = 5;
  const uint8_t Pop[] = {0x30, 0xbd};
  EXPECT_EQ(
      cantFail(cantFail(thumb().createLifter(Slow))->lift(Pop, 0, 0)).Cycles,
      7);
  EXPECT_EQ(lift({0xec54, 0x1b18}).Cycles, 2); // vmov r1, r4, d8
}

TEST(ArmLifter, KeepsTheEventsOfWhatItDoesNotModel) {
  const Instruction Sum = lift({0xfa81, 0xf002}); // sadd8 r0, r1, r2
  ASSERT_EQ(Sum.Operations.size(), 1u);
  EXPECT_EQ(Sum.Operations[0].Code, Opcode::Unmodelled);
  EXPECT_EQ(shown(Sum, LeakEvent::ReadSecond), Locations({2}));
  EXPECT_EQ(shown(Sum, LeakEvent::WriteRegister), Locations({0}));
}

TEST(ArmLifter, CarriesAnItBlockInTheMode) {
  const Instruction It = lift({0xbf2c});
  EXPECT_EQ(It.Text, "ite cs");
  const Instruction Then = lift({0x2001}, It.After); // movs r0, #1
  const Instruction Else = lift({0x2001}, Then.After);
  const Instruction Outside = lift({0x2001}, Else.After);
  EXPECT_EQ(Then.Guard.Table ^ Else.Guard.Table, Predicate::Always);
  for (const Location Flag : {FlagN, FlagZ, FlagC, FlagV})
    EXPECT_EQ(Then.Guard.reads(Flag - FirstFlag), Flag == FlagC);
  EXPECT_TRUE(Outside.Guard.isAlways());
  EXPECT_FALSE(writes(Else, FlagZ));
  EXPECT_TRUE(writes(Outside, FlagZ));
  EXPECT_EQ(lift({0xbf2c}, It.After).Operations[0].Code, Opcode::Unmodelled);
}

TEST(ArmLifter, ShowsBranchTargets) {
  EXPECT_EQ(lift({0xd1fe}).Text, "bne 0x1002");
  EXPECT_TRUE(writes(lift({0xf000, 0xf800}), LR));
}

TEST(ArmLifter, RefusesWhatIsNoInstruction) {
  EXPECT_EQ(toString(tryLift({0xf000}).takeError()),
            "the code ends within an instruction");
  EXPECT_EQ(toString(tryLift({0xffff, 0xffff}).takeError()),
            "undefined instruction");
}

} // namespace

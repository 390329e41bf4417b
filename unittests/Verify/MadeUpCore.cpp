//===- MadeUpCore.cpp - An instruction set that no chip has ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MadeUpCore.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/ObjectYAML/yaml2obj.h"
#include "llvm/Support/YAMLTraits.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::test {

const TargetInfo MadeUpCore = [] {
  TargetInfo Core = {};
  Core.Name = "made-up";
  Core.Registers.Count = 24;
  Core.Abi.FirstArgument = Core.Abi.Result = 8;
  Core.Abi.Arguments = 7;
  Core.Abi.StackPointer = 22;
  Core.Abi.ReturnAddress = 23;
  Core.Sources[unsigned(LeakSource::AluResult)] = {
      "result_bus", "the result bus", LeakSourceInfo::Single,
      eventSet(LeakEvent::WriteRegister)};
  return Core;
}();

namespace {

class MadeUpLifter final : public Lifter {
public:
  Expected<Instruction> lift(ArrayRef<uint8_t> Code, uint32_t Address,
                             Mode) const override {
    if (Code.size() < 4 || Code[0] > Return)
      return createStringError("undefined instruction");
    Instruction I;
    I.Address = Address;
    I.Size = 4;
    I.Text = toHex(Code.take_front(4));
    I.Flow = Code[0] == Skip     ? Instruction::MayBranch
             : Code[0] == Return ? Instruction::Branches
                                 : Instruction::Straight;
    const Location D = Code[1];
    const Operand A = Operand::whole(Code[2]), B = Operand::whole(Code[3]);
    const Operand Offset = Operand::constant(Code[3]);
    const Operation ByOpcode[] = {
        {Opcode::Xor, D, 0, A, B, {}},
        {Opcode::And, D, 0, A, B, {}},
        {Opcode::Add, D, 0, A, B, {}},
        {Opcode::Move, D, 0, Operand::constant(Code[2]), {}, {}},
        {Opcode::Load, D, 4, A, Offset, {}},
        {Opcode::Store, NoLocation, 4, A, Offset, Operand::whole(D)},
        {Opcode::JumpIfZero,
         NoLocation,
         0,
         Operand::constant(Address + 8),
         A,
         {}},
        {Opcode::Jump, NoLocation, 0, Operand::whole(23), {}, {}}};
    I.Operations = {ByOpcode[Code[0]]};
    return I;
  }
};

class MadeUpSet final : public InstructionSet {
public:
  StringRef name() const override { return "made-up"; }
  uint16_t elfMachine() const override { return ELF::EM_NONE; }
  uint32_t codeTag() const override { return 0; }
  std::string registerName(Location R) const override {
    return "x" + utostr(R);
  }
  bool relocate(unsigned, MutableArrayRef<uint8_t>, uint32_t,
                uint32_t) const override {
    return false;
  }
  std::optional<Helper> findHelper(StringRef) const override {
    return std::nullopt;
  }
  Expected<std::unique_ptr<Lifter>>
  createLifter(const TargetInfo &) const override {
    return std::make_unique<MadeUpLifter>();
  }
};

} // namespace

Image assemble(ArrayRef<MadeUpInstruction> Code) {
  std::string Text = R"(--- !ELF
FileHeader: {Class: ELFCLASS32, Data: ELFDATA2LSB, Type: ET_REL}
Symbols:
  - {Name: f, Type: STT_FUNC, Section: .text, Binding: STB_GLOBAL}
Sections:
  - Name: .text
    Type: SHT_PROGBITS
    Flags: [SHF_ALLOC, SHF_EXECINSTR]
    Content: )";
  for (const MadeUpInstruction I : Code)
    Text += toHex(ArrayRef<uint8_t>({I.Does, I.D, I.A, I.B}));
  yaml::Input Description(Text);
  std::string Object;
  raw_string_ostream Out(Object);
  yaml::convertYAML(Description, Out,
                    [](const Twine &Why) { report_fatal_error(Why); });
  static const MadeUpSet Set;
  return cantFail(Image::read(MemoryBuffer::getMemBufferCopy(Object), {&Set}));
}

} // namespace maskpass::test

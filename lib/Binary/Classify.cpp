//===- Classify.cpp - From mnemonic and operands to an Instruction --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Syntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass::binary {
namespace {

/// The operands of a data-processing instruction.
enum class Shape : uint8_t {
  Binary,  ///< rd, [rn,] x [, ra]
  Unary,   ///< rd, x
  Compare, ///< rn, x
  Long,    ///< low, high, rn, rm
  Field,   ///< rd, [rn,] #lsb, #width
  Shift,   ///< rd, [rn,] amount
  Extend,  ///< rd, [rn,] rm [, ror #k]
};

struct ComputeForm {
  StringLiteral Mnemonic;
  Opcode Code;
  Shape Operands;
  /// A Shift's kind, or an Extend's width.
  uint8_t Detail = 0;
};

constexpr ComputeForm ComputeForms[] = {
    {"mov", Opcode::Mov, Shape::Unary},
    {"movw", Opcode::Mov, Shape::Unary},
    {"adr", Opcode::Mov, Shape::Unary},
    {"rrx", Opcode::Mov, Shape::Unary},
    {"mvn", Opcode::Mvn, Shape::Unary},
    {"rev", Opcode::Rev, Shape::Unary},
    {"rev16", Opcode::Rev16, Shape::Unary},
    {"revsh", Opcode::RevSh, Shape::Unary},
    {"rbit", Opcode::RBit, Shape::Unary},
    {"clz", Opcode::Clz, Shape::Unary},
    {"sxtb16", Opcode::Opaque, Shape::Unary},
    {"uxtb16", Opcode::Opaque, Shape::Unary},
    {"movt", Opcode::MovTop, Shape::Binary},
    {"and", Opcode::And, Shape::Binary},
    {"bic", Opcode::Bic, Shape::Binary},
    {"orr", Opcode::Orr, Shape::Binary},
    {"orn", Opcode::Orn, Shape::Binary},
    {"eor", Opcode::Eor, Shape::Binary},
    {"add", Opcode::Add, Shape::Binary},
    {"addw", Opcode::Add, Shape::Binary},
    {"adc", Opcode::Adc, Shape::Binary},
    {"sub", Opcode::Sub, Shape::Binary},
    {"subw", Opcode::Sub, Shape::Binary},
    {"sbc", Opcode::Sbc, Shape::Binary},
    {"rsb", Opcode::Rsb, Shape::Binary},
    {"mul", Opcode::Mul, Shape::Binary},
    {"mla", Opcode::Mla, Shape::Binary},
    {"mls", Opcode::Mls, Shape::Binary},
    {"udiv", Opcode::UDiv, Shape::Binary},
    {"sdiv", Opcode::SDiv, Shape::Binary},
    {"pkhbt", Opcode::PackLow, Shape::Binary},
    {"pkhtb", Opcode::PackHigh, Shape::Binary},
    {"tst", Opcode::And, Shape::Compare},
    {"teq", Opcode::Eor, Shape::Compare},
    {"cmp", Opcode::Sub, Shape::Compare},
    {"cmn", Opcode::Add, Shape::Compare},
    {"umull", Opcode::UMulL, Shape::Long},
    {"smull", Opcode::SMulL, Shape::Long},
    {"umlal", Opcode::UMlaL, Shape::Long},
    {"smlal", Opcode::SMlaL, Shape::Long},
    {"umaal", Opcode::UMaaL, Shape::Long},
    {"ubfx", Opcode::ExtractUnsigned, Shape::Field},
    {"sbfx", Opcode::ExtractSigned, Shape::Field},
    {"bfi", Opcode::Insert, Shape::Field},
    {"bfc", Opcode::Bic, Shape::Field},
    {"lsl", Opcode::Mov, Shape::Shift, uint8_t(ShiftKind::Lsl)},
    {"lsr", Opcode::Mov, Shape::Shift, uint8_t(ShiftKind::Lsr)},
    {"asr", Opcode::Mov, Shape::Shift, uint8_t(ShiftKind::Asr)},
    {"ror", Opcode::Mov, Shape::Shift, uint8_t(ShiftKind::Ror)},
    {"uxtb", Opcode::ExtractUnsigned, Shape::Extend, 8},
    {"uxtab", Opcode::ExtractUnsigned, Shape::Extend, 8},
    {"uxth", Opcode::ExtractUnsigned, Shape::Extend, 16},
    {"uxtah", Opcode::ExtractUnsigned, Shape::Extend, 16},
    {"sxtb", Opcode::ExtractSigned, Shape::Extend, 8},
    {"sxtab", Opcode::ExtractSigned, Shape::Extend, 8},
    {"sxth", Opcode::ExtractSigned, Shape::Extend, 16},
    {"sxtah", Opcode::ExtractSigned, Shape::Extend, 16},
};

constexpr StringLiteral ConditionNames[] = {"eq", "ne", "cs", "cc", "mi",
                                            "pl", "vs", "vc", "hi", "ls",
                                            "ge", "lt", "gt", "le"};

bool isOneOf(StringRef Name, std::initializer_list<StringRef> Names) {
  return is_contained(Names, Name);
}

const ComputeForm *findForm(StringRef Mnemonic) {
  for (const ComputeForm &Form : ComputeForms)
    if (Form.Mnemonic == Mnemonic)
      return &Form;
  return nullptr;
}

void setSource(Instruction &I, unsigned Port, const Operand &From) {
  if (From.Is == Operand::Number) {
    I.Sources[Port] = Immediate;
    I.Constant = From.Value;
    return;
  }
  I.Sources[Port] = From.Regs.front();
  if (Port == 1) {
    I.Shift = From.Shift;
    I.ShiftAmount = From.ShiftAmount;
  }
}

void setBinarySources(Instruction &I, ArrayRef<Operand> Ops) {
  const unsigned First = Ops.size() > 2;
  setSource(I, 0, Ops[First]);
  setSource(I, 1, Ops[First + 1]);
  if (Ops.size() > 3 && Ops[3].Is == Operand::Register)
    I.Addend = Ops[3].Regs.front();
}

void setFieldSources(Instruction &I, ArrayRef<Operand> Ops) {
  I.Lsb = Ops[Ops.size() - 2].Value;
  I.Width = Ops.back().Value;
  if (I.Code == Opcode::Insert || I.Code == Opcode::Bic)
    setSource(I, 0, Ops[0]);
  setSource(I, 1, Ops[1]);
  if (I.Lsb + I.Width > 32 || I.Width == 0)
    I.Code = Opcode::Opaque;
  else if (I.Code == Opcode::Bic)
    I.Constant = ~0u >> (32 - I.Width) << I.Lsb;
}

void setShiftSources(Instruction &I, ArrayRef<Operand> Ops, ShiftKind Kind) {
  if (Ops.back().Is == Operand::Number) {
    setSource(I, 1, Ops[Ops.size() - 2]);
    I.ShiftAmount = Ops.back().Value;
  } else {
    setBinarySources(I, Ops);
    I.Code = Opcode::ShiftByRegister;
  }
  I.Shift = Kind;
}

/// ADR and its spellings as ADD and SUB have a known result.
void foldPcRelative(Instruction &I, StringRef Mnemonic) {
  const bool Spelled = I.Sources[0] == PC && I.Sources[1] == Immediate &&
                       (I.Code == Opcode::Add || I.Code == Opcode::Sub);
  if (Mnemonic != "adr" && !Spelled)
    return;
  I.Constant =
      I.alignedPc() + (I.Code == Opcode::Sub ? -I.Constant : I.Constant);
  I.Code = Opcode::Mov;
  I.Sources[0] = NoReg;
}

bool classifyCompute(const Syntax &S, Instruction &I) {
  const ArrayRef<Operand> Ops = S.Operands;
  const ComputeForm *Form = findForm(S.Mnemonic);
  const bool HasSuffix = !Form && S.Mnemonic.ends_with("s");
  if (HasSuffix)
    Form = findForm(S.Mnemonic.drop_back());
  if (HasSuffix && Form)
    I.Flags =
        I.Size == 2 ? Instruction::SetsFlagsOutsideIt : Instruction::SetsFlags;
  const bool LongDsp =
      S.Mnemonic.starts_with("smlal") || S.Mnemonic.starts_with("smlsld");
  const Shape Operands = Form      ? Form->Operands
                         : LongDsp ? Shape::Long
                                   : Shape::Binary;
  I.Kind = Instruction::Compute;
  I.Code = Form ? Form->Code : Opcode::Opaque;
  if (I.Code == Opcode::UDiv || I.Code == Opcode::SDiv)
    I.Cycles = 12;
  if (Operands != Shape::Compare)
    I.Written = {Ops[0].Regs.front()};

  switch (Operands) {
  case Shape::Compare:
    I.Flags = Instruction::SetsFlags;
    [[fallthrough]];
  case Shape::Binary:
    setBinarySources(I, Ops);
    break;
  case Shape::Unary:
    setSource(I, 1, Ops[1]);
    if (Form->Mnemonic == "rrx") {
      I.Shift = ShiftKind::Rrx;
      I.ShiftAmount = 1;
    }
    break;
  case Shape::Long:
    if (Ops.size() != 4 || Ops[1].Is != Operand::Register)
      return false;
    I.Written.push_back(Ops[1].Regs.front());
    setBinarySources(I, Ops.drop_front());
    break;
  case Shape::Field:
    setFieldSources(I, Ops);
    break;
  case Shape::Shift:
    setShiftSources(I, Ops, ShiftKind(Form->Detail));
    break;
  case Shape::Extend:
    if (Ops.size() == 3)
      setSource(I, 0, Ops[1]);
    setSource(I, 1, Ops.back());
    I.Width = Form->Detail;
    break;
  }
  foldPcRelative(I, S.Mnemonic);
  return true;
}

void finishTransfer(Instruction &I, bool Loads) {
  I.Kind = Loads ? Instruction::Load : Instruction::Store;
  if (Loads)
    I.Written = I.Transferred;
  if (I.WritesBack)
    I.Written.push_back(I.Base);
  const bool Buffered = I.Single && !Loads && I.Index == NoReg;
  I.Cycles = Buffered ? 1 : 1 + I.Transferred.size();
}

/// LDR, STR and their byte, halfword, dual, exclusive and floating-point forms.
bool classifyAddressed(const Syntax &S, Instruction &I) {
  StringRef Suffix = S.Mnemonic;
  Suffix.consume_front("v");
  const bool Loads = Suffix.front() == 'l';
  Suffix = Suffix.drop_front(3);
  const bool Exclusive = Suffix.consume_front("ex");
  I.SignExtends = Suffix.consume_front("s");
  I.Width = Suffix.starts_with("b") ? 1 : Suffix.starts_with("h") ? 2 : 4;
  I.Code = Exclusive ? Opcode::Opaque : Loads ? Opcode::Load : Opcode::Store;

  ArrayRef<Operand> Ops = S.Operands;
  for (; !Ops.empty() && Ops[0].Is == Operand::Register; Ops = Ops.drop_front())
    I.Transferred.append(Ops[0].Regs);
  if (Ops.empty() || Ops[0].Is != Operand::Memory || I.Transferred.empty())
    return false;
  if (Exclusive && !Loads) {
    I.Written = {I.Transferred.front()};
    I.Transferred.erase(I.Transferred.begin());
  }
  I.Base = Ops[0].Regs[0];
  I.Index = Ops[0].Regs.size() > 1 ? Ops[0].Regs[1] : NoReg;
  I.ShiftAmount = Ops[0].ShiftAmount;
  I.Offset = int32_t(Ops[0].Value);
  I.WritesBack = Ops[0].Updated || Ops.size() > 1;
  I.Step = I.WritesBack ? int32_t(Ops.back().Value) : 0;
  I.Single = I.Transferred.size() == 1 && I.Transferred[0] < S0;
  finishTransfer(I, Loads);
  return true;
}

/// LDM, STM, PUSH, POP and their floating-point forms.
bool classifyMultiple(const Syntax &S, Instruction &I, bool Loads) {
  const Operand &First = S.Operands.front(), &List = S.Operands.back();
  const bool OnStack = S.Operands.size() == 1;
  if (List.Is != Operand::List || First.Regs.empty())
    return false;
  I.Code = Loads ? Opcode::Load : Opcode::Store;
  I.Base = OnStack ? SP : First.Regs.front();
  I.Transferred.assign(List.Regs.begin(), List.Regs.end());
  const auto Bytes = int32_t(4 * I.Transferred.size());
  const bool Downwards = S.Mnemonic.ends_with("db") || (OnStack && !Loads);
  I.Offset = Downwards ? -Bytes : 0;
  I.WritesBack = OnStack || First.Updated;
  I.Step = !I.WritesBack ? 0 : Downwards ? -Bytes : Bytes;
  finishTransfer(I, Loads);
  return true;
}

std::optional<Condition> branchCondition(StringRef Mnemonic) {
  if (isOneOf(Mnemonic, {"b", "bl", "bx", "blx", "cbz", "cbnz", "tbb", "tbh"}))
    return Condition::Always;
  if (!Mnemonic.consume_front("b"))
    return std::nullopt;
  const StringRef Name = Mnemonic == "hs"   ? "cs"
                         : Mnemonic == "lo" ? "cc"
                                            : Mnemonic;
  const StringLiteral *Found = find(ConditionNames, Name);
  if (Found == std::end(ConditionNames))
    return std::nullopt;
  return Condition(Found - ConditionNames);
}

bool classifyBranch(const Syntax &S, Instruction &I, Condition Test) {
  const Operand &First = S.Operands.front(), &To = S.Operands.back();
  const bool Compares = S.Mnemonic.starts_with("cb");
  I.Test = Test;
  I.Flow = Compares || Test != Condition::Always ? Instruction::MayBranch
                                                 : Instruction::Branches;
  if (S.Mnemonic == "bl" || S.Mnemonic == "blx")
    I.Written = {LR};
  I.Base = First.Regs.empty() ? NoReg : First.Regs.front();
  if (To.Is == Operand::Memory) {
    I.Code = Opcode::BranchTable;
    I.Index = To.Regs.back();
    I.ShiftAmount = To.ShiftAmount;
    I.Width = 1 << To.ShiftAmount;
    I.Cycles = 2;
  } else if (To.Is == Operand::Register) {
    I.Code = Opcode::BranchToRegister;
  } else {
    I.Code = !Compares             ? Opcode::Branch
             : S.Mnemonic == "cbz" ? Opcode::BranchIfZero
                                   : Opcode::BranchIfNotZero;
    I.Target = I.Address + 4 + To.Value;
  }
  // BLX to a label would leave Thumb state.
  return To.Is != Operand::Other &&
         !(S.Mnemonic == "blx" && To.Is == Operand::Number);
}

void classifyFloat(const Syntax &S, Instruction &I) {
  if (isOneOf(S.Mnemonic, {"vcmp", "vcmpe", "vmsr"}))
    return;
  I.Written.assign(S.Operands[0].Regs.begin(), S.Operands[0].Regs.end());
  if (S.Mnemonic == "vmov" && S.Operands.back().Is == Operand::Register) {
    SmallVector<Reg, 4> All;
    for (const Operand &Each : S.Operands)
      All.append(Each.Regs);
    const auto *Middle = All.begin() + All.size() / 2;
    I.Code = Opcode::FloatMove;
    I.Written.assign(std::as_const(All).begin(), Middle);
    I.Transferred.assign(Middle, std::as_const(All).end());
    I.Cycles = S.Operands.size() > 2 ? 2 : 1;
  } else if (isOneOf(S.Mnemonic, {"vdiv", "vsqrt"})) {
    I.Cycles = 14;
  } else if (isOneOf(S.Mnemonic, {"vmla", "vmls", "vnmla", "vnmls", "vfma",
                                  "vfms", "vfnma", "vfnms"})) {
    I.Cycles = 3;
  }
}

void classifySystem(const Syntax &S, Instruction &I) {
  if (isOneOf(S.Mnemonic, {"nop", "yield", "dmb", "dsb", "isb", "bti"})) {
    I.Code = Opcode::Nop;
  } else if (S.Mnemonic == "udf" || S.Mnemonic == "trap") {
    I.Code = Opcode::Trap;
  } else if (S.Mnemonic == "bkpt") {
    I.Code = Opcode::Breakpoint;
    I.Constant = S.Operands.front().Value;
    I.Written = {0}; // The semihosting result.
  } else if (S.Mnemonic == "mrs") {
    I.Written = {S.Operands.front().Regs.front()};
  }
}

bool classifyByMnemonic(const Syntax &S, Instruction &I) {
  const bool Float = S.Mnemonic.starts_with("v");
  const StringRef Stem = S.Mnemonic.substr(Float, 3);
  const auto IsData = [](const Operand &Each) {
    return Each.Is == Operand::Register || Each.Is == Operand::Number;
  };
  if (S.Operands.empty()) {
    classifySystem(S, I);
    return true;
  }
  if (Stem == "ldr" || Stem == "str")
    return classifyAddressed(S, I);
  if (isOneOf(Stem, {"ldm", "pop", "stm", "pus"}))
    return classifyMultiple(S, I, Stem == "ldm" || Stem == "pop");
  if (const std::optional<Condition> Test = branchCondition(S.Mnemonic))
    return classifyBranch(S, I, *Test);
  if (Float)
    classifyFloat(S, I);
  else if (S.Operands.size() >= 2 && S.Operands[0].Is == Operand::Register &&
           all_of(S.Operands, IsData))
    return classifyCompute(S, I);
  else
    classifySystem(S, I);
  return true;
}

} // namespace

bool classify(const Syntax &S, Instruction &I) {
  if (!classifyByMnemonic(S, I))
    return false;
  if (auto *Pc = find(I.Written, PC); Pc != I.Written.end()) {
    I.Written.erase(Pc);
    I.Flow = Instruction::Branches;
  }
  I.MovesStack = S.Mnemonic == "msr" || is_contained(I.Written, SP);
  return true;
}

std::string registerName(Reg R) {
  if (R >= S0)
    return "s" + utostr(R - S0);
  return R == SP ? "sp" : R == LR ? "lr" : R == PC ? "pc" : "r" + utostr(R);
}

StringRef nameOf(Condition Test) {
  return Test == Condition::Always ? "al" : ConditionNames[unsigned(Test)];
}

} // namespace maskpass::binary

//===- Assembly.cpp - Straight-line Arm assembly as operations ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Libraries write their constant-time selections in assembly, to keep
/// the optimiser off them. No instruction here reads the flags or memory.
///
///   negs $0, $1; orrs $1, $1, $0; asrs $1, $1, #31   -->   (x | 0 - x) >> 31

#include "Assembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace maskpass {
namespace {

/// NoValue for an instruction that is not known.
ValueId compute(Builder &B, StringRef Name, ArrayRef<ValueId> From) {
  const ValueId X = From.front(), Y = From.back();
  if (From.size() == 1)
    return Name == "mov"   ? X
           : Name == "mvn" ? B.bitNot(X)
           : Name == "neg" ? B.make(Op::Sub, {B.constant(0), X})
                           : NoValue;
  if (Name == "bic")
    return B.bitAnd(X, B.bitNot(Y));
  if (Name == "rsb")
    return B.make(Op::Sub, {Y, X});
  constexpr std::pair<StringLiteral, Op> Binary[] = {
      {"and", Op::And}, {"orr", Op::Or},  {"eor", Op::Xor},  {"add", Op::Add},
      {"sub", Op::Sub}, {"lsl", Op::Shl}, {"lsr", Op::LShr}, {"asr", Op::AShr}};
  for (const auto &[Known, Code] : Binary)
    if (Name == Known &&
        (!isShift(Code) || B.function().constant(Y).value_or(32) < 32))
      return B.make(Code, {X, Y});
  return NoValue;
}

/// The first Outputs of the Registers may be written.
bool runLine(Builder &B, StringRef Line, MutableArrayRef<ValueId> Registers,
             size_t Outputs) {
  auto [Name, Rest] = getToken(Line);
  if (Name.empty() || Name == ".syntax")
    return true;
  if (Name.size() == 4)
    Name.consume_back("s");
  SmallVector<StringRef> Texts;
  Rest.split(Texts, ',');
  SmallVector<ValueId> Operands;
  size_t To = Outputs;
  for (StringRef Text : Texts) {
    Text = Text.trim();
    const bool IsRegister = Text.consume_front("$");
    uint32_t Number = 0;
    if ((!IsRegister && !Text.consume_front("#")) ||
        Text.getAsInteger(0, Number) ||
        (IsRegister && Number >= Registers.size()))
      return false;
    if (IsRegister && Operands.empty())
      To = Number;
    Operands.push_back(IsRegister ? Registers[Number] : B.constant(Number));
  }
  // `ands a, b` is `ands a, a, b`.
  const bool IsUnary = Name == "mov" || Name == "mvn" || Name == "neg";
  if (To >= Outputs || Operands.size() < 2 || Operands.size() > 3u - IsUnary)
    return false;
  const ArrayRef<ValueId> From = ArrayRef(Operands).take_back(2 - IsUnary);
  return !is_contained(From, NoValue) &&
         (Registers[To] = compute(B, Name, From)) != NoValue;
}

} // namespace

std::optional<Datum> evaluateAssembly(Builder &B, const CallInst &I,
                                      ArrayRef<ValueId> Inputs) {
  const Triple Machine(I.getModule()->getTargetTriple());
  auto IsWord = [](const Type *T) { return T->isIntegerTy(32); };
  if (!(Machine.isARM() || Machine.isThumb()) ||
      !(IsWord(I.getType()) || (I.getType()->isStructTy() &&
                                all_of(I.getType()->subtypes(), IsWord))) ||
      !all_of(I.args(), [&](const Use &Arg) { return IsWord(Arg->getType()); }))
    return std::nullopt;
  const auto &Code = cast<InlineAsm>(*I.getCalledOperand());
  SmallVector<ValueId> Registers;
  size_t Outputs = 0;
  for (const InlineAsm::ConstraintInfo &Operand : Code.ParseConstraints()) {
    if (Operand.Type == InlineAsm::isClobber)
      continue;
    if (Operand.isIndirect || Operand.Codes.size() != 1)
      return std::nullopt;
    const StringRef Kind = Operand.Codes[0];
    const bool IsOutput = Operand.Type == InlineAsm::isOutput;
    const ValueId Value =
        IsOutput ? NoValue : Inputs[Registers.size() - Outputs];
    Outputs += IsOutput;
    // A number ties an input to that output.
    if (size_t Tied = 0; !Kind.getAsInteger(10, Tied))
      Registers[Tied] = Value;
    else if (Kind != "r" && Kind != "l")
      return std::nullopt;
    Registers.push_back(Kind == "r" || Kind == "l" ? Value : NoValue);
  }
  SmallVector<StringRef> Lines;
  SplitString(Code.getAsmString(), Lines, "\n;");
  if (!all_of(Lines, [&](StringRef Line) {
        return runLine(B, Line, Registers, Outputs);
      }))
    return std::nullopt;
  Registers.resize(Outputs);
  if (is_contained(Registers, NoValue))
    return std::nullopt;
  return datumOf(Limbs(Registers.begin(), Registers.end()));
}

} // namespace maskpass

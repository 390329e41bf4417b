//===- Syntax.cpp - Disassembly taken apart -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Syntax.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace maskpass::binary::arm {
namespace {

bool parseRegister(StringRef Name, SmallVectorImpl<Location> &Regs) {
  if (Name == "sp" || Name == "lr" || Name == "pc") {
    Regs.push_back(Name == "sp" ? SP : Name == "lr" ? LR : PC);
    return true;
  }
  const char Bank = Name.empty() ? '\0' : Name.front();
  StringRef Rest = Name.substr(1);
  unsigned Number = 0;
  if (Rest.consumeInteger(10, Number))
    return false;
  if (Bank == 'r' && Number < SP)
    Regs.push_back(Number);
  else if (Bank == 's' && Number < 32)
    Regs.push_back(S0 + Number);
  else if (Bank != 'd' || Number >= 16)
    return false;
  else if (Rest.empty())
    Regs.append({Location(S0 + 2 * Number), Location(S0 + 2 * Number + 1)});
  else
    Regs.push_back(S0 + 2 * Number + (Rest == "[1]"));
  return true;
}

bool parseNumber(StringRef Text, uint32_t &Value) {
  int64_t Number = 0;
  if (!Text.consume_front("#") || Text.getAsInteger(0, Number))
    return false;
  Value = uint32_t(Number);
  return true;
}

bool parseShift(StringRef Text, PrintedOperand &Shifted) {
  const auto [Name, Amount] = Text.split(' ');
  const auto Kind = StringSwitch<std::optional<ShiftKind>>(Name)
                        .Case("lsl", ShiftKind::Lsl)
                        .Case("lsr", ShiftKind::Lsr)
                        .Case("asr", ShiftKind::Asr)
                        .Case("ror", ShiftKind::Ror)
                        .Case("rrx", ShiftKind::Rrx)
                        .Default(std::nullopt);
  uint32_t Bits = 1;
  if (!Kind || (*Kind != ShiftKind::Rrx && !parseNumber(Amount, Bits)))
    return false;
  Shifted.Shift = *Kind;
  Shifted.ShiftAmount = Bits;
  return true;
}

/// What stands between brackets or braces.
PrintedOperand parseGroup(StringRef Inside, PrintedOperand::Form Form) {
  PrintedOperand Group;
  Group.Is = Form;
  for (StringRef Item : split(Inside, ", "))
    if (!parseRegister(Item, Group.Regs) && !parseNumber(Item, Group.Value) &&
        !parseShift(Item, Group))
      Group.Is = PrintedOperand::Other;
  if (Group.Regs.empty())
    Group.Is = PrintedOperand::Other;
  return Group;
}

StringRef takeOperand(StringRef &Text) {
  const char Closer = Text.front() == '[' ? ']' : '}';
  const bool Grouped = Text.front() == '[' || Text.front() == '{';
  const size_t End = Text.find(',', Grouped ? Text.find(Closer) : 0);
  const StringRef Item = Text.take_front(End);
  Text = Text.substr(Item.size() + 1).ltrim();
  return Item;
}

} // namespace

Syntax parseSyntax(StringRef Text) {
  auto [Mnemonic, Rest] = Text.split(' ');
  Syntax S;
  S.Mnemonic = Mnemonic.split('.').first;
  while (!Rest.empty()) {
    StringRef Item = takeOperand(Rest);
    if (!S.Operands.empty() && parseShift(Item, S.Operands.back()))
      continue;
    const bool Updated = Item.consume_back("!");
    PrintedOperand Next;
    if (Item.consume_front("[") && Item.consume_back("]"))
      Next = parseGroup(Item, PrintedOperand::Brackets);
    else if (Item.consume_front("{") && Item.consume_back("}"))
      Next = parseGroup(Item, PrintedOperand::List);
    else if (parseRegister(Item, Next.Regs))
      Next.Is = PrintedOperand::Register;
    else if (parseNumber(Item, Next.Value))
      Next.Is = PrintedOperand::Number;
    Next.Updated = Updated;
    S.Operands.push_back(std::move(Next));
  }
  return S;
}

} // namespace maskpass::binary::arm

//===- Statements.cpp - Splits a circuit file into statements and tokens --===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Statements.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::circuit_file;

Keyword circuit_file::keywordOf(StringRef Token) {
  static const StringMap<Keyword> Spellings = [] {
    const std::pair<Keyword, StringRef> Lists[] = {
        {Keyword::In, "in input datatype"},
        {Keyword::Out, "out output"},
        {Keyword::Xor, "xor add + ^"},
        {Keyword::And, "and mult * & ."},
        {Keyword::Or, "or |"},
        {Keyword::Not, "not ~ !"},
        {Keyword::Refresh, "ref refresh"},
        {Keyword::Negate, "sub -"},
        {Keyword::ShiftLeft, "<< shiftl shift_l l_shift"},
        {Keyword::ShiftRight, ">> shiftr shift_r r_shift"},
        {Keyword::RotateLeft, "<<< rotl rot_l l_rotate"},
        {Keyword::RotateRight, ">>> rotr rot_r r_rotate"},
        {Keyword::Constant, "setcst set_cst cstset cst_set"},
        {Keyword::ConstantAll, "setcstall set_cst_all cstsetall cst_set_all"}};
    StringMap<Keyword> Result;
    for (auto [Meaning, List] : Lists)
      for (StringRef Spelling : llvm::split(List, ' '))
        Result[Spelling] = Meaning;
    return Result;
  }();
  return Token.size() > 11 ? Keyword::None : Spellings.lookup(Token.lower());
}

static bool isNamePart(char C) { return isAlnum(C) || C == '_'; }

bool circuit_file::isName(StringRef Token) { return isNamePart(Token[0]); }

bool circuit_file::isNumber(StringRef Token) {
  return !Token.empty() && all_of(Token, isDigit);
}

std::string circuit_file::quoted(StringRef Token) {
  constexpr size_t Longest = 120;
  std::string Result = "'";
  raw_string_ostream OS(Result);
  printEscapedString(Token.take_front(Longest), OS);
  return Result + (Token.size() > Longest ? "...'" : "'");
}

/// Brackets belong to a name, and so do the dots of a range inside them.
static size_t nameLength(StringRef S) {
  size_t Length = 0;
  for (bool Inside = false; Length < S.size(); ++Length) {
    char C = S[Length];
    if (C == '[' || C == ']')
      Inside = C == '[';
    else if (!isNamePart(C) && !(Inside && C == '.'))
      break;
  }
  return Length;
}

static size_t tokenLength(StringRef S) {
  if (isNamePart(S[0]))
    return nameLength(S);
  for (StringRef Symbol : {"<<<", ">>>", "...", "<<", ">>"})
    if (S.starts_with(Symbol))
      return Symbol.size();
  return 1;
}

void Statements::split() {
  for (StringRef S = Current; !(S = S.ltrim(" \t\v\f(),")).empty();) {
    if (S.consume_front("\xC2\xA0")) // A no-break space, from a pasted page.
      continue;
    Tokens.push_back(S.take_front(tokenLength(S)));
    S = S.drop_front(Tokens.back().size());
  }
}

bool Statements::next() {
  Tokens.clear();
  while (Tokens.empty() && !Rest.empty()) {
    ++Line;
    StringRef Whole = Rest.take_front(Rest.find_first_of("\r\n"));
    Rest = Rest.drop_front(Whole.size());
    Rest.consume_front("\r");
    Rest.consume_front("\n");
    Current = Whole.take_front(Whole.find_first_of("#/;%")).trim();
    split();
  }
  return !Tokens.empty();
}

Error Statements::error(const Twine &Cause) const {
  return createStringError(FileName + ":" + Twine(std::max(Line, 1u)) + ": " +
                           Cause);
}

Error Statements::tooManyGates(const CircuitLimits &Limits) const {
  return error("the circuit exceeds the limit of " + Twine(Limits.Gates) +
               " gates and inputs");
}

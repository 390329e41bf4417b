//===- Reader.cpp - Takes the text form apart, line by line ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reader.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::text {

Reader::Reader(StringRef Text) : Later(Text) {
  Later.consume_front("\xef\xbb\xbf");
  if (Later.starts_with("\xff\xfe") || Later.starts_with("\xfe\xff"))
    failAt(1, "the file is in UTF-16; save it as UTF-8");
  nextLine();
}

void Reader::advance(size_t Characters) {
  Rest = Rest.drop_front(Characters).ltrim(" \t\f");
  if (Rest.starts_with(";"))
    Rest = "";
}

void Reader::nextLine() {
  if (!atEndOfLine())
    expected("the end of the line");
  while (Rest.empty() && !Later.empty()) {
    ++Line;
    Rest = Later.take_until([](char C) { return C == '\n' || C == '\r'; });
    Later = Later.drop_front(Rest.size());
    Later.consume_front("\r");
    Later.consume_front("\n");
    advance(0);
  }
  Ended = Rest.empty();
}

void Reader::failAt(unsigned At, const Twine &Cause) {
  if (!Failure)
    Failure = {std::max(At, 1u), Cause.str()};
  Rest = Later = "";
  Ended = true;
}

std::string Reader::shown(StringRef Text) {
  constexpr size_t MostShown = 40;
  std::string Result;
  raw_string_ostream OS(Result);
  printEscapedString(Text.take_front(MostShown), OS << "'");
  OS << (Text.size() > MostShown ? "...'" : "'");
  return Result;
}

void Reader::expected(const Twine &Wanted) {
  const StringRef Next = Rest.take_until(isSpace);
  fail("expected " + Wanted + (Rest.empty() ? "" : ", not " + shown(Next)));
}

char Reader::peekAfterWord() const {
  const StringRef After = Rest.drop_while(isWordCharacter).ltrim();
  return After.empty() ? '\0' : After.front();
}

bool Reader::take(char C) {
  if (Rest.empty() || Rest.front() != C)
    return false;
  advance(1);
  return true;
}

bool Reader::takeWord(StringRef Word) {
  if (peekWord() != Word)
    return false;
  advance(Word.size());
  return true;
}

void Reader::expect(char C) {
  if (!take(C))
    expected("'" + Twine(C) + "'");
}

StringRef Reader::word(StringRef What) {
  const StringRef Word = peekWord();
  if (Word.empty())
    expected(What);
  advance(Word.size());
  return Word;
}

std::string Reader::name(StringRef What) {
  if (!Rest.consume_front("\""))
    return word(What).str();
  std::string Text;
  while (!Rest.empty() && Rest.front() != '"') {
    if (Rest.consume_front("\\\\")) {
      Text += '\\';
    } else if (!Rest.consume_front("\\")) {
      Text += Rest.front();
      Rest = Rest.drop_front();
    } else if (Rest.size() >= 2 && all_of(Rest.take_front(2), isHexDigit)) {
      Text += char(hexFromNibbles(Rest[0], Rest[1]));
      Rest = Rest.drop_front(2);
    } else {
      expected("two hexadecimal digits or a second '\\' after '\\'");
    }
  }
  if (!take('"'))
    fail("the closing quote is missing");
  return Text;
}

/// Unlike C, it takes 010 for ten.
static bool isNumber(StringRef Word, uint64_t &Value) {
  const unsigned Radix = Word.consume_front_insensitive("0x") ? 16 : 10;
  return !Word.getAsInteger(Radix, Value);
}

uint64_t Reader::number(uint64_t Most) {
  uint64_t Value = 0;
  if (!isNumber(peekWord(), Value) || Value > Most) {
    expected("a number from 0 to " + Twine(Most));
    return 0;
  }
  advance(peekWord().size());
  return Value;
}

uint32_t Reader::signedWord() {
  StringRef Digits = peekWord();
  const bool Negative = Digits.consume_front("-");
  if (!Negative)
    Digits.consume_front("+");
  uint64_t Value = 0;
  if (!isNumber(Digits, Value) || Value > (Negative ? 1u << 31 : UINT32_MAX)) {
    expected("a number of 32 bits");
    return 0;
  }
  advance(peekWord().size());
  return uint32_t(Negative ? -Value : Value);
}

double Reader::real() {
  constexpr size_t MostDigits = 40;
  double Value = 0;
  if (peekWord().size() > MostDigits || peekWord().getAsDouble(Value)) {
    expected("a number");
    return 0;
  }
  advance(peekWord().size());
  return Value;
}

LocId Reader::location() { return take('!') ? number() : 0; }

unsigned Reader::indexIn(Names Choices, StringRef Word) {
  for (auto [Index, Name] : enumerate(Choices))
    if (Word == Name)
      return Index;
  const SmallVector<StringRef> All(Choices.begin(), Choices.end());
  fail(shown(Word) + " is none of " + join(All, ", "));
  return 0;
}

AttributeParser::AttributeParser(Reader &In, bool Present) : In(In) {
  // More than any line takes.
  constexpr size_t MostAttributes = 32;
  while (Present && !In.atEndOfLine() && In.peek() != ']') {
    Given Next = {In.word("an attribute"), ""};
    if (In.take('=')) {
      Next.Value = In.Rest;
      In.name("a value");
    }
    if (any_of(Attributes, [&](const Given &G) { return G.Key == Next.Key; }))
      In.fail(Reader::shown(Next.Key) + " is given twice");
    if (Attributes.size() == MostAttributes)
      In.fail("there are too many attributes");
    Attributes.push_back(Next);
  }
}

const AttributeParser::Given *AttributeParser::claim(StringRef Key,
                                                     bool WantsValue) {
  for (Given &Each : Attributes) {
    if (Each.Key != Key)
      continue;
    Each.Claimed = true;
    if (WantsValue == Each.Value.empty())
      In.fail("'" + Key +
              (WantsValue ? "' needs a value" : "' takes no value"));
    return In.Failure ? nullptr : &Each;
  }
  return nullptr;
}

void AttributeParser::read(std::vector<ByteRange> &Field) {
  const std::string Text = In.name("ranges of bytes");
  for (const StringRef Part : split(Text, ' ')) {
    const auto [Begin, End] = Part.split(':');
    ByteRange Range;
    if (Begin.getAsInteger(10, Range.Begin) || End.getAsInteger(10, Range.End))
      return In.fail(Reader::shown(Part) + " is not a range such as 0:16");
    addRange(Field, Range);
  }
}

void AttributeParser::finish() {
  for (const Given &Each : Attributes)
    if (!Each.Claimed)
      In.fail("there is no attribute " + Reader::shown(Each.Key) + " here");
}

} // namespace maskpass::text

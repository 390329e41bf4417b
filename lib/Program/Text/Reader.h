//===- Reader.h - Takes the text form apart, line by line -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The reader keeps the first error. From then on it is at the end of the
/// text, so that its users need not test each step.
#ifndef MASKPASS_LIB_PROGRAM_TEXT_READER_H
#define MASKPASS_LIB_PROGRAM_TEXT_READER_H

#include "Attributes.h"

#include <limits>

namespace maskpass::text {

class Reader {
public:
  explicit Reader(llvm::StringRef Text);

  /// Refuses what is left of this line, and goes to the next that is not empty.
  void nextLine();
  unsigned line() const { return Line; }
  bool atEnd() const { return Ended; }
  bool atEndOfLine() const { return Rest.empty(); }

  void fail(const llvm::Twine &Cause) { failAt(Line, Cause); }
  void failAt(unsigned At, const llvm::Twine &Cause);
  /// Fails with "expected Wanted, not" what follows.
  void expected(const llvm::Twine &Wanted);
  /// The line and the cause.
  std::optional<std::pair<unsigned, std::string>> Failure;

  /// The next character, or 0 at the end of the line.
  char peek() const { return Rest.empty() ? '\0' : Rest.front(); }
  /// The word that follows, which may be empty, and the character after it.
  llvm::StringRef peekWord() const { return Rest.take_while(isWordCharacter); }
  char peekAfterWord() const;
  bool take(char C);
  bool takeWord(llvm::StringRef Word);
  void expect(char C);

  /// What names the thing for an error.
  llvm::StringRef word(llvm::StringRef What);
  /// A word, or any bytes in quotes.
  std::string name(llvm::StringRef What);
  /// Decimal or with 0x, up to Most.
  uint64_t number(uint64_t Most = UINT32_MAX);
  /// A number that may have a sign, modulo 2^32.
  uint32_t signedWord();
  double real();
  /// `!n`, or 0 if there is none.
  LocId location();

  template <class Enum> Enum choice(llvm::StringRef Word) {
    return Enum(indexIn(namesOf(Enum()), Word));
  }

  /// Reads `key` and `key=value` into the fields that attributes() lists.
  template <class... Items> void readAttributes(Items &&...Into);
  /// The same in brackets, which may be missing.
  template <class... Items> void readBrackets(Items &&...Into);

  /// Text as an error shows it: in quotes, escaped, and cut short.
  static std::string shown(llvm::StringRef Text);

private:
  friend class AttributeParser;

  void advance(size_t Characters);
  unsigned indexIn(Names Choices, llvm::StringRef Word);

  /// What is left of the current line, and the lines after it.
  llvm::StringRef Rest, Later;
  unsigned Line = 0;
  bool Ended = false;
};

class AttributeParser {
public:
  /// Takes the keys and values from In, unless it is to give only defaults.
  AttributeParser(Reader &In, bool Present);
  /// Refuses the keys that no field has asked for.
  void finish();

  template <class T>
  void operator()(llvm::StringRef Key, T &Field, const T &Default = T()) {
    Field = Default;
    if (const Given *Found = claim(Key, !std::is_same_v<T, bool>)) {
      const llvm::StringRef After = std::exchange(In.Rest, Found->Value);
      read(Field);
      In.Rest = In.Failure ? "" : After;
    }
  }
  void operator()(llvm::StringRef Key, Hex Field) { (*this)(Key, Field.Value); }

private:
  struct Given {
    /// Value is the rest of the line, from the value on.
    llvm::StringRef Key, Value;
    bool Claimed = false;
  };
  const Given *claim(llvm::StringRef Key, bool WantsValue);

  template <class T> void read(T &Field) {
    if constexpr (std::is_enum_v<T>)
      Field = In.choice<T>(In.word("a name"));
    else
      Field = T(In.number(std::numeric_limits<T>::max()));
  }
  template <class T> void read(std::optional<T> &Field) {
    read(Field.emplace());
  }
  static void read(bool &Field) { Field = true; }
  void read(double &Field) { Field = In.real(); }
  void read(std::string &Field) { Field = In.name("a name"); }
  void read(std::vector<ByteRange> &Field);

  Reader &In;
  llvm::SmallVector<Given, 8> Attributes;
};

template <class... Items> void Reader::readAttributes(Items &&...Into) {
  AttributeParser Visit(*this, true);
  attributes(Visit, Into...);
  Visit.finish();
}

template <class... Items> void Reader::readBrackets(Items &&...Into) {
  if (take('[')) {
    readAttributes(Into...);
    expect(']');
    return;
  }
  AttributeParser Defaults(*this, false);
  attributes(Defaults, Into...);
}

} // namespace maskpass::text

#endif

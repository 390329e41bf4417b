//===- SourceText.cpp - What only the source file still says --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SourceText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace maskpass {
namespace {

bool isInName(char C) { return isAlnum(C) || C == '_'; }

/// A word, or one character of punctuation.
struct Token {
  std::string Text;
  unsigned Line;

  bool isWord() const { return isInName(Text[0]); }
};

std::vector<Token> tokensOf(const std::string &Path) {
  if (!sys::fs::is_regular_file(Path))
    return {};
  const auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return {};
  std::vector<Token> Tokens;
  unsigned Line = 1;
  for (StringRef Text = (*File)->getBuffer(); !Text.empty();) {
    size_t Length = std::max<size_t>(Text.take_while(isInName).size(), 1);
    if (Text.starts_with("/*"))
      Length = Text.size() - Text.drop_front(2).split("*/").second.size();
    else if (Text.starts_with("//"))
      Length = Text.find('\n');
    else if (!isSpace(Text[0]))
      Tokens.push_back({Text.take_front(Length).str(), Line});
    Line += Text.take_front(Length).count('\n');
    Text = Text.substr(Length);
  }
  return Tokens;
}

ptrdiff_t firstOnLine(ArrayRef<Token> Tokens, unsigned Line) {
  return partition_point(Tokens,
                         [&](const Token &T) { return T.Line < Line; }) -
         Tokens.begin();
}

int nesting(const Token &T) {
  return int(StringRef("([{").contains(T.Text[0])) -
         int(StringRef(")]}").contains(T.Text[0]));
}

/// The bracket that encloses From, on the side that Step leads to.
std::optional<size_t> enclosing(ArrayRef<Token> Tokens, size_t From, int Step) {
  int Depth = 0;
  for (size_t At = From; At < Tokens.size(); At += Step)
    if (Depth += Step * nesting(Tokens[At]); Depth < 0)
      return At;
  return std::nullopt;
}

std::vector<std::string> namesOfStructAround(ArrayRef<Token> Tokens,
                                             size_t Inside) {
  const std::optional<size_t> Open = enclosing(Tokens, Inside, -1),
                              Close = enclosing(Tokens, Inside, 1);
  if (!Open || !Close || *Open < 2 || Tokens[*Open].Text != "{")
    return {};
  std::vector<std::string> Names;
  if (Tokens[*Open - 2].Text == "struct" || Tokens[*Open - 2].Text == "class")
    Names.push_back(Tokens[*Open - 1].Text);
  else if (Tokens[*Open - 1].Text != "struct" ||
           Tokens[*Open - 2].Text != "typedef")
    return {};
  for (const Token &T : Tokens.drop_front(*Close)) {
    if (T.Text == ";")
      break;
    if (T.isWord())
      Names.push_back(T.Text);
  }
  for (size_t At = 0; At + 3 < Tokens.size(); ++At)
    if (Tokens[At].Text == "typedef" && Tokens[At + 1].Text == "struct" &&
        is_contained(Names, Tokens[At + 2].Text) && Tokens[At + 3].isWord())
      Names.push_back(Tokens[At + 3].Text);
  return Names;
}

/// The declarators from here to the semicolon that are no bit-fields.
unsigned countDeclarators(ArrayRef<Token> Tokens) {
  unsigned Count = 0;
  bool IsBitField = false;
  int Depth = 0;
  for (const Token &T : Tokens) {
    if (Depth += nesting(T); Depth < 0)
      break;
    if (Depth)
      continue;
    IsBitField |= T.Text == ":";
    if (T.Text == "," || T.Text == ";")
      Count += !std::exchange(IsBitField, false);
    if (T.Text == ";")
      break;
  }
  return Count;
}

} // namespace

std::vector<Declaration> declaredParameters(const Entry &E) {
  const std::vector<Token> Tokens = tokensOf(E.Site.File);
  std::optional<size_t> Open;
  bool SawBracket = false;
  for (size_t At = firstOnLine(Tokens, E.Site.Line);
       !Open && At + 1 < Tokens.size() && Tokens[At].Text != "{"; ++At) {
    if (Tokens[At].Text == E.Name && Tokens[At + 1].Text == "(")
      Open = At + 1;
    // A macro may make the name, so look for the list by its first mark too.
    else if (Tokens[At].Text == "MASK_SECRET" && SawBracket)
      Open = enclosing(Tokens, At, -1);
    SawBracket |= Tokens[At].Text == "(";
  }
  if (!Open)
    return {};
  std::vector<Declaration> All(1);
  int Depth = 0;
  for (const Token &T : drop_begin(Tokens, *Open + 1)) {
    if (Depth += nesting(T); Depth < 0)
      return All;
    if (Depth)
      continue;
    if (T.Text == ",")
      All.emplace_back();
    else if (T.Text == "*" || T.Text == "]")
      ++All.back().Indirections;
    else if (T.isWord() && !StringRef(T.Text).starts_with("__"))
      All.back().Words.push_back(T.Text);
  }
  return {};
}

std::optional<MarkedFields> publicFieldsAt(const MarkSite &Site) {
  const std::vector<Token> Tokens = tokensOf(Site.File);
  std::optional<MarkedFields> Fields;
  for (size_t At = firstOnLine(Tokens, Site.Line);
       At < Tokens.size() && Tokens[At].Line == Site.Line; ++At) {
    if (Tokens[At].Text != "MASK_PUBLIC")
      continue;
    if (!Fields)
      Fields.emplace();
    const std::optional<size_t> Open = enclosing(Tokens, At, -1);
    if (!Open || Tokens[*Open].Text != "{")
      continue;
    Fields->Count += countDeclarators(ArrayRef(Tokens).drop_front(At));
    append_range(Fields->Structs, namesOfStructAround(Tokens, At));
  }
  return Fields;
}

} // namespace maskpass

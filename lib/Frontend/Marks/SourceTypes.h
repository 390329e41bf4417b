//===- SourceTypes.h - C's types, as Clang gave them ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MARKS_SOURCETYPES_H
#define MASKPASS_LIB_FRONTEND_MARKS_SOURCETYPES_H

#include "maskpass/Frontend/Annotations.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"

#include <deque>

namespace maskpass {

/// Ends each error that comes of missing types.
constexpr llvm::StringLiteral WithoutTypes =
    "since its source cannot be read again as it was compiled; add "
    "-fplugin=libMaskPass.so to the command that compiles that source";

/// One MASK_PUBLIC_MEMBER or MASK_SECRET_POINTER.
struct MemberMark {
  const SourceType *Owner, *Type;
  /// In Owner.
  uint64_t Offset;
  std::string Path;
  bool IsSecretPointer;
  MarkSite Site;
};

struct SourceType {
  /// Void stands for any incomplete type.
  enum Kind : uint8_t { Void, Function, Scalar, Pointer, Array, Struct, Union };
  struct Field {
    std::string Name;
    const SourceType *Type;
    uint64_t Offset;
    bool Public, IsBitField = false;
  };

  Kind What = Void;
  /// 0 for an array of unknown length.
  uint64_t Size = 0;
  /// Of a struct or union; empty if the source has no name for it.
  std::string Name;
  /// Of a pointer or array.
  const SourceType *Element = nullptr;
  std::vector<Field> Fields;
  std::vector<const MemberMark *> Members;
  /// Some struct that holds this one marks a part of it, for itself alone.
  bool IsMarkedFromOutside = false;
  /// Some code converts another pointer into a pointer to this.
  bool IsConvertedTo = false;

  bool isRecord() const { return What >= Struct; }
  const SourceType &innermost() const {
    return What == Array ? Element->innermost() : *this;
  }
  /// Whether T is this type or, at any depth, a part of it.
  bool holds(const SourceType &T) const;
};

/// One MASK_CONTEXT.
struct ContextMark {
  std::string Name;
  const SourceType *Type;
  MarkSite Site;
};

/// What one annotation of lib/Source says.
struct TypeNoteText {
  llvm::StringRef Kind;
  const SourceType *Type = nullptr;
  /// The index of a field, or the name of a parameter.
  llvm::StringRef Rest;
};

/// The tables of all the files that a module was linked from, as one.
class SourceTypes {
public:
  SourceTypes(const llvm::Module &M, std::vector<MarkProblem> &Problems);

  /// Type is null if A is no note on a type.
  TypeNoteText read(const Annotation &A) const;

  std::deque<MemberMark> Members;
  std::vector<ContextMark> Contexts;
  /// By a function's name: the keys of its type, and of those that its address
  /// is converted to.
  llvm::StringMap<std::vector<std::string>> Prototypes;
  /// Globals that a file marks MASK_SECRET without defining them.
  std::vector<std::pair<std::string, MarkSite>> SecretDeclarations;

private:
  bool readTable(const llvm::json::Object &Table,
                 std::vector<MarkProblem> &Problems);
  bool readType(llvm::StringRef Key, const llvm::json::Value &Described);
  bool readMember(const llvm::json::Value &Described,
                  std::vector<MarkProblem> &Problems);
  SourceType *typeAt(const llvm::json::Object &In, llvm::StringRef Key);

  llvm::StringMap<SourceType> ByKey;
};

} // namespace maskpass

#endif

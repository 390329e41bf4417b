//===- UnseenFields.h - Public fields that a file never names -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Clang passes MASK_PUBLIC on only where the field is named. A copy or
/// fill of the whole struct would mask a field that is never named, and so
/// spoil it for other files. mask.h leaves a record of each mark, by which such
/// writes are refused.
#ifndef MASKPASS_LIB_FRONTEND_UNSEENFIELDS_H
#define MASKPASS_LIB_FRONTEND_UNSEENFIELDS_H

#include "maskpass/Frontend/Marks.h"

namespace maskpass {

class UnseenFields {
public:
  explicit UnseenFields(const llvm::Module &M);

  bool empty() const { return Fields.empty(); }

  struct Suspicion {
    /// Null if there is none.
    const MarkSite *Mark = nullptr;
    /// Whether the type is known to have such a field.
    bool Certain = false;
  };
  /// Of the bytes from Begin to End of a T.
  Suspicion within(llvm::Type *T, uint64_t Begin, uint64_t End) const;
  /// Of what a parameter points to, by the words of its type.
  Suspicion behind(llvm::ArrayRef<std::string> TypeWords) const;

  /// The one struct of the module that these words name, if there is one.
  llvm::Type *structNamedBy(llvm::ArrayRef<std::string> TypeWords) const;
  static bool namesScalar(llvm::ArrayRef<std::string> TypeWords);

  /// Takes mask.h's records out of M.
  static void removeRecords(llvm::Module &M);

private:
  struct Field {
    MarkSite Site;
    /// Empty if the struct's names are unknown.
    std::vector<std::string> Structs;
  };

  Suspicion ofStruct(const llvm::Type &Struct) const;

  const llvm::Module &M;
  std::vector<Field> Fields;
  /// The names of each struct that has a mark, seen or not.
  std::vector<std::vector<std::string>> Synonyms;
  llvm::DenseSet<std::pair<const llvm::Type *, unsigned>> Named;
};

} // namespace maskpass

#endif

//===- LiveForms.h - The forms that are still wanted, in a small basis ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_FIRSTORDER_LIVEFORMS_H
#define MASKPASS_LIB_VERIFY_FIRSTORDER_LIVEFORMS_H

#include "Forms.h"

namespace maskpass::verify {

/// A set of forms, each under a key. Their variables change freely, but the
/// linear relations between their bits never do.
class LiveForms {
public:
  using Key = uint32_t;

  explicit LiveForms(Key Keys) : Entries(Keys) {}

  const Form &operator[](Key K) const { return Entries[K].Pieces; }
  /// A variable that no form has yet.
  Form fresh();
  void insert(Key K, Form Pieces);
  void erase(Key K);

  /// True only if its 32 bits are independent, also of all the other forms.
  bool isIndependent(Key K);

  /// Shortens it, if its variables are many more than the forms that have them.
  void compact(Key K);

  /// A measure of the time taken so far.
  uint64_t Steps = 0;

private:
  struct Entry {
    Form Pieces;
    uint32_t Visited = 0;
  };

  bool isolate(Key K);
  std::vector<Key> linkedTo(Key K, size_t &Variables);
  bool rebase(llvm::ArrayRef<Key> Keys);

  std::vector<Entry> Entries;
  /// By variable, the forms that have it.
  std::vector<llvm::SmallVector<Key, 2>> Holders;
  std::vector<uint32_t> MetIn;
  uint32_t Searches = 0;
};

} // namespace maskpass::verify

#endif

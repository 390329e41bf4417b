//===- Bundle.h - Several entries in one program --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Entries that have a function in common go through the passes as one
/// program, which has that function once. Its first function stands for the
/// firmware: it calls each entry, and is never emitted.
///
///   start.body  -> start.helper1               shared -+-> start.body --+
///   finish.body -> finish.helper1      -->             +-> finish.body -+
///                                                         start.helper1 <+
///
/// Most passes need not know. Those that reason about one call of an entry take
/// each member in turn, through a MemberView.
#ifndef MASKPASS_PROGRAM_BUNDLE_H
#define MASKPASS_PROGRAM_BUNDLE_H

#include "maskpass/Program/Program.h"

#include "llvm/ADT/BitVector.h"

namespace maskpass {

struct Bundle {
  struct Member {
    /// Its body, in Code.
    unsigned Function = 0;
    Signature Interface;
    std::optional<Composition> Composed;
  };

  /// Adds a program of the source level, with the settings and the target of
  /// those before. A helper is taken for one that is there already only if they
  /// agree in every instruction. Symbols go by name. Locations but the first
  /// are appended. Returns where each of its symbols went.
  std::vector<unsigned> add(const Program &P);

  /// The body of a member, and all that it calls.
  llvm::BitVector functionsOf(const Member &M) const;
  std::vector<unsigned> bodies() const;

  Program Code;
  std::vector<Member> Members;
};

/// While this lives, the bundle's Code is the program of one member: its body
/// comes first, and the functions that it does not call are empty. The others
/// keep their numbers.
class MemberView {
public:
  MemberView(Bundle &Whole, Bundle::Member &Shown);
  MemberView(const MemberView &) = delete;
  MemberView &operator=(const MemberView &) = delete;
  ~MemberView();

private:
  void exchange();

  Program &Code;
  Bundle::Member &Shown;
  std::vector<std::pair<unsigned, Function>> Hidden;
};

} // namespace maskpass

#endif

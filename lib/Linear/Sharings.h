//===- Sharings.h - The forms of a legal function's secrets ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file What the search and the check both need to know of a function. Nothing
/// here judges or changes it.
#ifndef MASKPASS_LIB_LINEAR_SHARINGS_H
#define MASKPASS_LIB_LINEAR_SHARINGS_H

#include "maskpass/Linear/Form.h"
#include "maskpass/Linear/Linear.h"

namespace maskpass::linear {

/// The most masks that are shown to be independent at once. Beyond this, values
/// are made plain, at a random word each.
constexpr unsigned MaxJointWords = 64;

/// Whether I maps secrets linearly, by a map that a public variable chooses.
bool isUnknownMap(const Function &F, const Inst &I);
/// Whether I stores shares that are not those of a public value.
bool storesSecret(const Function &F, const Inst &I);

/// For each block, the values that are not plain and stay live as it is
/// entered.
std::vector<std::vector<ValueId>> liveMasks(const Function &F,
                                            const llvm::BitVector &Plain);

/// The entry's stores of outputs that the call cannot read again. Those on any
/// one path lie in one block, and are at most MaxJointWords.
llvm::BitVector finalStores(const Function &Entry);

class Sharings {
public:
  Sharings(const Function &F, bool IsEntry,
           llvm::ArrayRef<ValueId> DeclaredPlain = {});

  /// Gives a parameter the form that the rule for joins promises.
  void enter(ValueId Param);
  /// Works out V from its operands. It may be newer than this object.
  void define(ValueId V);

  /// Of share 0. Share 1 has the same drawn bits.
  const Form &operator[](ValueId V) const { return Forms[V]; }
  bool isPlain(ValueId V) const { return Plain[V]; }
  bool isFinalStore(ValueId V) const { return V < Final.size() && Final[V]; }
  llvm::ArrayRef<ValueId> liveInto(BlockId Id) const { return Live[Id]; }
  /// How many masks must be independent on entering the block.
  unsigned jointWords(BlockId Id) const;

private:
  Form formOf(const Inst &I);

  const Function &F;
  llvm::BitVector Plain, Final;
  std::vector<std::vector<ValueId>> Live;
  Variables New;
  std::vector<Form> Forms;
};

} // namespace maskpass::linear

#endif

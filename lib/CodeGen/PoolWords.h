//===- PoolWords.h - Where code gets the words of MASK_RNG_POOL -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_POOLWORDS_H
#define MASKPASS_LIB_CODEGEN_POOLWORDS_H

#include "maskpass/CodeGen/InstrInfo.h"

namespace maskpass::codegen {

/// The most words that one call of the pool moves into a frame.
constexpr uint32_t MostPoolWords = 256;

/// The call that moves Count fresh words to the address To.
MInst takeFromPool(MFunction &F, VReg To, VReg Count);

/// Asks for the address of so many fresh words, to be read as its author likes.
/// InstrInfo::draw() asks for one word, by a load that has no address yet.
MInst askForWords(VReg Address, uint32_t Words);

/// Gives each of those requests words of its own. All[0] is the entry.
void placePoolWords(std::vector<MFunction> &All, const InstrInfo &Isa);

} // namespace maskpass::codegen

#endif

//===- CheckLegal.cpp - The pass check-legal ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The later passes apply whatever they are given to each share, so
/// nothing else may slip through. This one changes only the program's level.
///
///   $q = udiv $x, 3    -->    error: cannot mask 'udiv' on a secret

#include "maskpass/Legalize/Legalize.h"

#include "maskpass/Program/Verifier.h"

using namespace llvm;

namespace maskpass {

Error checkLegal(Program &P) {
  for (const Function &F : P.Functions)
    for (const Block &Blk : F.Blocks)
      for (ValueId V : Blk.Insts)
        if (!isLegal(F, F[V]))
          return make_error<MaskError>(
              F[V].Loc, "cannot mask '" + nameOf(F[V].Code) +
                            "' on a secret; rewrite it with bitwise "
                            "operations, or declassify the operand");
  return Error::success();
}

} // namespace maskpass

//===- Context.cpp - The words that outlive a segment ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Context.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::verify::ranks {

const Word *Context::find(Meaning M) const {
  const uint32_t Number = M.Detail / 32;
  return Number >= FirstWord && Number - FirstWord < Words.size()
             ? &Words[Number - FirstWord]
             : nullptr;
}

Sum Context::recall(Meaning M, uint32_t Which, Variables &New) const {
  if (M.Is == Meaning::Public || Which == 0)
    return {};
  if (const Word *Own = find(M))
    return Sum::of(Own->rotated(int(M.Detail % 32)).only(Which));
  if (M.Detail / 32 == Harmless)
    return Sum::of(newWord(Which, 0, New));
  if (M.Is == Meaning::Share)
    return Sum::of(newWord(Which, 1u << M.Index, New));
  return Sum::blurred(M.Detail / 32 == OfMasks && !Symmetric ? Blur::OfMasks
                                                             : Blur::Anything);
}

Meaning Context::summarize(unsigned Shares, bool Plain) {
  if (Plain && Shares == 0)
    return Meaning::other(32 * Harmless);
  if (Plain && Shares != OfBothShares)
    return Meaning::share(Shares == OfShare1);
  return Meaning::other((Shares & OfShare0) == 0 ? 32 * OfMasks : 0);
}

Meaning Context::remember(const Sum &S) {
  if (!S.isLinear() || S.isPlain())
    return summarize(S.shares(), S.isPlain());
  for (const auto &[Index, Known] : enumerate(Words))
    if (const std::optional<int> By = S.Linear.rotationFrom(Known))
      return Meaning::other(32 * (FirstWord + Index) + *By);
  Words.push_back(S.Linear);
  return Meaning::other(32 * (FirstWord + Words.size() - 1));
}

bool isUnknownFunction(const Trace &Graph, const Node &N) {
  const auto IsUnknown = [&](TracedWord W) {
    return Graph.isPublic(W) && !Graph.isKnown(W);
  };
  return N.isOpaque() ||
         (N.Op == NodeOp::And && (IsUnknown(N.A) || IsUnknown(N.B)));
}

bool operator==(const Context &A, const Context &B) {
  const auto Same = [](const Word &X, const Word &Y) {
    return X.constant() == Y.constant() && X.differsByAConstant(Y);
  };
  return std::equal(A.Words.begin(), A.Words.end(), B.Words.begin(),
                    B.Words.end(), Same);
}

} // namespace maskpass::verify::ranks

//===- FirstOrder.h - Exact security against one probe --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file For two shares and any code, whether made of known gadgets or not.
#ifndef MASKPASS_LIB_VERIFY_FIRSTORDER_FIRSTORDER_H
#define MASKPASS_LIB_VERIFY_FIRSTORDER_FIRSTORDER_H

#include "../Trace.h"

#include "llvm/ADT/BitVector.h"

namespace maskpass::verify {

/// A word, or the XOR of two.
struct Probe {
  TracedWord Newer, Older;
  SiteId Site = 0;
  /// None for the word alone.
  std::optional<LeakSource> Source;

  static Probe on(const Transition &T) {
    return {T.newer(), T.older(), T.Site, T.Source};
  }
  /// When both words exist.
  NodeId time() const { return std::max(Newer.node(), Older.node()); }
  auto order() const {
    return std::tuple(time(), Site, Source, Newer.Ref, Older.Ref);
  }
  /// One finding is reported for each of these.
  std::pair<SiteId, unsigned> place() const {
    return {Site, Source ? unsigned(*Source) + 1 : 0};
  }
};

/// Every word of the run that may show something, and every transition.
std::vector<Probe> allProbes(const Trace &Graph);

/// The nodes whose distribution the segment does not tell: those that come from
/// a carried word, or from an input that may overlap another.
llvm::BitVector untracedNodes(const Trace &Graph);

/// The first of the probes at each place, and at most Limit.
std::vector<Probe> onePerPlace(llvm::ArrayRef<Probe> Probes, size_t Limit);

/// One share of each output, with the bits that were written. For a compiled
/// entry also of each input, which the next call may take again.
std::vector<std::pair<TracedWord, uint32_t>>
wordsThatMustBeUniform(const Trace &Graph);

struct FirstOrderResult {
  /// Probes whose bits depend on the secrets, and probes that were not decided.
  /// Neither list need be complete.
  std::vector<Probe> Leaks, Open;
  /// The work ran past its limit.
  bool GaveUp = false;
  /// Whether wordsThatMustBeUniform() are, jointly, if that was asked.
  bool OutputsUniform = false;
};

/// Decides, for each probe, whether all its bits together are independent of
/// the secrets, whatever the public words are. It leaves open the probes on
/// untraced nodes, and tries the three below in turn on the rest.
FirstOrderResult checkFirstOrder(const Trace &Graph, std::vector<Probe> Probes,
                                 bool WithOutputs);

/// Empty if all was proved. Describe, if given, says what a node is.
std::vector<Finding>
findingsOf(const Trace &Graph, const FirstOrderResult &Checked,
           llvm::function_ref<Witness(NodeId)> Describe = nullptr);

/// The finding that the word of P, or the XOR of its two, has that Outcome.
Finding findingOn(const Trace &Graph, const Probe &P, Status Severity,
                  llvm::StringRef Outcome,
                  llvm::function_ref<Witness(NodeId)> Describe = nullptr);

/// What is assumed of the words that a segment starts from.
enum class Given : uint8_t {
  /// Its inputs are independent sharings, and it leaves untraced nodes alone.
  Sharings,
  /// Nothing: inputs and carried words count as secrets, and only the segment's
  /// own random words hide them.
  Anything,
};

/// Quick, for code whose products end in sharings. Leaves the probes that it
/// cannot prove, the likeliest to leak first, and returns OutputsUniform.
bool proveByCuts(const Trace &Graph, std::vector<Probe> &Probes,
                 bool WithOutputs, Given Start = Given::Sharings);

/// The probes that are seen to leak on concrete shares. Others may leak too.
std::vector<Probe> findLeaksBySampling(const Trace &Graph,
                                       llvm::ArrayRef<Probe> Probes);

/// Slow, for any code.
FirstOrderResult checkAnyShape(const Trace &Graph, std::vector<Probe> Probes,
                               bool WithOutputs);

} // namespace maskpass::verify

#endif

//===- Segment.h - The trace since a path's last cut ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_PATHS_SEGMENT_H
#define MASKPASS_LIB_VERIFY_PATHS_SEGMENT_H

#include "../Prover.h"
#include "Value.h"

namespace maskpass::verify {

/// A word that is not public, between two segments.
struct KeptWord {
  Meaning Means;
  /// The bits outside Support are those of Constant.
  uint32_t Support = ~0u, Constant = 0;
  SiteId Site = 0;
  /// If not 0, it is exactly a share of that input, as the caller left it.
  uint32_t Input = 0;
};

class KeptWords {
public:
  static constexpr size_t MaxWords = 1 << 24;

  explicit KeptWords(Prover &Judge) : Judge(Judge), Words(1), Places(1) {}

  const KeptWord &operator[](Serial Id) const { return Words[Id]; }
  size_t size() const { return Words.size(); }
  Serial add(const KeptWord &New) {
    Words.push_back(New);
    return Words.size() - 1;
  }
  Serial input(SecretWord Where, unsigned Share);
  SecretWord placeOf(const KeptWord &Input) const {
    return Places[Input.Input];
  }

  /// Of a value that is not Traced.
  Meaning meaningOf(Value V) const;
  uint32_t supportOf(Value V) const;

private:
  Prover &Judge;
  std::deque<KeptWord> Words;
  std::vector<SecretWord> Places;
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, Serial> Inputs;
};

class Segment {
public:
  Segment(const Request &Asked, TraceTables &Tables, Numbers &Table,
          KeptWords &Kept)
      : Graph(Asked, Tables), Table(Table), Kept(Kept) {}

  bool isPublic(Value V) const {
    return V.kind() == Value::Traced ? Graph.isPublic(V.word())
           : V.kind() == Value::Kept ? false
                                     : V.kind() != Value::AnyShare;
  }
  uint32_t supportOf(Value V) const {
    return V.kind() == Value::Traced ? Graph.support(V.word())
                                     : Kept.supportOf(V);
  }

  /// Brings any value into the trace.
  TracedWord wordOf(Value V) {
    return V.kind() == Value::Traced ? V.word() : import(V);
  }
  /// Of a value that is public.
  Number numberOf(Value V) {
    return V.kind() == Value::Public && V.turn() == 0 ? V.number() : recall(V);
  }
  void remember(TracedWord Public, Number Is) { Numbered[keyOf(Public)] = Is; }
  /// A word that is the same for equal Kind and Of.
  TracedWord standFor(uint32_t Kind, Number Of);
  bool hasUnknowns() const { return !Unknowns.empty(); }
  /// Whether an address of shares has entered the trace.
  bool holdsAddress() const { return HoldsAddress; }
  /// The kept word that a node is; 0 if it was computed here.
  Serial serialOf(NodeId Id) const { return Serials.lookup(Id); }

  /// Whether a sum looks like the end of a declassification. That is only a
  /// guess, which the proof checks.
  bool looksUnmasked(NodeId Sum);

  Trace Graph;

private:
  static uint64_t keyOf(TracedWord W) { return llvm::Make_64(W.Ref, W.Flip); }
  TracedWord import(Value V);
  TracedWord importKept(const KeptWord &Word);
  Number recall(Value V);
  uint32_t masksIn(TracedWord W);

  Numbers &Table;
  KeptWords &Kept;
  llvm::DenseMap<Serial, NodeId> Imported;
  llvm::DenseMap<NodeId, Serial> Serials;
  std::map<std::tuple<unsigned, int32_t, uint32_t>, uint32_t> InputNumbers;
  llvm::DenseMap<uint64_t, TracedWord> Unknowns;
  llvm::DenseMap<uint64_t, Number> Numbered;
  /// By node, the XOR of the random words that were added to it.
  std::vector<uint32_t> Masks;
  bool HoldsAddress = false;
};

} // namespace maskpass::verify

#endif

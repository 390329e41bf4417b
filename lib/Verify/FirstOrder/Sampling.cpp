//===- Sampling.cpp - Confirms a suspected leak on concrete shares --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FirstOrder.h"

#include "maskpass/Support/GF2.h"

#include <cmath>

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr unsigned Batch = 16, Classes = 3;
constexpr uint64_t MinSamples = 128, MaxSamples = 1 << 14;
constexpr uint64_t MaxEvaluations = 600'000'000;
// With some thousand tests, chance passes this once in 10^8 runs.
constexpr double Threshold = 7;

using Lanes = std::array<uint32_t, Batch>;

/// The part of a run that some probes depend on.
class Cone {
public:
  Cone(const Trace &Graph, ArrayRef<Probe> Probes)
      : Graph(Graph), Slots(Graph.size(), 0) {
    for (const Probe &P : Probes)
      Slots[P.Newer.node()] = Slots[P.Older.node()] = 1;
    for (NodeId Id = Graph.size() - 1; Id > 0; --Id)
      if (Slots[Id] != 0)
        Slots[Graph[Id].A.node()] = Slots[Graph[Id].B.node()] = 1;
    Slots[0] = 1;
    const BitVector Untraced = untracedNodes(Graph);
    for (NodeId Id = 0; Id < Graph.size(); ++Id) {
      if (Slots[Id] == 0)
        continue;
      const Node &N = Graph[Id];
      Slots[Id] = Members.size();
      Members.push_back(Id);
      Unknown.push_back((N.isOpaque() && N.Op != NodeOp::Arithmetic) ||
                        Untraced[Id] ||
                        (Id != 0 && (isUnknown(N.A) || isUnknown(N.B))));
    }
  }

  size_t size() const { return Members.size(); }
  bool isUnknown(TracedWord W) const { return Unknown[Slots[W.node()]]; }
  uint32_t value(TracedWord W, unsigned Lane) const {
    return W.from(Values[Slots[W.node()]][Lane]);
  }

  /// Class 0 has all secrets zero, and each other class its own fixed ones.
  void run(unsigned Class, uint64_t Round) {
    Values.resize(size());
    for (const auto &[Id, Out] : zip(Members, Values))
      for (unsigned Lane = 0; Lane < Batch; ++Lane)
        Out[Lane] = evaluate(Id, Class, Round * Batch + Lane, Lane);
  }

private:
  uint32_t evaluate(NodeId Id, unsigned Class, uint64_t Sample,
                    unsigned Lane) const {
    const Node &N = Graph[Id];
    const auto Draw = [&](uint32_t Which) {
      return uint32_t(scramble((Sample * Classes + Class) << 32 | Which));
    };
    switch (N.Op) {
    case NodeOp::Input: {
      const uint32_t Secret =
          Class == 0 ? 0 : scramble(~uint64_t(N.A.Flip * Classes + Class));
      return Draw(2 * N.A.Flip) ^ (N.B.Flip == 0 ? Secret : 0);
    }
    case NodeOp::Unknown:
      return N.Value;
    case NodeOp::Random:
      return Draw(2 * Id + 1);
    case NodeOp::Xor:
      return value(N.A, Lane) ^ value(N.B, Lane);
    case NodeOp::And:
      return value(N.A, Lane) & value(N.B, Lane);
    case NodeOp::Move:
      return Graph.Moves[N.B.Flip].apply(value(N.A, Lane));
    case NodeOp::Arithmetic: {
      const binary::Operation &Op = Graph.operationOf(Id);
      return binary::evaluate(Op.Code, Op.A.of(value(N.A, Lane)),
                              Op.B.of(value(N.B, Lane)), Op.C.of(~0u));
    }
    default:
      return 0;
    }
  }

  const Trace &Graph;
  std::vector<uint32_t> Slots;
  std::vector<NodeId> Members;
  std::vector<bool> Unknown;
  std::vector<Lanes> Values;
};

bool meansDiffer(ArrayRef<uint32_t> A, ArrayRef<uint32_t> B,
                 function_ref<double(uint32_t)> Feature) {
  double Difference = 0, Variance = 0;
  for (const ArrayRef<uint32_t> Samples : {A, B}) {
    double Sum = 0, Squares = 0;
    for (const uint32_t Each : Samples) {
      Sum += Feature(Each);
      Squares += Feature(Each) * Feature(Each);
    }
    const double Count = Samples.size(), Mean = Sum / Count;
    Difference = Mean - Difference;
    Variance += (Squares / Count - Mean * Mean) / Count;
  }
  return std::abs(Difference) > Threshold * std::sqrt(Variance) + 1e-9;
}

/// Whether some parity of the bits is constant in A, and often otherwise in B.
bool leavesSpan(ArrayRef<uint32_t> A, ArrayRef<uint32_t> B) {
  gf2::Echelon<uint32_t, gf2::Pivot::Highest> Span;
  for (const uint32_t Sample : A)
    Span.insert(Sample ^ A.front());
  const auto Leaves = [&](uint32_t Sample) {
    return !Span.contains(Sample ^ A.front());
  };
  return size_t(count_if(B, Leaves)) > 2 * B.size() / 5;
}

bool differ(ArrayRef<uint32_t> A, ArrayRef<uint32_t> B) {
  const auto BitOrTailDiffers = [&](int K) {
    return meansDiffer(A, B, [&](uint32_t W) { return W >> K & 1; }) ||
           meansDiffer(A, B, [&](uint32_t W) { return popcount(W) > K; });
  };
  return leavesSpan(A, B) || leavesSpan(B, A) ||
         meansDiffer(A, B, [](uint32_t W) { return popcount(W); }) ||
         any_of(seq(32), BitOrTailDiffers);
}

} // namespace

std::vector<Probe> findLeaksBySampling(const Trace &Graph,
                                       ArrayRef<Probe> Probes) {
  assert(Graph.shares() == 2);
  std::vector<Probe> Leaks;
  Cone Part(Graph, Probes);
  const uint64_t Affordable =
      std::min(MaxSamples, MaxEvaluations / Classes / Part.size());
  std::vector<std::array<std::vector<uint32_t>, Classes>> Seen(Probes.size());
  uint64_t Round = 0;
  for (uint64_t Samples = MinSamples; Samples <= Affordable && Leaks.empty();
       Samples *= 4) {
    for (; Round < Samples / Batch; ++Round)
      for (unsigned Class = 0; Class < Classes; ++Class) {
        Part.run(Class, Round);
        for (const auto &[P, Words] : zip(Probes, Seen))
          for (unsigned Lane = 0; Lane < Batch; ++Lane)
            Words[Class].push_back(Part.value(P.Newer, Lane) ^
                                   Part.value(P.Older, Lane));
      }
    for (const auto &[Index, P] : enumerate(Probes))
      if (!Part.isUnknown(P.Newer) && !Part.isUnknown(P.Older) &&
          (differ(Seen[Index][0], Seen[Index][1]) ||
           differ(Seen[Index][0], Seen[Index][2])))
        Leaks.push_back(P);
  }
  return Leaks;
}

} // namespace maskpass::verify

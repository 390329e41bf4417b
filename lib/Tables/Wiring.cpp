//===- Wiring.cpp - The XORs between the products -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Every factor and goal is a sum of signals. Lightest first, each sum is
/// offered to the others as a term, which lets terms cancel. What remains
/// common to several sums is then extracted.
///
///   p = a ^ b ^ c ^ d           p = a ^ b ^ c ^ d
///   q = b ^ c ^ d ^ e    -->    q = p ^ a ^ e

#include "Decomposition.h"

#include "maskpass/Tables/CommonXors.h"

#include <map>

using namespace llvm;

namespace maskpass {
namespace {

/// Terms are numbered: the signals, then the sums, then the common pairs.
class Wiring {
public:
  explicit Wiring(const Decomposition &D);
  BitCircuit Circuit;

private:
  struct Sum {
    /// The signals that it equals, and those not yet covered by Others.
    Bits256 Value, Signals;
    std::vector<unsigned> Others;
    /// It may depend only on signals below this.
    unsigned Limit;
    bool Done = false;

    size_t weight() const { return Signals.count() + Others.size(); }
  };

  unsigned request(const TruthTable &F, unsigned Limit);
  void offer(unsigned Term, const Bits256 &Value);
  void deriveSums();
  unsigned wireOf(unsigned Term);
  unsigned addGate(bool IsAnd, unsigned A, unsigned B);

  const Decomposition &D;
  unsigned SignalCount;
  std::vector<Sum> Sums;
  std::map<Bits256, unsigned> Requested, Available;
  /// For each term, the last signal on which it depends.
  std::vector<unsigned> Depth;
  std::vector<std::pair<unsigned, unsigned>> Factors, Pairs;
  std::vector<std::vector<unsigned>> Terms;
  std::map<unsigned, unsigned> Wires;
};

} // namespace

unsigned Wiring::request(const TruthTable &F, unsigned Limit) {
  Bits256 Value = D.Signals.reduce(F).Combination;
  if (Value.count() <= 1)
    return Value.any() ? Value.first() : BitCircuit::Zero;
  auto [It, IsNew] = Requested.try_emplace(Value, SignalCount + Sums.size());
  if (IsNew)
    Sums.push_back({Value, Value, {}, Limit});
  return It->second;
}

void Wiring::offer(unsigned Term, const Bits256 &Value) {
  Available[Value] = Term;
  for (Sum &S : Sums) {
    if (S.Done || Depth[Term] >= S.Limit || S.weight() <= 2)
      continue;
    auto Other = Available.find(S.Value ^ Value);
    if (Other != Available.end() && Depth[Other->second] < S.Limit) {
      S.Signals = {};
      S.Others = {Other->second, Term};
      continue;
    }
    if ((S.Value ^ Value).count() + 1 < S.weight()) {
      S.Signals = S.Value ^ Value;
      S.Others = {Term};
    } else if ((S.Signals ^ Value).count() + 1 < S.Signals.count()) {
      S.Signals ^= Value;
      S.Others.push_back(Term);
    }
  }
}

void Wiring::deriveSums() {
  Depth.resize(SignalCount + Sums.size());
  Terms.resize(Sums.size());
  for (unsigned Signal = 0; Signal < SignalCount; ++Signal)
    Available[Bits256::unit(Signal)] = Depth[Signal] = Signal;
  for (size_t Left = Sums.size(); Left--;) {
    auto Next = min_element(Sums, [](const Sum &L, const Sum &R) {
      return std::pair(L.Done, L.weight()) < std::pair(R.Done, R.weight());
    });
    unsigned Index = Next - Sums.begin(), Term = SignalCount + Index;
    Next->Done = true;
    Terms[Index] = Next->Signals.indices();
    append_range(Terms[Index], Next->Others);
    for (unsigned Part : Terms[Index])
      Depth[Term] = std::max(Depth[Term], Depth[Part]);
    offer(Term, Next->Value);
  }
}

unsigned Wiring::addGate(bool IsAnd, unsigned A, unsigned B) {
  Circuit.Gates.push_back({IsAnd, A, B});
  return D.Inputs + Circuit.Gates.size() - 1;
}

unsigned Wiring::wireOf(unsigned Term) {
  if (Term < D.Inputs || Term == BitCircuit::Zero)
    return Term;
  if (auto Found = Wires.find(Term); Found != Wires.end())
    return Found->second;
  bool IsAnd = Term < SignalCount;
  std::vector<unsigned> Parts;
  if (IsAnd || Term >= Depth.size()) {
    auto [A, B] = IsAnd ? Factors[Term - D.Inputs] : Pairs[Term - Depth.size()];
    Parts = {A, B};
  } else {
    Parts = Terms[Term - SignalCount];
  }
  unsigned Wire = wireOf(Parts.front());
  for (unsigned Part : drop_begin(Parts))
    Wire = addGate(IsAnd, Wire, wireOf(Part));
  return Wires[Term] = Wire;
}

Wiring::Wiring(const Decomposition &D) : D(D), SignalCount(D.Signals.size()) {
  for (auto [Index, Product] : enumerate(D.Products)) {
    unsigned First = request(Product.first, D.Inputs + Index);
    Factors.emplace_back(First, request(Product.second, D.Inputs + Index));
  }
  for (const TruthTable &Goal : D.Goals)
    Circuit.Outputs.push_back(request(Goal, SignalCount));
  deriveSums();
  Pairs = extractCommonXors(Terms, Depth.size());

  // Once to learn which products are used, and again to keep their order.
  for (unsigned Output : Circuit.Outputs)
    wireOf(Output);
  std::map<unsigned, unsigned> Used = std::exchange(Wires, {});
  Circuit.Gates.clear();
  for (unsigned Signal = D.Inputs; Signal < SignalCount; ++Signal)
    if (Used.count(Signal))
      wireOf(Signal);
  for (unsigned &Output : Circuit.Outputs)
    Output = wireOf(Output);
}

BitCircuit Decomposition::wire(StringRef Method) const {
  BitCircuit Circuit = Wiring(*this).Circuit;
  Circuit.Inputs = Inputs;
  Circuit.Offset = Offset;
  Circuit.Method = Method;
  return Circuit;
}

} // namespace maskpass

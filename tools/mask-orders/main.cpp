//===- main.cpp - Searches for gadgets that need few separators -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Prints lib/Gadgets/Orders.inc. For each product it anneals the order
/// of the terms and sums. An order is run through
/// two ports and a result latch. Each pair of words that meets there joins the
/// list if ProbeSets takes it, and else costs a separator. The best order's
/// list is then filled with the other pairs, nearest first, so that the
/// scheduler and the register allocator have some choice.

#include "maskpass/Gadgets/Orders.h"
#include "maskpass/Gadgets/ProbeSets.h"
#include "maskpass/Support/Random.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <set>

using namespace llvm;
using namespace maskpass;

namespace {

/// The pairs of one description that have passed.
class PairList {
public:
  explicit PairList(const Gadget &G)
      : G(G), Sets(*ProbeSets::of(G)), Rows(*Sets.addRows()) {}

  bool take(WireId A, WireId B) {
    const std::pair Both(std::min(A, B), std::max(A, B));
    if (A == B || (indicesOf(A) & indicesOf(B)) || is_contained(Listed, Both))
      return true;
    if (isOutput(A) || isOutput(B) ||
        G.Wires[Both.second].Code == Wire::Input ||
        !Sets.add({{A, B}, std::nullopt}))
      return false;
    Listed.push_back(Both);
    return true;
  }
  void truncate(size_t Size) {
    Sets.truncate(Sets.size() - (Listed.size() - Size));
    Listed.resize(Size);
  }

  /// The rows of a wire, or the index of an input or output.
  unsigned indicesOf(WireId W) const {
    if (G.Wires[W].Code == Wire::Input)
      return 1u << G.Wires[W].B;
    return isOutput(W) ? 1u << (find(G.Outputs, W) - G.Outputs.begin())
                       : Rows[W];
  }

  std::vector<std::string> text() const {
    std::vector<APInt> Earlier(Rows.size(), APInt(Rows.size(), 0));
    for (const auto &[First, Second] : Listed)
      Earlier[Second].setBit(First);
    std::vector<std::string> Words;
    for (const auto &[Row, Set] : zip(Rows, Earlier))
      Words.push_back(utohexstr(Row) + ":" + toString(Set, 16, false));
    return Words;
  }
  size_t size() const { return Listed.size(); }

private:
  bool isOutput(WireId W) const { return is_contained(G.Outputs, W); }

  const Gadget &G;
  ProbeSets Sets;
  const std::vector<uint8_t> Rows;
  std::vector<std::pair<WireId, WireId>> Listed;
};

/// A complement is folded into its user.
WireId inRegister(const Gadget &G, WireId W) {
  return G.Wires[W].Code == Wire::Not ? G.Wires[W].A : W;
}

/// For each wire, the wires at which it is written or read.
std::vector<std::vector<WireId>> timesOf(const Gadget &G) {
  std::vector<std::vector<WireId>> Times(G.Wires.size());
  for (const auto &[Id, W] : enumerate(G.Wires)) {
    if (W.Code == Wire::Random || W.arity() == 2)
      Times[Id].push_back(Id);
    if (W.arity() == 2)
      for (const WireId Operand : {W.A, W.B})
        Times[inRegister(G, Operand)].push_back(Id);
  }
  return Times;
}

/// Takes instructions through two ports and a result latch.
class Pipeline {
public:
  Pipeline(const Gadget &G, PairList &List) : List(List) {
    for (const auto &[Id, W] : enumerate(G.Wires))
      if (W.arity() == 2)
        Code.push_back({{inRegister(G, W.A), inRegister(G, W.B), WireId(Id)},
                        inRegister(G, W.B) == W.B});
  }

  /// Before the gadget, the core holds shares of the index that suits it.
  unsigned countSeparators() {
    const Words First = Code[0].Shown;
    unsigned Separators =
        !(List.indicesOf(First[0]) & List.indicesOf(First[1]));
    for (size_t At = 0; At < Code.size(); Separators += At < Code.size()) {
      const std::vector<Words> Run = longestRun(At, std::nullopt);
      for (const auto &[Newer, Older] : zip(Run, drop_begin(Run)))
        follows(Older, Newer);
      At += Run.size();
    }
    return Separators;
  }

private:
  using Words = std::array<WireId, 3>;
  struct Instruction {
    Words Shown;
    bool Commutes;
  };

  bool follows(const Words &Older, const Words &Newer) {
    return all_of(zip(Older, Newer), [&](const auto &Pair) {
      return List.take(std::get<0>(Pair), std::get<1>(Pair));
    });
  }

  /// Without a separator, and from last to first. Leaves the list as it is.
  std::vector<Words> longestRun(size_t At, std::optional<Words> Held) {
    std::vector<Words> Best;
    if (At == Code.size())
      return Best;
    Words Next = Code[At].Shown;
    for (unsigned Ways = 1 + Code[At].Commutes; Ways--;) {
      const size_t Before = List.size();
      if (!Held || follows(*Held, Next)) {
        std::vector<Words> Run = longestRun(At + 1, Next);
        Run.push_back(Next);
        if (Run.size() > Best.size())
          Best = std::move(Run);
      }
      List.truncate(Before);
      std::swap(Next[0], Next[1]);
    }
    return Best;
  }

  PairList &List;
  std::vector<Instruction> Code;
};

void fill(const Gadget &G, PairList &List) {
  const std::vector<std::vector<WireId>> Times = timesOf(G);
  std::set<std::tuple<unsigned, WireId, WireId>> ByDistance;
  for (WireId B = 0; B < G.Wires.size(); ++B) {
    for (WireId A = 0; A < B; ++A) {
      unsigned Distance = ~0u;
      for (const WireId First : Times[A])
        for (const WireId Second : Times[B])
          Distance = std::min(Distance, std::max(First, Second) -
                                            std::min(First, Second));
      if (Distance != ~0u)
        ByDistance.emplace(Distance, A, B);
    }
  }
  for (const auto &[Distance, A, B] : ByDistance)
    List.take(A, B);
}

using Order = std::vector<std::string>;

/// Puts off each sum that has no two terms yet, until it has.
std::string textOf(const Order &Steps, unsigned Shares) {
  std::vector<unsigned> Terms(Shares), Sums(Shares);
  Order Valid;
  for (const std::string &Step : Steps) {
    const bool IsSum = Step[0] == '+';
    const unsigned Row = Step[IsSum] - '0';
    ++(IsSum ? Sums : Terms)[Row];
    if (!IsSum)
      Valid.push_back(Step);
    for (; Sums[Row] > 0 && Terms[Row] > 1; --Sums[Row], --Terms[Row])
      Valid.push_back("+" + utostr(Row));
  }
  return join(Valid, " ");
}

class Search {
public:
  Search(GadgetKind Kind, unsigned Shares) : Kind(Kind), Shares(Shares) {}

  Gadget describe(const Order &O) const {
    return describeInOrder(Kind, Shares, textOf(O, Shares));
  }

  Order run(unsigned Steps) {
    Order Now;
    for (char J = '0'; J < char('0' + Shares); ++J) {
      Now.push_back({J, J});
      for (char I = '0'; I < J; ++I)
        Now.insert(Now.end(), {{J, I}, {'+', J}, {I, J}, {'+', I}});
    }
    Order Best = Now;
    unsigned Cost = costOf(Now), Least = Cost;
    for (unsigned Left = Steps; Left--;) {
      const Order Next = changed(Now);
      const unsigned Own = costOf(Next);
      if (Own > Cost + below(1 + 3 * PerSeparator / 2 * Left / Steps))
        continue;
      Now = Next;
      Cost = Own;
      if (Cost < Least)
        std::tie(Best, Least) = std::pair(Now, Cost);
    }
    return Best;
  }

private:
  /// As much as holding so many words for one step longer.
  static constexpr unsigned PerSeparator = 20;

  unsigned below(size_t Bound) { return Random[Drawn++] % Bound; }

  unsigned costOf(const Order &O) const {
    const Gadget G = describe(O);
    PairList List(G);
    unsigned Cost = PerSeparator * Pipeline(G, List).countSeparators();
    for (const std::vector<WireId> &Times : timesOf(G))
      Cost += Times.empty() ? 0 : Times.back() - Times.front();
    return Cost;
  }

  /// Exchanges two neighbouring runs of steps, of which one is short.
  Order changed(Order O) {
    const bool Backwards = below(2);
    if (Backwards)
      std::reverse(O.begin(), O.end());
    const size_t Length = 1 + below(3), From = below(O.size() - Length);
    const size_t Middle = From + Length;
    const size_t To = Middle + 1 + below(O.size() - Middle);
    std::rotate(O.data() + From, O.data() + Middle, O.data() + To);
    if (Backwards)
      std::reverse(O.begin(), O.end());
    return O;
  }

  const GadgetKind Kind;
  const unsigned Shares;
  const SplitMix64 Random{1};
  uint64_t Drawn = 0;
};

void print(StringRef Kind, const Gadget &G, StringRef Terms) {
  constexpr size_t Width = 72;
  PairList List(G);
  const unsigned Separators = Pipeline(G, List).countSeparators();
  fill(G, List);
  outs() << "// " << Separators << " separators, and " << List.size()
         << " pairs.\n{GadgetKind::" << Kind << ", " << G.Shares << ",\n \""
         << Terms << "\",\n";
  std::string Line;
  for (const std::string &Word : List.text()) {
    if (Line.size() + Word.size() > Width)
      outs() << " \"" << std::exchange(Line, "") << "\"\n";
    Line += Word + " ";
  }
  outs() << " \"" << StringRef(Line).rtrim() << "\"},\n";
}

} // namespace

int main() {
  constexpr unsigned Steps = 8000;
  outs() << "// Written by mask-orders. See Gadgets/Orders.h.\n";
  for (unsigned Shares = 3; Shares <= ProbeSets::MaxShares; ++Shares) {
    for (const auto &[Kind, Name] :
         {std::pair(GadgetKind::IswBalanced, "IswBalanced"),
          std::pair(GadgetKind::Pini, "Pini")}) {
      Search Each(Kind, Shares);
      const Order Best = Each.run(Steps);
      print(Name, Each.describe(Best), textOf(Best, Shares));
    }
    print("Refresh", describe(GadgetKind::Refresh, Shares), "");
  }
}

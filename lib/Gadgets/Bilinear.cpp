//===- Bilinear.cpp - Free SNI of a product, by enumeration ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A probe that is in no sum without randoms only adds to the shares that
/// are allowed, and so does one on an input or on a single term. The other
/// wires are grouped by their randoms. Gaussian elimination finds the choices
/// of groups in which each takes part in a sum, and only those are tried. For
/// three probes on wires with the randoms
///
///   r,  s,  r ^ s    all three are in a sum, so their wires are tried;
///   r,  s,  s        the first is in none, and two probes tell as much.

#include "maskpass/Gadgets/Bilinear.h"

#include "maskpass/Support/GF2.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include <array>
#include <optional>

using namespace llvm;

namespace maskpass {
namespace {

constexpr unsigned MaxShares = 8, MaxRandoms = 32;

struct Sum {
  /// Bit 8i + j stands for a_i b_j.
  uint64_t Terms = 0;
  uint32_t Randoms = 0;
  /// The output shares that were added in.
  uint32_t Outputs = 0;

  Sum operator^(const Sum &B) const {
    return {Terms ^ B.Terms, Randoms ^ B.Randoms, Outputs ^ B.Outputs};
  }
  Sum &operator^=(const Sum &B) { return *this = *this ^ B; }
};

/// Of the operand of which these terms need more.
unsigned sharesNeeded(uint64_t Terms) {
  unsigned Rows = 0;
  uint8_t Columns = 0;
  for (; Terms; Terms >>= MaxShares) {
    Rows += uint8_t(Terms) != 0;
    Columns |= uint8_t(Terms);
  }
  return std::max<unsigned>(Rows, popcount(Columns));
}

std::optional<std::vector<Sum>> sumsOf(const Gadget &G) {
  if (G.Operands != 2 || G.Shares > MaxShares || G.Randoms > MaxRandoms ||
      G.Outputs.size() != G.Shares)
    return std::nullopt;
  std::vector<Sum> Sums;
  const WireId FirstOfB = G.input(1, 0), FirstGate = 2 * G.Shares;
  for (const Wire &W : G.Wires) {
    const auto [Low, High] = std::minmax(W.A, W.B);
    if (W.Code == Wire::Input)
      Sums.emplace_back();
    else if (W.Code == Wire::Random)
      Sums.push_back({0, 1u << W.A});
    else if (W.Code == Wire::Xor && Low >= FirstGate)
      Sums.push_back(Sums[Low] ^ Sums[High]);
    else if (W.Code == Wire::And && Low < FirstOfB && High >= FirstOfB &&
             High < FirstGate)
      Sums.push_back({1ull << (MaxShares * Low + High - FirstOfB)});
    else
      return std::nullopt;
  }
  return Sums;
}

/// Sums, by their randoms.
using SumBasis = gf2::Echelon<uint32_t, gf2::Pivot::Lowest, Sum>;

Sum reduce(Sum S, const SumBasis &Basis) {
  uint32_t Randoms = S.Randoms;
  Basis.reduce(Randoms, S);
  return S;
}

/// Puts the output shares but the last into Basis, and reduces the last.
Sum reduceOutputs(const Gadget &G, ArrayRef<Sum> Sums, SumBasis &Basis) {
  auto Output = [&](unsigned I) {
    return Sums[G.Outputs[I]] ^ Sum { 0, 0, 1u << I };
  };
  for (unsigned I = 0; I + 1 < G.Shares; ++I)
    Basis.insert(Output(I).Randoms, Output(I));
  return reduce(Output(G.Shares - 1), Basis);
}

class Enumeration {
public:
  Enumeration(const Gadget &G, unsigned Count,
              function_ref<bool(ArrayRef<WireId>)> Found);
  void run() { chooseGroups(0, 0, 0); }

private:
  /// A group's randoms once the chosen groups in Added are added to them.
  struct Residue {
    uint32_t Randoms, Added;
  };

  bool chooseGroups(unsigned Depth, size_t From, uint32_t Idle);
  bool chooseWires(unsigned Depth, size_t From);
  bool canBeSimulated() const;

  const unsigned Shares, Count;
  const function_ref<bool(ArrayRef<WireId>)> Found;
  std::vector<Sum> Sums;
  Sum AllOutputs;
  std::vector<SmallVector<WireId>> Groups;
  std::array<std::vector<Residue>, MaxShares> Residues;
  /// For each probe: its group, its wire, and the probes whose sum it ends.
  std::array<size_t, MaxShares> GroupOf = {};
  std::array<WireId, MaxShares> Probes = {};
  std::array<uint32_t, MaxShares> Ends = {};
};

Enumeration::Enumeration(const Gadget &G, unsigned Count,
                         function_ref<bool(ArrayRef<WireId>)> Found)
    : Shares(G.Shares), Count(Count), Found(Found), Sums(*sumsOf(G)) {
  SumBasis Basis;
  AllOutputs = reduceOutputs(G, Sums, Basis);
  // With all probes spent inside, none is left for an output.
  if (Count + 1 == Shares)
    Basis.truncate(0);
  MapVector<uint32_t, SmallVector<WireId>> ByRandoms;
  for (auto [Id, W] : enumerate(G.Wires)) {
    if (W.Code == Wire::Input || W.Code == Wire::And ||
        is_contained(G.Outputs, Id))
      continue;
    Sums[Id] = reduce(Sums[Id], Basis);
    ByRandoms[Sums[Id].Randoms].push_back(Id);
  }
  for (auto &[Randoms, Wires] : ByRandoms) {
    Groups.push_back(std::move(Wires));
    Residues[0].push_back({Randoms, 0});
  }
  std::fill(Residues.begin() + 1, Residues.end(), Residues[0]);
}

/// Idle has the probes so far that are in no sum. False stops the search.
bool Enumeration::chooseGroups(unsigned Depth, size_t From, uint32_t Idle) {
  const Residue *Now = Residues[Depth].data();
  const size_t Size = Groups.size();
  const bool IsLast = Depth + 1 == Count;
  for (size_t Group = From; Group < Size; ++Group) {
    const uint32_t Randoms = Now[Group].Randoms;
    const uint32_t Members = Now[Group].Added | 1u << Depth;
    if (IsLast && (Randoms || (Idle & ~Members)))
      continue;
    GroupOf[Depth] = Group;
    Ends[Depth] = Randoms ? 0 : Members;
    if (IsLast) {
      if (!chooseWires(0, 0))
        return false;
      continue;
    }
    Residue *Next = Residues[Depth + 1].data();
    for (size_t Later = Group; Later < Size; ++Later) {
      const uint32_t Meets = Now[Later].Randoms & Randoms & -Randoms ? ~0u : 0;
      Next[Later] = {Now[Later].Randoms ^ (Randoms & Meets),
                     Now[Later].Added ^ (Members & Meets)};
    }
    if (!chooseGroups(Depth + 1, Group,
                      Randoms ? Idle | 1u << Depth : Idle & ~Members))
      return false;
  }
  return true;
}

bool Enumeration::chooseWires(unsigned Depth, size_t From) {
  if (Depth == Count)
    return canBeSimulated() || Found(ArrayRef(Probes).take_front(Count));
  const ArrayRef<WireId> Wires = Groups[GroupOf[Depth]];
  const bool Again = Depth + 1 < Count && GroupOf[Depth + 1] == GroupOf[Depth];
  for (size_t Index = From; Index < Wires.size(); ++Index) {
    Probes[Depth] = Wires[Index];
    if (!chooseWires(Depth + 1, Again ? Index + 1 : 0))
      return false;
  }
  return true;
}

/// Some output share must be among those that stay uniform. A sum that has it
/// counts through the other outputs, since all of them add up to the product.
bool Enumeration::canBeSimulated() const {
  SmallVector<Sum, MaxShares> Seen;
  for (uint32_t Members : ArrayRef(Ends).take_front(Count)) {
    Sum Total;
    for (; Members; Members &= Members - 1)
      Total = Total ^ Sums[Probes[countr_zero(Members)]];
    if (Total.Terms || Total.Outputs)
      Seen.push_back(Total);
  }
  for (unsigned Uniform = Shares; Uniform--;) {
    uint64_t Terms = 0;
    uint32_t Outputs = 0;
    for (const Sum &S : Seen) {
      const Sum Without = S.Outputs >> Uniform & 1 ? S ^ AllOutputs : S;
      Terms |= Without.Terms;
      Outputs |= Without.Outputs;
    }
    if (unsigned(popcount(Outputs)) <= Count && sharesNeeded(Terms) <= Count)
      return true;
  }
  return false;
}

} // namespace

bool isBilinear(const Gadget &G) {
  const std::optional<std::vector<Sum>> Sums = sumsOf(G);
  if (!Sums)
    return false;
  SumBasis Basis;
  const Sum All = reduceOutputs(G, *Sums, Basis);
  return Basis.rank() + 1 == G.Shares && !All.Randoms &&
         All.Outputs == (1u << G.Shares) - 1;
}

void forEachAttack(const Gadget &G, unsigned Count,
                   function_ref<bool(ArrayRef<WireId>)> Found) {
  assert(isBilinear(G) && Count && Count < G.Shares);
  Enumeration(G, Count, Found).run();
}

} // namespace maskpass

//===- Checker.h - Decides probing security at every order ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The criterion of Belaid, Goudarzi and Rivain (Asiacrypt 2018) and its
/// extension to registers (Belaid et al., Eurocrypt 2020). A probe in an ISW
/// product sees a share of each operand, at any two indices. An attack is a set
/// of products whose probes give one combination of bits at more indices than
/// there are probes. docs/probing.md states the assumptions.
#ifndef MASKPASS_PROBING_CHECKER_H
#define MASKPASS_PROBING_CHECKER_H

#include "maskpass/Circuit/Circuit.h"

#include <string>

namespace maskpass {

/// What one probe reads.
enum class ProbeModel : uint8_t { Bit, Register };

enum class Verdict : uint8_t {
  /// At every order.
  Secure,
  /// At some order, which may be high.
  Attack,
  Unknown,
};

/// The XOR of some bits of a product's operand.
struct OperandBits {
  WireId Product = NoWire;
  /// 0 for Gate::A, 1 for Gate::B.
  uint8_t Side = 0;
  uint64_t Bits = 0;
};

struct Attack {
  /// The combination that leaks.
  OperandBits Leak;
  /// The products to probe, in circuit order.
  std::vector<WireId> Products;
  /// Why it works: the terms of each equation XOR to zero in every share.
  std::vector<std::vector<OperandBits>> Equations;
  /// False if it depends on a Mask, a Mix or Garbage, or could not be ruled out
  /// within the limit. Bits and Equations then mean nothing.
  bool Certain = true;
};

struct CheckOptions {
  /// Register is sound for any code, and costs no more than Bit on a circuit
  /// whose lanes never mix.
  ProbeModel Model = ProbeModel::Register;
  /// The search ends at this many attacks.
  unsigned MaxAttacks = 1;
  /// Of linear algebra; some hundred million a second.
  uint64_t MaxSteps = 4'000'000'000;
};

struct CheckResult {
  Verdict Outcome = Verdict::Unknown;
  /// With Unknown, those that were found are not certain.
  std::vector<Attack> Attacks;
  /// For Unknown.
  std::string Reason;
  uint64_t Steps = 0;
};

CheckResult check(const Circuit &C, const CheckOptions &Options = {});

/// Some bits of a wire.
struct WireBits {
  WireId Wire = NoWire;
  uint64_t Bits = 0;
};

/// Which outputs need a refresh before another circuit may take them as inputs.
/// The bits of the others are linearly independent, modulo the inputs and the
/// operands of the ISW products: the two circuits then share no variable.
/// Past the limit, an output counts as stale.
std::vector<bool> staleOutputs(const Circuit &C,
                               llvm::ArrayRef<WireBits> Outputs,
                               uint64_t MaxSteps = CheckOptions().MaxSteps);

/// Whether some ISW product's operand has bits that came from another position.
/// If not, the two models agree.
bool lanesMix(const Circuit &C);

} // namespace maskpass

#endif

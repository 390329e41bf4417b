//===- QuickPorts.h - A fast guess at where separators go -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The searches cost millions of instructions, which is too many to take
/// through the core's table. This has the ports and buses of the Cortex-M4,
/// whatever the core, so on another it can cost cycles, but never security.
///
/// Which way round commuting operands go is left open. Each way is kept for as
/// long as it needs no separator:
///
///   x = a0 & b0          (a0, b0) or (b0, a0)
///   y = x ^ (b0 << 1)    (x, b0)
///   z = a1 & b1          none is left: a separator, then (a1, b1) or (b1, a1)
#ifndef MASKPASS_LIB_CODEGEN_QUICKPORTS_H
#define MASKPASS_LIB_CODEGEN_QUICKPORTS_H

#include "Hazards.h"

namespace maskpass::codegen {

class QuickPorts {
public:
  /// The words that the ports may hold.
  struct Ways {
    struct Way {
      /// Port is the last register that came second, or that was stored.
      VReg First, Second, Port;
    } Each[2];
    unsigned Count = 0;
  };

  explicit QuickPorts(VReg Everywhere = AnyWord)
      : Now{{{Everywhere, Everywhere, Everywhere}}, 1}, Result(Everywhere),
        ResultBus(Everywhere), Loaded(Everywhere), Stored(Everywhere),
        Bus(Everywhere) {}

  /// The ways in which Dst = A op B can run now; none if it needs a separator.
  Ways waysFor(Hazards &Rules, VReg Dst, VReg A, VReg B, bool Commutes) const {
    Ways Next;
    if (Dst != None && (Rules.harmful(Result, Dst) ||
                        (ResultBus != Result && Rules.harmful(ResultBus, Dst))))
      return Next;
    for (unsigned Swap = 0; Swap <= unsigned(Commutes); ++Swap) {
      for (unsigned K = 0; K < Now.Count; ++K) {
        const Ways::Way &Last = Now.Each[K];
        if ((A != None && Rules.harmful(Last.First, A)) ||
            (B != None && meetsSecond(Rules, Last, B)))
          continue;
        Next.Each[Next.Count++] = {A == None ? Last.First : A,
                                   B == None ? AnyPublic : B,
                                   B == None ? Last.Port : B};
        if (A != None && B != None)
          break;
      }
      std::swap(A, B);
    }
    return Next;
  }

  /// Runs it in the ways Next, or after a separator if there is none.
  void compute(const Ways &Next, VReg Dst, VReg A, VReg B, bool Commutes) {
    if (Next.Count) {
      Now = Next;
    } else {
      separate();
      A = A == None ? AnyPublic : A;
      const VReg Second = B == None ? AnyPublic : B;
      Now = {{{A, Second, Second}, {Second, A, A}}, 1u + Commutes};
    }
    if (B != None)
      OldDestination = None;
    Result = ResultBus = Dst == None ? AnyPublic : Dst;
  }

  /// An ALU separator.
  void separate() {
    Now = {{{AnyPublic, AnyPublic, AnyPublic}}, 1};
    Result = ResultBus = AnyPublic;
    OldDestination = None;
  }

  /// Returns whether it needs a separator.
  bool store(Hazards &Rules, VReg V) {
    const bool Separated =
        Rules.harmful(Stored, V) || Rules.harmful(Bus, V) ||
        Rules.harmful(ResultBus, V) ||
        (OldDestination != None && Rules.harmful(OldDestination, V)) ||
        !keepWaysBefore(Rules, V);
    for (Ways::Way &Way : Now.Each)
      Way.Port = V;
    OldDestination = None;
    Stored = Bus = ResultBus = V;
    return Separated;
  }

  bool loadClashes(Hazards &Rules, VReg V) const {
    return Rules.harmful(Loaded, V) || (Bus != Loaded && Rules.harmful(Bus, V));
  }
  void load(VReg V) {
    Loaded = Bus = V;
    ResultBus = AnyPublic;
  }
  /// The test of the status leaves only the first port as it was.
  void poll(VReg V) {
    for (Ways::Way &Way : Now.Each)
      Way.Second = Way.Port = AnyPublic;
    OldDestination = None;
    Result = AnyPublic;
    load(V);
  }

  bool destinationClashes(Hazards &Rules, VReg Old) const {
    if (OldDestination != None)
      return Rules.harmful(OldDestination, Old);
    return Rules.harmful(Now.Each[0].Port, Old) &&
           (Now.Count == 1 || Rules.harmful(Now.Each[1].Port, Old));
  }
  /// Old must not clash.
  void readDestination(Hazards &Rules, VReg Old) {
    if (OldDestination == None)
      keepWaysBefore(Rules, Old);
    OldDestination = Old;
  }

private:
  bool meetsSecond(Hazards &Rules, const Ways::Way &Last, VReg V) const {
    return Rules.harmful(Last.Second, V) ||
           (Last.Port != Last.Second && Rules.harmful(Last.Port, V)) ||
           (OldDestination != None && Rules.harmful(OldDestination, V));
  }

  /// Drops a way in which V cannot follow on the port. False if both are so.
  bool keepWaysBefore(Hazards &Rules, VReg V) {
    const bool First = !Rules.harmful(Now.Each[0].Port, V);
    const bool Second = Now.Count == 2 && !Rules.harmful(Now.Each[1].Port, V);
    if (First != Second)
      Now = {{Now.Each[Second]}, 1};
    return First || Second;
  }

  Ways Now;
  /// None while it is the same as the port.
  VReg OldDestination = None;
  VReg Result, ResultBus, Loaded, Stored, Bus;
};

} // namespace maskpass::codegen

#endif

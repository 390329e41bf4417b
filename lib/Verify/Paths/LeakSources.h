//===- LeakSources.h - Which words follow each other in the core ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_PATHS_LEAKSOURCES_H
#define MASKPASS_LIB_VERIFY_PATHS_LEAKSOURCES_H

#include "Path.h"

namespace maskpass::verify {

/// By event, the sources that it drives. The value model has none.
struct LeakTable {
  explicit LeakTable(const Request &Asked) {
    if (Asked.Leakage != Model::Transition)
      return;
    const TargetInfo &Core = *Asked.Processor;
    for (unsigned Event = 0; Event < NumLeakEvents; ++Event)
      for (unsigned Source = 0; Source < NumLeakSources; ++Source)
        if (Core.drives(LeakEvent(Event), LeakSource(Source)))
          (Core.Sources[Source].Instances == LeakSourceInfo::Single
               ? Single
               : InPlace)[Event]
              .push_back(LeakSource(Source));
  }

  /// Those that exist once, and those in each register or at each address.
  std::array<llvm::SmallVector<LeakSource, 2>, NumLeakEvents> Single, InPlace;
};

/// Adds to Trace::Transitions.
class LeakSources {
public:
  LeakSources(const LeakTable &Table, Path &P) : Table(Table), P(P) {}

  /// What decides whether this instruction runs, if that is not public.
  TracedWord Guard;

  /// What a place holds after an instruction that puts New there.
  Value guarded(Value Held, Value New) {
    return LLVM_LIKELY(Guard.Ref == 0) ? New : either(Held, New);
  }

  bool watches(LeakEvent Event) const {
    return !Table.Single[unsigned(Event)].empty();
  }
  LLVM_ATTRIBUTE_ALWAYS_INLINE void drive(LeakEvent Event, Value New) {
    for (const LeakSource Source : Table.Single[unsigned(Event)]) {
      Value &Held = P.Core.Latches[unsigned(Source)];
      const Value Next = guarded(Held, New);
      if (P.Open->isPublic(Next))
        Held = {};
      else
        record(Source, std::exchange(Held, Next), Next);
    }
  }
  /// As drive(), for a word of memory that no register receives.
  void driveUnread(LeakEvent Event, Value Word) {
    if (isAssembled(Word))
      for (const LeakSource Source : Table.Single[unsigned(Event)])
        add(Source, {}, Word.word());
    drive(Event, Word);
  }

  bool watchesOverwrites(LeakEvent Event) const {
    return !Table.InPlace[unsigned(Event)].empty();
  }
  void overwrite(LeakEvent Event, Value Old, Value New) {
    for (const LeakSource Source : Table.InPlace[unsigned(Event)]) {
      if (!P.Open->isPublic(New))
        record(Source, Old, New);
      else if (isAssembled(Old))
        add(Source, {}, Old.word());
    }
  }

private:
  LLVM_ATTRIBUTE_NOINLINE Value either(Value Held, Value New) {
    Trace &Graph = P.Open->Graph;
    return Graph.mix(Graph.mix(Guard, P.Open->wordOf(Held)),
                     P.Open->wordOf(New));
  }

  /// What narrow stores have put together was in no register, so it is a new
  /// probe even beside a public word.
  bool isAssembled(Value Word) const {
    if (!P.Open->Graph.Passing || Word.kind() != Value::Traced)
      return false;
    const Node &Held = P.Open->Graph[Word.word().node()];
    return Held.Passing && Held.Op == NodeOp::Xor;
  }

  void add(LeakSource Source, TracedWord Old, TracedWord New) {
    Trace &Graph = P.Open->Graph;
    Graph.Transitions.push_back({Old.Ref, New.Ref, Graph.Site, Source});
  }

  /// New is not public.
  void record(LeakSource Source, Value Old, Value New) {
    if (Old != New && !P.Open->isPublic(Old))
      recordPair(Source, Old, New);
  }
  void recordPair(LeakSource Source, Value Old, Value New) {
    const TracedWord Before = P.Open->wordOf(Old), After = P.Open->wordOf(New);
    if (Before.node() != After.node())
      add(Source, Before, After);
  }

  const LeakTable &Table;
  Path &P;
};

} // namespace maskpass::verify

#endif

//===- LeakSources.h - Which words follow each other in the core ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_RUN_LEAKSOURCES_H
#define MASKPASS_LIB_VERIFY_RUN_LEAKSOURCES_H

#include "../Trace.h"

#include <array>

namespace maskpass::verify {

/// Adds to Trace::Transitions, by the core's table. In the value model it has
/// no sources.
class LeakSources {
public:
  explicit LeakSources(Trace &Graph) : Graph(Graph) {
    if (Graph.Asked.Leakage != Model::Transition)
      return;
    const TargetInfo &Core = *Graph.Asked.Processor;
    for (unsigned Event = 0; Event < NumLeakEvents; ++Event)
      for (unsigned Source = 0; Source < NumLeakSources; ++Source)
        if (Core.drives(LeakEvent(Event), LeakSource(Source)))
          (Core.Sources[Source].Instances == LeakSourceInfo::Single
               ? Single
               : InPlace)[Event]
              .push_back(LeakSource(Source));
  }

  /// What decides whether this instruction runs, if that is not public.
  TracedWord Guard;

  /// What a place holds after an instruction that puts Value there.
  TracedWord guarded(TracedWord Held, TracedWord Value) {
    return Guard.Ref == 0 ? Value : Graph.mix(Graph.mix(Guard, Held), Value);
  }

  /// For the sources that exist once.
  LLVM_ATTRIBUTE_ALWAYS_INLINE void drive(LeakEvent Event, TracedWord Value) {
    for (const LeakSource Source : Single[unsigned(Event)]) {
      TracedWord &Held = Latches[unsigned(Source)];
      const TracedWord Next = guarded(Held, Value);
      record(Source, std::exchange(Held, Next), Next);
    }
  }

  /// For those in each register, or at each address.
  bool watchesOverwrites(LeakEvent Event) const {
    return !InPlace[unsigned(Event)].empty();
  }
  void overwrite(LeakEvent Event, TracedWord Old, TracedWord New) {
    for (const LeakSource Source : InPlace[unsigned(Event)]) {
      if (isAssembled(Old) && Graph.isPublic(New))
        Graph.Transitions.push_back({0, Old.Ref, Graph.Site, Source});
      else
        record(Source, Old, New);
    }
  }

  bool watches(LeakEvent Event) const {
    return !Single[unsigned(Event)].empty();
  }
  /// As drive(), for a word of memory that no register receives.
  void driveUnread(LeakEvent Event, TracedWord Word) {
    if (isAssembled(Word))
      for (const LeakSource Source : Single[unsigned(Event)])
        Graph.Transitions.push_back({0, Word.Ref, Graph.Site, Source});
    drive(Event, Word);
  }

  /// The word in each source that exists once, by LeakSource.
  llvm::ArrayRef<TracedWord> latches() const { return Latches; }

private:
  /// What narrow stores have put together was in no register, so it is a new
  /// probe even beside a public word.
  bool isAssembled(TracedWord Word) const {
    const Node &Held = Graph[Word.node()];
    return Graph.Passing && Held.Passing && Held.Op == NodeOp::Xor;
  }

  void record(LeakSource Source, TracedWord Old, TracedWord New) {
    if (Old.node() != New.node() && Old.node() != 0 && New.node() != 0 &&
        !Graph.isPublic(Old) && !Graph.isPublic(New))
      Graph.Transitions.push_back({Old.Ref, New.Ref, Graph.Site, Source});
  }

  Trace &Graph;
  std::array<TracedWord, NumLeakSources> Latches;
  /// By event, the sources that it drives.
  std::array<llvm::SmallVector<LeakSource, 2>, NumLeakEvents> Single, InPlace;
};

} // namespace maskpass::verify

#endif

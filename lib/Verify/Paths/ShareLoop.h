//===- ShareLoop.h - Repeats a pass for the other shares ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A loop over the shares does to each what it did to the one before. Two
/// passes are proved in full. If they agree, each later one only runs its
/// public work, checks that it loads words with the same meanings, and stores
/// the results:
///
///   proved     load x_2, y_2; ...; store z_2     z is x ^ y
///   repeated   load x_3, y_3;      store z_3     z is x ^ y
///
/// Such a pass has no random word, so its proof holds as well with all the
/// share indices shifted. A pass that turns out different makes the search
/// start again without.
#ifndef MASKPASS_LIB_VERIFY_PATHS_SHARELOOP_H
#define MASKPASS_LIB_VERIFY_PATHS_SHARELOOP_H

#include "Machine.h"

namespace maskpass::verify {

class Counterparts;

class ShareLoop {
public:
  /// Body is a block that is a loop, without its branch. Returns how many of
  /// its instructions have run, and sets Last if the next one is not Done.
  size_t runPass(Search &Run, Path &P, llvm::ArrayRef<SiteId> Body,
                 Machine &Core, Machine::Outcome &Last);

private:
  friend class Recorder;

  /// One operation. Those on shares are left out but for what they need.
  struct Step {
    enum Kind : uint8_t { Public, Needs, Writes, Loads, Stores };

    Kind Does;
    uint8_t Position;
    /// For Needs, the location that must hold Equal.
    binary::Location From;
    SiteId Site;
    Number Equal;
    /// For Loads and Stores, an index into Pass::Moved.
    uint32_t Word;
  };

  struct Pass {
    std::vector<Step> Steps;
    /// The words that it loads and stores. Each is Kept.
    std::vector<Value> Moved;
    CoreState Before, After;
    /// The older words that it has read or overwritten.
    llvm::DenseSet<Serial> Met;

    bool hasMet(Value V) const {
      return V.kind() == Value::Kept && Met.contains(V.serial());
    }
  };

  static bool agree(const Search &Run, const Pass &A, const Pass &B);
  static bool mayStart(Pass &Proved, Path &P, Counterparts &Words);
  static bool repeat(Search &Run, Path &P, Machine &Core, Pass &Proved,
                     Counterparts &Words);

  std::optional<Pass> Proved;
  unsigned Passes = 0;
  bool Repeats = false, GaveUp = false;
};

} // namespace maskpass::verify

#endif

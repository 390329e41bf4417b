//===- Merge.h - One state for several paths ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_MERGE_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_MERGE_H

#include "Evaluator/WordShape.h"

namespace maskpass {

/// A path that has reached the end of a block of the Program.
struct Arrival {
  BlockId From = 0;
  State Held;
  /// The words of the phis that it brings.
  std::vector<Word> Words;
};

/// Finds the most precise state that covers every arrival at a join or at the
/// head of a loop. Values that differ become block parameters, and so do bytes
/// of memory unless they are better left there.
class Merge {
public:
  /// Widths has the bits that each word of an arrival can use.
  Merge(Memory &Mem, Workspace &W, const Arrival &First,
        std::vector<uint32_t> Widths, bool IsLoop);

  /// Returns whether the merged state grew. Exits are the other ways out of the
  /// same pass over a loop.
  bool absorb(const Arrival &Next, llvm::ArrayRef<const Arrival *> Exits = {});

  /// Starts a block in the merged state.
  Arrival open(unsigned Depth, double Weight);
  /// Ends From with a jump to that block.
  void connect(Arrival From, BlockId To);

  std::vector<WordShape> Words;

  /// What a loop was found to change. Its values and pointers may be gone.
  struct Lesson {
    struct Byte {
      bool Varies, Secret, Dirty, InMemory;
    };
    struct OfObject {
      std::vector<Byte> Bytes;
      std::vector<WordShape> Words;
    };
    std::vector<WordShape> Words;
    /// By Object::Key, since a helper's locals are new in each call.
    std::map<const void *, OfObject> Objects;
  };
  Lesson lesson() const;
  /// Grows as another run of the same loop did, without waiting for a pass.
  void recall(const Lesson &Earlier);

private:
  struct ByteShape {
    /// For a Cached byte that does not vary, the cell that all paths have.
    Cell Value;
    bool Varies = false;
    /// The loop needs it in memory.
    bool Pinned = false;
  };
  struct ObjectShape {
    std::shared_ptr<Contents> First;
    /// Without bytes.
    Contents Flags;
    /// Empty while every path has First.
    std::vector<ByteShape> Bytes;
    std::vector<WordShape> Words;

    uint32_t varyingBits(size_t WordIndex) const;
  };

  void expand(ObjectShape &Shape, size_t Size);
  bool absorbObject(ObjectId Id, ObjectShape &Shape, const Contents &Next,
                    const Bounds &Known, llvm::ArrayRef<const Arrival *> Exits);
  bool absorbByte(ObjectId Id, uint32_t At, ByteShape &Shape, const Cell &Next,
                  llvm::function_ref<bool()> MayPromote);
  bool absorbWord(ObjectShape &Shape, size_t Index, const Contents &Next,
                  const Bounds &Known, bool Widen);
  void sendToMemory(ObjectId Id, uint32_t At, ByteShape &Shape,
                    const Cell &Next);
  void recallWord(ObjectId Id, ObjectShape &Shape, uint32_t Index,
                  const Lesson::OfObject &Earlier);
  std::shared_ptr<Contents> openObject(ObjectShape &Shape);
  void connectObject(ObjectId Id, const ObjectShape &Shape, Edge &Along);

  Memory &Mem;
  Workspace &W;
  std::vector<uint32_t> Widths;
  bool IsLoop;
  Bounds Known;
  std::map<ObjectId, ObjectShape> Objects;
};

} // namespace maskpass

#endif

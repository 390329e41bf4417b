//===- Layout.cpp - Which bytes of a type are public ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A type is painted from the inside out, so a member declaration on an
/// outer struct has the last word:
///
///   struct inner { uint16_t rounds, key; const uint8_t *table; };
///   struct outer { struct inner a; MASK_PUBLIC uint32_t count; };
///   MASK_PUBLIC_MEMBER(struct outer, a.rounds);
///
///   inner   SS SS AAAA          Secret, Address, Public
///   outer   PP SS AAAA PPPP

#include "Layout.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass {
namespace {

bool isPlain(const SourceType &T) {
  return T.What != SourceType::Pointer && T.Members.empty() &&
         (T.What != SourceType::Array || isPlain(*T.Element)) &&
         all_of(T.Fields, [](const SourceType::Field &F) {
           return !F.Public && isPlain(*F.Type);
         });
}

bool isFlexible(const SourceType &T) {
  return T.What == SourceType::Array && !T.Size && T.Element->Size;
}

/// How a part is named: from the whole, and from the nearest named struct.
struct Naming {
  std::string Path, Owner, InOwner;

  Naming field(StringRef Name) const {
    auto Joined = [&](const std::string &Before) {
      return Before + (Before.empty() || Name.empty() ? "" : ".") + Name.str();
    };
    return {Joined(Path), Owner, Joined(InOwner)};
  }
};

class Painter {
public:
  explicit Painter(uint64_t Size, ByteKind Ground = ByteKind::Secret) {
    Out.Bytes.assign(std::min<uint64_t>(Size, Layout::Largest), Ground);
  }

  void paint(const SourceType &T, uint64_t At, Naming Name) {
    if (T.What == SourceType::Pointer) {
      fill(At, T.Size, ByteKind::Address);
      if (T.Element->What != SourceType::Function)
        Out.Links[At] = {Name.Path, Name.Owner + ", " + Name.InOwner};
    } else if (isFlexible(T)) {
      paintTail(T, At, Name, false);
    } else if (T.What == SourceType::Array && !isPlain(T)) {
      for (uint64_t I = 0; I * T.Element->Size < T.Size && !Out.IsTooLarge; ++I)
        paint(*T.Element, At + I * T.Element->Size,
              {Name.Path + "[" + utostr(I) + "]", Name.Owner, Name.InOwner});
    } else if (T.isRecord()) {
      paintRecord(T, nullptr, At, std::move(Name));
    }
  }

  /// Of a union, Only may be the one member to paint.
  void paintRecord(const SourceType &T, const SourceType::Field *Only,
                   uint64_t At, Naming Name) {
    if (!T.Name.empty())
      Name = {Name.Path, T.Name, ""};
    if (Only)
      paintField(*Only, At, Name);
    else if (T.What == SourceType::Union)
      paintUnion(T, At, Name);
    else
      for (const SourceType::Field &F : T.Fields)
        paintField(F, At, Name);
    for (const MemberMark *Member : T.Members)
      if (Member->IsSecretPointer)
        markSecretPointer(*Member, At + Member->Offset, Name);
      else
        markPublic(*Member->Type, At + Member->Offset, Name);
  }

  Layout finish() {
    Out.IsPlain = !Out.Tail && !Out.IsTooLarge &&
                  !Out.has(0, Out.Bytes.size(), ByteKind::MaybeAddress);
    Out.HasMarks = Out.has(0, Out.Bytes.size(), ByteKind::Public);
    return std::move(Out);
  }

private:
  void fill(uint64_t At, uint64_t Size, ByteKind Kind) {
    if (At + Size > Out.Bytes.size())
      Out.IsTooLarge = true;
    else
      std::fill_n(Out.Bytes.begin() + At, Size, Kind);
  }

  void paintField(const SourceType::Field &F, uint64_t At, const Naming &Name) {
    paint(*F.Type, At + F.Offset, Name.field(F.Name));
    if (F.Public)
      markPublic(*F.Type, At + F.Offset, Name.field(F.Name));
  }

  void paintTail(const SourceType &T, uint64_t At, const Naming &Name,
                 bool Public, const MemberMark *Secret = nullptr) {
    Painter Element(T.Element->Size);
    Element.paint(*T.Element, 0, {Name.Path + "[]", Name.Owner, Name.InOwner});
    if (Public)
      Element.markPublic(*T.Element, 0, Name);
    if (Secret)
      Element.linkToSecret(*Secret, 0, T.Element->Size);
    Out.IsOpenEnded = true;
    Out.TailStart = At;
    if (Layout Made = Element.finish(); !Made.IsPlain)
      Out.Tail = std::make_shared<Layout>(std::move(Made));
  }

  void markPublic(const SourceType &T, uint64_t At, const Naming &Name) {
    if (isFlexible(T))
      return paintTail(T, At, Name, true);
    fill(At, T.Size, ByteKind::Public);
    for (auto &[Offset, Field] : linksIn(At, T.Size)) {
      Field.ToPublic = true;
      Field.ToSecret = nullptr;
    }
  }

  void markSecretPointer(const MemberMark &Member, uint64_t At,
                         const Naming &Name) {
    if (isFlexible(*Member.Type))
      return paintTail(*Member.Type, At, Name, false, &Member);
    // In a union, the field has no link yet.
    for (uint64_t Next = 0; Next < Member.Type->Size;
         Next += Member.Type->innermost().Size)
      Out.Links.try_emplace(At + Next, Link{Name.field(Member.Path).Path, ""});
    linkToSecret(Member, At, Member.Type->Size);
  }

  void linkToSecret(const MemberMark &Member, uint64_t At, uint64_t Size) {
    fill(At, Size, ByteKind::SecretPointer);
    for (auto &[Offset, Field] : linksIn(At, Size)) {
      Field.ToPublic = false;
      Field.ToSecret = &Member;
    }
  }

  iterator_range<std::map<uint32_t, Link>::iterator> linksIn(uint64_t At,
                                                             uint64_t Size) {
    return {Out.Links.lower_bound(At), Out.Links.lower_bound(At + Size)};
  }

  /// A byte is what all the members that reach it agree on.
  void paintUnion(const SourceType &T, uint64_t At, const Naming &Name) {
    if (isPlain(T))
      return;
    Painter Agreed(T.Size, ByteKind::Untyped);
    for (const SourceType::Field &F : T.Fields) {
      Painter Member(F.Type->Size);
      Member.paintField(F, 0, Name);
      Out.IsTooLarge |= Member.Out.IsTooLarge;
      for (auto [Both, Own] : zip(Agreed.Out.Bytes, Member.Out.Bytes))
        Both = agree(Both, Own);
      Agreed.Out.Links.merge(Member.Out.Links);
    }
    for (auto [Offset, Kind] : enumerate(Agreed.Out.Bytes))
      fill(At + Offset, 1, std::max(Kind, ByteKind::Secret));
    for (auto &[Offset, Field] : Agreed.Out.Links)
      if (Offset < Agreed.Out.Bytes.size() &&
          isPublic(Agreed.Out.Bytes[Offset]))
        Out.Links[At + Offset] = std::move(Field);
  }

  static ByteKind agree(ByteKind A, ByteKind B) {
    const auto [Low, High] = std::minmax(A, B);
    if (Low == ByteKind::Untyped || Low == High ||
        (Low == ByteKind::Address && High == ByteKind::Public))
      return High;
    return Low <= ByteKind::MaybeAddress &&
                   (High == ByteKind::Address || High == ByteKind::MaybeAddress)
               ? ByteKind::MaybeAddress
               : ByteKind::MaybePublic;
  }

  Layout Out;
};

/// Whether some data in the T at offset At of Whole is not public.
bool hasData(const SourceType &T, uint64_t At, const Layout &Whole) {
  if (isFlexible(T))
    return !Whole.Tail || hasData(*T.Element, 0, *Whole.Tail);
  if (T.What == SourceType::Array) {
    for (uint64_t Next = 0; Next < T.Size; Next += T.Element->Size)
      if (hasData(*T.Element, At + Next, Whole))
        return true;
    return false;
  }
  if (T.isRecord())
    return any_of(T.Fields, [&](const SourceType::Field &F) {
      return hasData(*F.Type, At + F.Offset, Whole);
    });
  return At >= Whole.Bytes.size() ||
         Whole.Bytes[At] == ByteKind::SecretPointer ||
         !isPublic(Whole.Bytes[At]);
}

} // namespace

bool Layout::has(uint64_t Begin, uint64_t End, ByteKind Least,
                 ByteKind Most) const {
  End = std::min<uint64_t>(End, Bytes.size());
  return std::any_of(Bytes.begin() + std::min(Begin, End), Bytes.begin() + End,
                     [&](ByteKind K) { return K >= Least && K <= Most; });
}

const Layout &Layouts::of(const SourceType &T) {
  auto [Place, IsNew] = Known.try_emplace({&T, nullptr});
  if (IsNew) {
    Painter Whole(T.Size);
    Whole.paint(T, 0, {});
    Place->second = Whole.finish();
  }
  return Place->second;
}

const Layout &Layouts::of(const SourceType &Union,
                          const SourceType::Field &Member) {
  auto [Place, IsNew] = Known.try_emplace({&Union, &Member});
  if (IsNew) {
    Painter Whole(Union.Size);
    Whole.paintRecord(Union, &Member, 0, {});
    Place->second = Whole.finish();
  }
  return Place->second;
}

bool coversSecret(const SourceType &T) {
  const SourceType &Element = T.innermost();
  return Element.What != SourceType::Function &&
         hasData(Element, 0, Layouts().of(Element));
}

} // namespace maskpass

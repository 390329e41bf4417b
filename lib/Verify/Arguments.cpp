//===- Arguments.cpp - Signatures and arguments as the user writes them ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Verify/Verify.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

Error invalid(const Twine &Why) {
  return createStringError(inconvertibleErrorCode(), Why);
}

/// Takes "[number]" off the end of Name. False if it is there but malformed.
bool takeBracket(StringRef &Name, std::optional<uint32_t> &Number) {
  const auto [Before, Inside] = Name.split('[');
  if (Before.size() == Name.size())
    return true;
  Name = Before.trim();
  return Inside.ends_with("]") &&
         !Inside.drop_back().trim().getAsInteger(0, Number.emplace());
}

/// Negative numbers are taken in two's complement.
bool parseNumber(StringRef Text, unsigned Bytes, uint64_t &Value) {
  const unsigned Bits = 8 * std::clamp(Bytes, 1u, 8u);
  int64_t Signed = 0;
  if (!Text.starts_with("-"))
    return !Text.getAsInteger(0, Value) && isUIntN(Bits, Value);
  if (Text.getAsInteger(0, Signed) || !isIntN(Bits, Signed))
    return false;
  Value = Signed;
  return true;
}

Error parseParameter(StringRef Text, Request &Asked) {
  auto [Kind, Name] = getToken(Text);
  Name = Name.trim();
  std::optional<uint32_t> Bytes;
  if (!takeBracket(Name, Bytes) || Name.empty() || Name.contains(' '))
    return invalid("'" + Text +
                   "' is not a kind and a name, such as 'secret key'");
  auto &Parameters = Asked.Entry.Interface.Parameters;
  Parameter P;
  P.Name = Name.str();
  P.Bytes = Bytes.value_or(Kind == "value" ? 4 : 0);
  P.Even = Kind == "value" && P.Bytes == 8;
  if (Kind == "secret" || Kind == "packed")
    P.What = Parameter::Secret;
  else if (Kind == "pointer" || Kind == "random")
    P.What = Parameter::PublicPointer;
  else if (Kind != "value")
    return invalid("unknown kind '" + Kind +
                   "': use secret, packed, value, pointer or random");
  if (Kind == "packed" &&
      (P.Bytes == 0 || P.Bytes % 4 != 0 || P.Bytes > 1 << 16))
    return invalid("'" + Text +
                   "' needs the size of one share, a multiple of 4 up to "
                   "65536, as in 'packed " +
                   Name + "[4]'");
  if (Kind == "packed")
    Asked.Packed.insert(Parameters.size());
  if (Kind == "random")
    Asked.RandomBuffers.insert(Parameters.size());
  Parameters.push_back(std::move(P));
  return Error::success();
}

bool isPublicByte(const Parameter &P, uint64_t Offset) {
  return isUInt<32>(Offset) &&
         (P.What == Parameter::PublicPointer || P.isPublicAt(Offset));
}

const PointerField *secretPointerOver(const Parameter &P, uint64_t Offset) {
  for (uint64_t Back = 0; Back < 4 && Back <= Offset; ++Back)
    if (const PointerField *Field = P.pointerAt(Offset - Back);
        Field && Field->Target)
      return Field;
  return nullptr;
}

/// The secret pointer of a parameter that Name means: "m.keys" or "m->keys".
std::optional<Arguments::Byte> secretPointerNamed(StringRef Name,
                                                  ArrayRef<Parameter> All) {
  for (const auto &[Position, P] : enumerate(All))
    for (const PointerField &Field : P.Pointers)
      if (Field.Target && P.What != Parameter::SecretTarget &&
          P.pointerAt(Field.Offset) == &Field &&
          (Name == P.Name + "." + Field.Name ||
           Name == P.Name + "->" + Field.Name))
        return Arguments::Byte(Position, Field.Offset);
  return std::nullopt;
}

/// Name may be a number, which counts the source's parameters from 1. The
/// result is past the end if there is no such one.
size_t positionOf(StringRef Name, ArrayRef<Parameter> Parameters) {
  if (const auto Position = positionOfNumbered(Name, Parameters))
    return *Position;
  const auto IsNamed = [&](const Parameter &P) { return P.Name == Name; };
  return find_if(Parameters, IsNamed) - Parameters.begin();
}

/// Reads "0", "@secret" or "@secret+offset".
Expected<std::optional<Arguments::Byte>>
parseTarget(StringRef Text, ArrayRef<Parameter> Parameters) {
  // A buffer of unknown size has this much room.
  constexpr uint32_t MaxOffset = 0xffff;
  if (Text == "0")
    return std::nullopt;
  if (!Text.consume_front("@"))
    return invalid("a secret pointer takes 0, @SECRET or @SECRET+OFFSET");
  const auto [Name, Number] = Text.split('+');
  const size_t Position = positionOf(Name, Parameters);
  if (Position >= Parameters.size() ||
      (Parameters[Position].What != Parameter::Secret &&
       Parameters[Position].What != Parameter::SecretGlobal))
    return invalid("'" + Name + "' is not a secret parameter");
  const uint32_t Bytes = Parameters[Position].Bytes;
  uint32_t Offset = 0;
  if (Name != Text && (Number.getAsInteger(0, Offset) ||
                       Offset > (Bytes != 0 ? Bytes : MaxOffset)))
    return invalid("'" + Number + "' is not an offset in '" + Name + "'");
  return Arguments::Byte(Position, Offset);
}

} // namespace

Error parseSignature(StringRef Text, Request &Asked) {
  auto [Name, List] = Text.trim().split('(');
  if (Name.trim().empty() || !List.consume_back(")"))
    return invalid("write a function and its parameters, such as "
                   "'f(secret key, value n)'");
  Signature &Interface = Asked.Entry.Interface;
  Interface.Name = Interface.Symbol = Name.trim().str();
  Asked.HandWritten = true;
  for (const StringRef Item : split(List, ','))
    if (Error E = parseParameter(Item.trim(), Asked))
      return E;
  if (none_of(Interface.Parameters,
              [](const Parameter &P) { return P.What == Parameter::Secret; }))
    return invalid("no parameter is 'secret' or 'packed'");
  return Error::success();
}

unsigned Arguments::bufferOf(unsigned Position) const {
  const auto Other = SameBuffer.find(Position);
  return Other == SameBuffer.end() ? Position : bufferOf(Other->second);
}

Expected<bool> Arguments::parse(StringRef Text, const Signature &Interface) {
  auto [Name, Given] = Text.split('=');
  const auto &Parameters = Interface.Parameters;
  if (const std::optional<Byte> Field = secretPointerNamed(Name, Parameters)) {
    if (Error E = parseTarget(Given, Parameters).moveInto(Pointers[*Field]))
      return std::move(E);
    return true;
  }
  std::optional<uint32_t> Offset;
  if (Given.empty() || !takeBracket(Name, Offset))
    return invalid("write NAME=VALUE or NAME[OFFSET]=BYTE,BYTE");
  const size_t Position = positionOf(Name, Parameters);
  if (Position >= Parameters.size())
    return false;

  const Parameter &P = Parameters[Position];
  uint64_t Value = 0;
  if (!Offset && P.What == Parameter::Secret && Given.consume_front("@")) {
    const size_t Other = positionOf(Given, Parameters);
    if (Other == Position || Other >= Parameters.size() ||
        Parameters[Other].What != Parameter::Secret)
      return invalid("'" + Given + "' is not another secret parameter");
    const auto [Kept, Joined] =
        std::minmax({bufferOf(Position), bufferOf(Other)});
    if (Kept != Joined)
      SameBuffer[Joined] = Kept;
    return true;
  }
  if (!Offset) {
    if (P.What != Parameter::PublicValue && P.What != Parameter::PublicPointer)
      return invalid("'" + P.Name + "' is secret");
    if (!parseNumber(Given, P.What == Parameter::PublicValue ? P.Bytes : 4,
                     Value))
      return invalid("'" + Given + "' is not a number that fits '" + P.Name +
                     "'");
    Values[Position] = Value;
    return true;
  }
  uint64_t At = *Offset;
  for (const StringRef Each : split(Given, ',')) {
    if (const PointerField *Field = secretPointerOver(P, At))
      return invalid("byte " + Twine(At) + " of '" + P.Name +
                     "' is in a secret pointer: write " + P.Name + "." +
                     Field->Name + "=0 or =@SECRET");
    if (!isPublicByte(P, At))
      return invalid("byte " + Twine(At) + " of '" + P.Name +
                     "' is not in a public buffer or field");
    if (!parseNumber(Each.trim(), 1, Value))
      return invalid("'" + Each + "' is not a byte");
    Bytes[{Position, At++}] = Value;
  }
  return true;
}

} // namespace maskpass::verify

//===- Emulator.cpp - Calls functions of either program -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emulator.h"

#include <unicorn/unicorn.h>

using namespace llvm;

namespace maskpass::sim::compare {
namespace {

constexpr uint32_t Page = 0x1000;
constexpr uint64_t ConstructorBudget = 100'000'000;

Error check(uc_err Code) {
  if (Code == UC_ERR_OK)
    return Error::success();
  return createStringError(Twine("the emulator failed: ") + uc_strerror(Code));
}

/// Under -frwpi, code finds its globals through r9.
uint32_t staticBaseOf(const binary::Image &Program) {
  const auto *Data =
      find_if(Program.sections(), [](auto &S) { return S.Writable; });
  return Data == Program.sections().end() ? 0 : Data->Address;
}

Emulator &self(void *Data) { return *static_cast<Emulator *>(Data); }

} // namespace

Emulator::~Emulator() {
  if (ResetState)
    uc_context_free(static_cast<uc_context *>(ResetState));
  if (Cpu)
    uc_close(Cpu);
}

Error Emulator::map(uint32_t Base, uint32_t End, unsigned Rights) {
  Base = alignDown(Base, Page);
  const uint32_t Bytes = alignTo(End, Page) - Base;
  std::error_code Problem;
  sys::OwningMemoryBlock Host(sys::Memory::allocateMappedMemory(
      Bytes, nullptr, sys::Memory::MF_READ | sys::Memory::MF_WRITE, Problem));
  if (Problem)
    return errorCodeToError(Problem);
  Areas.push_back({Base, Bytes, std::move(Host), {}});
  return check(
      uc_mem_map_ptr(Cpu, Base, Bytes, Rights, Areas.back().Host.base()));
}

Error Emulator::mapDevices(uint32_t Base, uint32_t Bytes) {
  const auto Read = [](uc_engine *, uint64_t At, unsigned Size, void *Data) {
    const DeviceArea &Here = *static_cast<DeviceArea *>(Data);
    const auto Value = Here.Owner->Board->read(Here.Base + At, Size);
    if (!Value)
      Here.Owner->missMemory(Here.Base + At);
    return uint64_t(Value.value_or(0));
  };
  const auto Write = [](uc_engine *, uint64_t At, unsigned Size, uint64_t Value,
                        void *Data) {
    const DeviceArea &Here = *static_cast<DeviceArea *>(Data);
    if (!Here.Owner->Board->write(Here.Base + At, Size, Value))
      Here.Owner->missMemory(Here.Base + At);
  };
  DeviceArea *New = &DeviceAreas.emplace_back(DeviceArea{this, Base, Bytes});
  return check(uc_mmio_map(Cpu, Base, Bytes, Read, New, Write, New));
}

/// The linker puts all that is writable last, in pages of its own.
Error Emulator::load(const binary::Image &Program) {
  const ArrayRef<binary::Section> All = Program.sections();
  const size_t Fixed =
      All.take_until([](auto &S) { return S.Writable; }).size();
  for (const auto Part : {All.take_front(Fixed), All.drop_front(Fixed)}) {
    if (Part.empty())
      continue;
    if (Error E = map(
            Part.front().Address, Part.back().Address + Part.back().Size,
            Part.front().Writable ? UC_PROT_ALL : UC_PROT_READ | UC_PROT_EXEC))
      return E;
    for (const binary::Section &S : Part)
      if (uint8_t *Place = at(S.Address, S.Bytes.size()))
        copy(S.Bytes, Place);
  }
  return Error::success();
}

Error Emulator::addHooks() {
  const auto OnBlock = [](uc_engine *, uint64_t At, uint32_t Size, void *Data) {
    self(Data).enterBlock(At, Size);
  };
  const auto OnException = [](uc_engine *, uint32_t Number, void *Data) {
    self(Data).stop(Ending::Faulted, "raises exception " + Twine(Number));
  };
  const auto OnBadAccess = [](uc_engine *, uc_mem_type, uint64_t At, int,
                              int64_t, void *Data) {
    self(Data).missMemory(At);
    return false;
  };
  const auto Add = [&](int Type, auto Function) {
    uc_hook Handle;
    return check(uc_hook_add(Cpu, &Handle, Type,
                             reinterpret_cast<void *>(+Function), this, 1, 0));
  };
  return joinErrors(Add(UC_HOOK_BLOCK, OnBlock),
                    joinErrors(Add(UC_HOOK_INTR, OnException),
                               Add(UC_HOOK_MEM_INVALID, OnBadAccess)));
}

Error Emulator::construct(const binary::Image &Program) {
  const std::string Table = Program.contentsOf(".init_array");
  for (size_t At = 0; At + 4 <= Table.size(); At += 4)
    if (const Ending Done = call(support::endian::read32le(&Table[At]), 0, 0,
                                 ConstructorBudget);
        Done.How != Ending::Returned)
      return createStringError("a constructor " + Done.Why);
  return Error::success();
}

Error Emulator::start() {
  if (Error E = check(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &Cpu)))
    return E;
  // The Cortex-M7 runs all code for ARMv6-M and ARMv7-M.
  if (Error E = check(uc_ctl_set_cpu_model(
          Cpu, Code.IsArmV8 ? UC_CPU_ARM_CORTEX_M33 : UC_CPU_ARM_CORTEX_M7)))
    return E;
  for (const auto &[Base, Bytes] : {std::pair(SramBase, Programs::SramBytes),
                                    std::pair(ArenaBase, ArenaBytes)})
    if (Error E = map(Base, Base + Bytes, UC_PROT_READ | UC_PROT_WRITE))
      return E;
  const size_t FirstOfPrograms = Areas.size();
  if (Error E = joinErrors(load(*Code.Plain), load(*Code.Masked)))
    return E;
  if (Error E = joinErrors(mapDevices(0x40000000, 0x20000000),
                           mapDevices(0xe0000000, 0x100000)))
    return E;
  if (Error E = addHooks())
    return E;
  uc_context *Saved = nullptr;
  if (Error E = check(uc_context_alloc(Cpu, &Saved)))
    return E;
  ResetState = Saved;
  uc_context_save(Cpu, Saved);
  FirstProbe = Code.Plain->findSymbol(symbolOf(Probe(0)))->Address;

  Board.emplace(Unused, Generator);
  if (Error E = joinErrors(construct(*Code.Plain), construct(*Code.Masked)))
    return E;
  for (Area &Part : drop_begin(Areas, FirstOfPrograms))
    for (const binary::Image *Program : {&*Code.Plain, &*Code.Masked})
      for (const binary::Section &S : Program->sections())
        if (S.Writable && S.Address - Part.Base < Part.Bytes)
          Part.Initial = ArrayRef(at(Part.Base, 0), Part.Bytes);
  return Error::success();
}

Error Emulator::fitGenerator(const Settings &Masking) {
  Generator = {};
  if (Masking.readsDevice())
    Generator.RngData = Masking.RngData;
  if (Masking.Rng == RngKind::Polling) {
    Generator.RngStatus = Masking.RngStatus;
    Generator.RngReady = Masking.RngReady;
  }
  for (const uint32_t Address : {Generator.RngData, Generator.RngStatus}) {
    if (at(Address, 1))
      return createStringError("the generator's register at " +
                               hexAddress(Address) +
                               " lies in the emulator's memory");
    if (none_of(DeviceAreas,
                [&](auto &D) { return Address - D.Base < D.Bytes; }))
      if (Error E = mapDevices(alignDown(Address, Page), Page))
        return E;
  }
  return Error::success();
}

void Emulator::reset(uint64_t Seed) {
  for (Area &Part : Areas)
    copy(Part.Initial, static_cast<uint8_t *>(Part.Host.base()));
  Generator.Seed = Seed;
  Board.emplace(Unused, Generator);
}

uint8_t *Emulator::at(uint32_t Address, uint32_t Bytes) {
  for (Area &Part : Areas)
    if (uint64_t(Address - Part.Base) + Bytes <= Part.Bytes)
      return static_cast<uint8_t *>(Part.Host.base()) + (Address - Part.Base);
  return nullptr;
}

void Emulator::stop(Ending::Kind How, const Twine &Why) {
  if (End.How == Ending::Returned) {
    End.How = How;
    End.Why = Why.str();
  }
  uc_emu_stop(Cpu);
}

void Emulator::missMemory(uint32_t Address) {
  const uint32_t Index =
      (Address - Programs::MissingBase) / Programs::MissingStep;
  if (Index < Code.Missing.size() && !at(Address, 1) &&
      (Address - Programs::MissingBase) % Programs::MissingStep < 0x100)
    return stop(Ending::Missing,
                "needs '" + Code.Missing[Index] + "', which no input defines");
  stop(Ending::Strayed, Address < Page ? "goes through a null pointer"
                                       : "uses memory that is not its own");
}

uint32_t Emulator::returnAddress() const {
  uint32_t Return = 0;
  uc_reg_read(Cpu, UC_ARM_REG_LR, &Return);
  return Return;
}

std::string Emulator::caller() const {
  const binary::ImageSymbol *Around = Code.Plain->symbolAt(returnAddress() - 2);
  return Around ? Around->Name : "?";
}

void Emulator::enterBlock(uint32_t Address, uint32_t Bytes) {
  constexpr uint32_t ProbeBytes = 2, BytesPerInstruction = 3;
  End.Cost += Bytes / BytesPerInstruction + 1;
  if (End.Cost > Limit || End.How != Ending::Returned)
    return stop(Ending::TooLong, "does not end in time");
  const uint32_t Index = (Address - FirstProbe) / ProbeBytes;
  if (Index >= unsigned(Probe::Stop) || !Handler)
    return;
  ProbeArguments Arguments = {};
  for (unsigned I = 0; I < Arguments.size(); ++I)
    uc_reg_read(Cpu, UC_ARM_REG_R0 + I, &Arguments[I]);
  Handler(Probe(Index), Arguments);
}

Ending Emulator::call(uint32_t Function, uint32_t First, uint32_t Second,
                      uint64_t Budget, ProbeHandler OnProbe) {
  const uint32_t Stop = Code.Plain->findSymbol(symbolOf(Probe::Stop))->Address;
  Handler = OnProbe;
  Limit = Budget;
  End = {};
  uc_context_restore(Cpu, static_cast<uc_context *>(ResetState));
  const std::pair<int, uint32_t> Registers[] = {
      {UC_ARM_REG_R0, First},
      {UC_ARM_REG_R1, Second},
      {UC_ARM_REG_R9,
       staticBaseOf(std::max(Function, First) >= Programs::MaskedBase
                        ? *Code.Masked
                        : *Code.Plain)},
      {UC_ARM_REG_SP, SramBase + Programs::SramBytes - Page},
      {UC_ARM_REG_LR, Stop | 1}};
  for (const auto &[Id, Value] : Registers)
    uc_reg_write(Cpu, Id, &Value);
  const uc_err Status = uc_emu_start(Cpu, Function | 1, Stop, 0, 0);
  uint32_t Reached = 0;
  uc_reg_read(Cpu, UC_ARM_REG_PC, &Reached);
  if (End.How == Ending::Returned && Status == UC_ERR_INSN_INVALID)
    End = {Ending::Trapped, "traps", End.Cost};
  else if (End.How == Ending::Returned && Reached != Stop)
    End = {Ending::Faulted, "halts", End.Cost};
  return End;
}

} // namespace maskpass::sim::compare

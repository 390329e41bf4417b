"""The settings of one masked build."""

from dataclasses import dataclass

MODELS = ("value", "transition")
SCHEMES = ("isw", "pini", "toffoli", "sliced", "linear")
LEVELS = ("0", "1", "2", "3", "s", "z")
# The polled generator's cycles for a word: by default, and on an STM32F4 at
# 168 MHz, whose generator takes 40 periods of a 48 MHz clock.
USUAL_PERIOD, STM32F4_PERIOD = 64, 140
RNG_MACROS = {
    "fast": ("MASK_RNG=MASK_RNG_FAST", "MASK_RNG_DATA=0x50060808"),
    "polling": (
        "MASK_RNG=MASK_RNG_POLLING",
        "MASK_RNG_DATA=0x50060808",
        "MASK_RNG_STATUS=0x50060804",
        "MASK_RNG_READY=1",
    ),
    # The pool with ChaCha8: empty when the timed call starts, or full.
    "software": ("MASK_RNG=MASK_RNG_POOL",),
    "pool": ("MASK_RNG=MASK_RNG_POOL",),
    "call": (),
}


@dataclass(frozen=True)
class Config:
    order: int = 1
    # None leaves the choice to the compiler.
    model: str | None = "value"
    scheme: str = "isw"
    rng: str = "fast"
    level: str = "2"
    lanes: int = 32
    defines: tuple[str, ...] = ()
    # Cycles from one word of the polled generator to the next.
    period: int = USUAL_PERIOD

    @property
    def shares(self) -> int:
        return self.order + 1

    @property
    def uses_pool(self) -> bool:
        return self.rng in ("software", "pool")

    def flags(self) -> list[str]:
        macros = [
            f"MASK_ORDER={self.order}",
            f"MASK_SCHEME=MASK_SCHEME_{self.scheme.upper()}",
            f"MASKPASS_LANES={self.lanes}",
            *RNG_MACROS[self.rng],
            *self.defines,
        ]
        if self.period != USUAL_PERIOD:
            macros.append(f"MASK_RNG_PERIOD={self.period}")
        if self.model:
            macros.append(f"MASK_MODEL=MASK_MODEL_{self.model.upper()}")
        return [f"-O{self.level}", *(f"-D{macro}" for macro in macros)]

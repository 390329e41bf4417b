"""Which settings the benchmark page measures each benchmark with."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from . import catalog
from .catalog import Benchmark
from .config import USUAL_PERIOD, Config

ORDERS = (0, 1, 2, 3, 7, 15, 31, 63, 127)
SOME_ORDERS = (1, 3, 7, 31)
LOW_ORDERS = (1, 3, 7)
VERIFIED_ORDERS = (1, 2, 3, 7)
SLICED_ORDERS = (1, 3, 7, 15, 31)
FEWER_ORDERS = (3, 4, 5, 6, 7, 31)
TABLE_ORDERS = (1, 2, 3, 7)
ROTATED_ORDERS = (1, 2, 3)
UNFUSED = ("MASK_FUSION=0",)
# Positions in the AEAD's vectors of messages with no associated data.
EMPTY, ONE_BLOCK, TWO_BLOCKS = 1, 4, 6

# The ten ciphers that means are taken over, without key schedules and other forms.
MAIN = [
    b
    for b in catalog.WORD
    if b.name == b.family and b not in (catalog.KECCAK, catalog.AES_2)
]
OTHER = [benchmark for benchmark in catalog.WORD if benchmark not in MAIN]

TOFFOLI = {
    "2": Config(1, scheme="toffoli"),
    "2, transition": Config(1, "transition", "toffoli"),
    "2, polled": Config(1, scheme="toffoli", rng="polling"),
    "3": Config(2, scheme="toffoli"),
}
TOFFOLI_AEAD = [catalog.find("ascon-aead128"), catalog.find("ascon-aead128-levelled")]
# The setting of Journault and Standaert.
SLICED_POLLED = Config(31, scheme="sliced", rng="polling", period=10)
SLICED_CIPHERS = [catalog.find("aes"), catalog.find("fantomas")]
FEWER = Config(rng="polling", defines=("MASK_FEWER_RANDOMS=1",))
FEWER_CIPHERS = [catalog.find(name) for name in ("aes", "ascon", "gimli", "present")]
ROTATED = Config(model="transition", defines=("MASK_ROTATE_SHARES=1",))
FIELDS = (
    "BINARY",
    "BINARY_TABLE",
    "EXP_LOG",
    "EXP_LOG_LONG",
    "KARATSUBA",
    "HALF_TABLE",
    "FULL_TABLE",
)


@dataclass(frozen=True)
class Job:
    benchmark: Benchmark
    config: Config
    vector: int = 0

    def __str__(self) -> str:
        c = self.config
        rng = c.rng if c.period == USUAL_PERIOD else f"{c.rng}{c.period}"
        parts = [str(self.benchmark), f"d{c.order}", str(c.model), c.scheme, rng]
        parts += [f"O{c.level}", *c.defines]
        return ",".join([*parts, f"vector{self.vector}"] if self.vector else parts)


def at(orders: Iterable[int], base: Config) -> Iterator[Config]:
    return (replace(base, order=order) for order in orders)


def with_isw(config: Config) -> Config:
    """What a scheme or an option is compared with."""
    return replace(config, scheme="isw", defines=())


def table_methods(benchmark: Benchmark) -> dict[str, Config]:
    for_inversion = ("KHL", "RP") if benchmark.name.startswith("aes") else ()
    return {"BITSLICE": Config()} | {
        method: Config(defines=(f"MASK_TABLES=MASK_TABLES_{method}",))
        for method in (*for_inversion, "CRV", "ALGEBRAIC")
    }


def with_field(name: str) -> Config:
    return Config(
        defines=("MASK_TABLES=MASK_TABLES_RP", f"MASK_FIELD=MASK_FIELD_{name}")
    )


def scheme_configs(benchmark: Benchmark) -> Iterator[Config]:
    if benchmark in MAIN:
        yield from at(LOW_ORDERS, Config(scheme="pini"))
        yield from at(SLICED_ORDERS, Config(scheme="sliced"))
        yield from at(ROTATED_ORDERS, ROTATED)
    if benchmark in (*MAIN, catalog.KECCAK):
        yield from TOFFOLI.values()
        yield from map(with_isw, TOFFOLI.values())
    if benchmark in TOFFOLI_AEAD:
        yield from (config for config in TOFFOLI.values() if config.rng == "fast")
    if benchmark in SLICED_CIPHERS:
        yield from (SLICED_POLLED, with_isw(SLICED_POLLED))
    if benchmark in FEWER_CIPHERS:
        yield from at(FEWER_ORDERS, FEWER)
        yield from at(FEWER_ORDERS, with_isw(FEWER))
    if benchmark in catalog.WITH_TABLES:
        for config in table_methods(benchmark).values():
            yield from at(TABLE_ORDERS, config)
    if benchmark.name == "aes-sboxes":
        for name in FIELDS:
            yield from at(TABLE_ORDERS, with_field(name))


def isw_configs(benchmark: Benchmark) -> Iterator[Config]:
    value, transition = Config(), Config(model="transition")
    if benchmark in catalog.WITH_TABLES:
        return
    if benchmark in catalog.UNTUNED:
        yield from at(SOME_ORDERS, value)
        return
    if benchmark in catalog.AEAD:
        yield from at(SOME_ORDERS, value)
        yield transition
        return

    yield from at(ORDERS, value)
    if benchmark in OTHER:
        yield from at((1, 3), transition)
        return

    few = SOME_ORDERS if benchmark in MAIN else (3,)
    yield from at(ORDERS[1:] if benchmark in MAIN else LOW_ORDERS, transition)
    yield from at(few, Config(rng="polling"))
    yield from at(few, Config(rng="software"))
    yield from at((3, 7), Config(defines=UNFUSED))
    if benchmark in MAIN:
        yield from at(LOW_ORDERS, Config(level="s"))
    if benchmark.name in ("aes", "present"):
        yield Config(9)


def jobs_of(benchmark: Benchmark) -> list[Job]:
    vectors = (EMPTY, ONE_BLOCK, TWO_BLOCKS) if benchmark in catalog.AEAD else (0,)
    configs = dict.fromkeys([*isw_configs(benchmark), *scheme_configs(benchmark)])
    return [Job(benchmark, config, v) for v in vectors for config in configs]


def is_verified(job: Job) -> bool:
    """Whether mask-verify is timed on its object."""
    orders = VERIFIED_ORDERS if job.benchmark in MAIN else (1,)
    return job.benchmark in (*MAIN, *catalog.BIT) and job.config in at(
        orders, Config(model="transition")
    )

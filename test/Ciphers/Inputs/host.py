"""Runs workloads on the host, through the portable emitter."""

import ctypes
import random
from pathlib import Path

from maskbench.config import Config
from maskbench.firmware import INCLUDE, mask, source_key
from maskbench.toolchain import run
from maskbench.workload import Buffer

RANDOM = Path(__file__).with_name("random.c")
FILLER = 0xA5


def xor(a, b):
    return (int.from_bytes(a) ^ int.from_bytes(b)).to_bytes(len(a))


class Host:
    def __init__(self, tools, sources, order, lanes=32, plain=()):
        """`plain` holds more arguments for the link, such as unmasked sources."""
        self.order, self.lanes = order, lanes
        flags = ["-fPIC", *Config(order, rng="call", lanes=lanes).flags()]
        inputs = [*(mask(tools, s, flags).path for s in sources), RANDOM, *plain]

        def link(folder):
            output = folder / "cipher.so"
            run([tools.clang, INCLUDE, *flags, "-shared", *inputs, "-o", output])

        self.library = ctypes.CDLL(tools.cached(inputs, link) / "cipher.so")
        self.random = random.Random(1)

    def place(self, buffer):
        """Fresh shares of its first contents, with filler in every gap."""
        value = buffer.initial or bytes([FILLER]) * buffer.size
        shares = [self.random.randbytes(buffer.size) for _ in range(self.order)]
        if not buffer.secret:
            shares = []
        for share in shares:
            value = xor(value, share)
        data = b"".join(
            s.ljust(buffer.stride, bytes([FILLER])) for s in [value, *shares]
        )
        return (ctypes.c_uint64 * (len(data) // 8)).from_buffer_copy(data)

    @staticmethod
    def recombine(buffer, memory):
        data, value = bytes(memory), bytes(buffer.size)
        for at in range(0, len(data), buffer.stride):
            value = xor(value, data[at : at + buffer.size])
            assert set(data[at + buffer.size : at + buffer.stride]) <= {FILLER}
        return value

    def entry(self, name):
        suffix = f"_x{self.lanes}" if "slice" in name else ""
        return getattr(self.library, f"{name}{suffix}_masked_d{self.order}")

    def shares_of(self, buffer, memory):
        return [memory, ctypes.c_size_t(buffer.stride)]

    def call(self, call, memory):
        """`memory` has the place of each buffer."""
        arguments = []
        for argument in call.arguments:
            if not isinstance(argument, Buffer):
                arguments.append(ctypes.c_size_t(argument))
            elif argument.secret:
                arguments += self.shares_of(argument, memory[argument])
            else:
                arguments.append(memory[argument])
        return self.entry(call.entry)(*arguments)

    def run(self, workload):
        """The timed calls' result, or the first that is unexpected, and what each
        buffer holds in the end."""
        memory = {buffer: self.place(buffer) for buffer in workload.buffers}
        results = [self.call(call, memory) for call in workload.calls]
        timed = results[len(workload.before) :][: 1 + len(workload.also_timed)]
        status = next((s for s in timed if s != workload.status), timed[0])
        return status, {b.name: self.recombine(b, memory[b]) for b in memory}

    def check(self, workload, origin=""):
        status, contents = self.run(workload)
        assert workload.status in (None, status), origin
        for buffer in workload.buffers:
            # What is not an output must be left as it was.
            expected = buffer.initial if buffer.expected is None else buffer.expected
            assert expected in (None, contents[buffer.name]), (origin, buffer.name)


class PlainHost(Host):
    """The same sources under MASK_DISABLE, from gcc."""

    def __init__(self, tools, sources, flags=()):
        flags = [INCLUDE, "-DMASK_DISABLE", "-O1", "-shared", "-fPIC", *flags]

        def link(folder):
            run(["gcc", *flags, *sources, "-o", folder / "plain.so"])

        key = [*flags, *(path for source in sources for path in source_key(source))]
        self.library = ctypes.CDLL(tools.cached(key, link) / "plain.so")
        self.order, self.random = 0, random.Random(1)

    def entry(self, name):
        return getattr(self.library, name)

    def shares_of(self, buffer, memory):
        return [memory]

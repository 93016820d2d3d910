"""A cocotb bench: the V100's recorded results on tc_dot or tc_core. Reading an X is an error."""

from collections import defaultdict
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge

VECTORS = Path(__file__).resolve().parents[1] / "vectors"


def recorded():
    """For each pair (C is FP32, D is FP32), its vectors: a, b, c and d."""
    kinds = defaultdict(list)
    for name in ("v100-probes.txt", "v100.txt"):
        for line in (VECTORS / name).read_text().splitlines():
            if words := line.partition("#")[0].split():
                *factors, c, d = (int(word, 16) for word in words)
                kind = len(words[-2]) == 8, len(words[-1]) == 8
                kinds[kind].append((factors[:4], factors[4:], c, d))
    return kinds


def pack(words, width):
    return sum(word << width * i for i, word in enumerate(words))


@cocotb.test()
async def every_vector(dut):
    side = 4 if len(dut.d_o) > 32 else 1  # a core takes four vectors, on a diagonal that moves
    Clock(dut.clk_i, 10, "ns").start(start_high=False)
    dut.rst_ni.value = 0
    await FallingEdge(dut.clk_i)
    await FallingEdge(dut.clk_i)
    dut.rst_ni.value = 1

    wanted, passed = [], 0

    async def cycle():
        nonlocal passed
        await FallingEdge(dut.clk_i)
        if int(dut.valid_o.value):
            d = dut.d_o.value.to_unsigned()
            for lane, bits in wanted.pop(0):
                assert d >> 32 * lane & 0xFFFFFFFF == bits
                passed += 1

    for (c_fp32, d_fp32), vectors in recorded().items():
        for first in range(0, len(vectors), side):
            group = vectors[first : first + side]
            places = [(row, (row + first // side) % side) for row in range(len(group))]
            pairs = list(zip(places, group, strict=True))
            dut.a_i.value = sum(pack(a, 16) << 64 * row for (row, _), (a, *_) in pairs)
            dut.b_i.value = sum(pack(b, 16) << 64 * column for (_, column), (_, b, *_) in pairs)
            dut.c_i.value = sum(c << 32 * (side * i + j) for (i, j), (*_, c, _) in pairs)
            dut.c_fp32_i.value, dut.d_fp32_i.value, dut.valid_i.value = c_fp32, d_fp32, 1
            wanted.append([(side * i + j, d) for (i, j), (*_, d) in pairs])
            await cycle()
    dut.valid_i.value = 0
    for _ in range(12):
        await cycle()
    assert passed == 3482

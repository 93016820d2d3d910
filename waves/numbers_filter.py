#!/usr/bin/env python3
"""A GTKWave translate filter: reads a signal's value in binary on each line, and writes it as the
kind of number that the argument names."""

import math
import struct
import sys
from collections.abc import Callable

PRODUCT_BIAS = 31
FP32_BIAS = 127
SUM_FRACTION_BITS = {29: 23, 31: 24, 33: 25}  # by the sum's width: Volta, Ampere, Hopper


def floating(bits: str, code: str) -> str:
    """The low bits as a float of that `struct` code, in the fewest digits that identify it."""
    size = struct.calcsize(code)
    packed = int(bits[-8 * size :], 2).to_bytes(size, "big")
    (value,) = struct.unpack(f">{code}", packed)
    if not math.isfinite(value):
        return str(value)
    if abs(value) < 1e7 and value.is_integer():
        return f"{value:.0f}"
    for digits in range(1, 9):
        text = f"{value:.{digits}g}"
        if abs(float(text)) < 3.4e38 and struct.pack(f">{code}", float(text)) == packed:
            return text
    return f"{value:.9g}"


def exponent(bits: str) -> str:
    """A product's has 6 bits and the others 8, or 10 with a sign. Zero has none."""
    field = int(bits, 2) - (1024 if len(bits) == 10 and bits[0] == "1" else 0)
    return f"2^{field - (PRODUCT_BIAS if len(bits) == 6 else FP32_BIAS)}" if field else "-"


def with_point(bits: str, whole: int) -> str:
    return f"{bits[:whole]}.{bits[whole:]}"


FORMATS: dict[str, Callable[[str], str]] = {
    "fp16": lambda bits: floating(bits, "e"),
    "fp32": lambda bits: floating(bits, "f"),
    "exponent": exponent,
    "term": lambda bits: with_point(bits, 2),
    "lost": lambda bits: f"?dark red?{with_point(bits, 2)}" if "1" in bits else "-",
    "sum": lambda bits: with_point(bits, len(bits) - SUM_FRACTION_BITS[len(bits)]),
    "normal": lambda bits: with_point(bits, 1),
}


def main() -> None:
    translate = FORMATS[sys.argv[1]]
    for line in sys.stdin:
        bits = line.strip()
        print(translate(bits) if bits and set(bits) <= {"0", "1"} else bits, flush=True)


if __name__ == "__main__":
    main()

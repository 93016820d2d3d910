"""Checks the arguments of the public functions, and converts them for the extension."""

import operator
import os
import sys
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tessera import _native

Array: TypeAlias = NDArray[Any]
Accumulate: TypeAlias = Literal["fp32", "fp16"]
Arch: TypeAlias = Literal["volta", "ampere", "hopper"]
Backend: TypeAlias = Literal["model", "rtl", "rtl-sm", "board"]

_LARGEST = 2**31 - 1


def _is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")  # nobody has a tensor before importing PyTorch
    return torch is not None and isinstance(value, torch.Tensor)


def to_array(name: str, value: Any, dtype: str) -> Array:
    """`value` rounded to nearest `dtype`. An array that has that type already is not copied."""
    if _is_tensor(value):
        torch = sys.modules["torch"]
        if value.device.type != "cpu":
            raise ValueError(f"{name} is on the device '{value.device}': move it to the CPU")
        value = value.detach()
        # From float64, PyTorch would round twice; NumPy does not.
        if value.is_floating_point() and value.dtype != torch.float64:
            value = value.to(getattr(torch, dtype))
        value = value.numpy(force=True)
    array = np.asarray(value)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return np.require(array, dtype, ["ALIGNED"])


def like(result: Array, *operands: object) -> Any:
    """`result` as a tensor if any of the operands is one."""
    return sys.modules["torch"].from_numpy(result) if any(map(_is_tensor, operands)) else result


def accumulator_type(accumulate: str) -> str:
    if accumulate not in ("fp32", "fp16"):
        raise ValueError(f"unknown accumulate {accumulate!r}: use one of fp16, fp32")
    return "float32" if accumulate == "fp32" else "float16"


def integer(name: str, value: Any, lowest: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not lowest <= number <= _LARGEST:
        raise ValueError(f"{name} must be from {lowest} to {_LARGEST}, not {number}")
    return number


def pair(name: str, value: int | Sequence[int], lowest: int) -> list[int]:
    values = value if isinstance(value, Sequence) else (value, value)
    if len(values) != 2:
        raise ValueError(f"{name} must be an integer or a (height, width) pair, not {value!r}")
    return [integer(name, item, lowest) for item in values]


def options(arch: str, backend: str, threads: int | None) -> _native.Options:
    for name, value in (("arch", arch), ("backend", backend)):
        if not isinstance(value, str):
            raise TypeError(f"{name} must be a string, not {value!r}")
    port = os.environ.get("TESSERA_PORT", "")
    if backend == "board" and not port:
        raise ValueError("the board backend needs its serial device in the variable TESSERA_PORT")
    count = 0 if threads is None else integer("threads", threads, 1)
    return _native.Options(arch, backend, count, port)

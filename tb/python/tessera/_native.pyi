from collections.abc import Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]

VERSION: str
HAS_RTL: bool

class Options:
    def __init__(self, arch: str, backend: str, threads: int, port: str, /) -> None: ...

class ConvShape:
    def __init__(
        self,
        input: _Array,
        weight: _Array,
        stride: Sequence[int],
        padding: Sequence[int],
        dilation: Sequence[int],
        groups: int,
        /,
    ) -> None: ...
    def output(self) -> list[int]: ...

def matmul(options: Options, a: _Array, b: _Array, c: _Array | None, d: _Array, /) -> None: ...
def conv2d(
    options: Options,
    shape: ConvShape,
    input: _Array,
    weight: _Array,
    bias: _Array,
    output: _Array,
    /,
) -> None: ...

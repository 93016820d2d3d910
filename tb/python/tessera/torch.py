"""Runs an unchanged PyTorch model's products and convolutions through Tessera.

It listens at PyTorch's dispatcher, where linear layers, einsum, attention and recurrent layers have
all been broken down into a few operators.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

try:
    import torch
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("tessera.torch needs PyTorch: pip install torch") from error
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import pad
from torch.utils._python_dispatch import TorchDispatchMode

from tessera._arguments import Accumulate, Arch, Backend
from tessera._ops import conv2d, matmul

__all__ = ["emulate"]


def _widen(result: Tensor, operand: Tensor) -> Tensor:
    """Scaling and bias are applied in FP32 at least, as cuBLAS and cuDNN do."""
    return result.to(torch.promote_types(operand.dtype, torch.float32))


def _product(options: dict[str, Any], a: Tensor, b: Tensor) -> Tensor:
    return _widen(matmul(a, b, **options), a)


def _add_product(
    options: dict[str, Any], c: Tensor, a: Tensor, b: Tensor, beta: float = 1, alpha: float = 1
) -> Tensor:
    scaled = _product(options, a, b) * alpha
    return scaled if beta == 0 else scaled.add_(_widen(c, c) * beta)


def _add_batches(
    options: dict[str, Any], c: Tensor, a: Tensor, b: Tensor, **scales: float
) -> Tensor:
    return _add_product(options, c, a.transpose(0, 1).flatten(1), b.flatten(0, 1), **scales)


def _convolve(
    options: dict[str, Any], x: Tensor, weight: Tensor, steps: list[Sequence[int]], groups: int
) -> Tensor:
    """`steps` is the stride, the padding and the dilation, in one, two or three dimensions."""
    if x.dim() == 3:
        steps = [[first, *step] for first, step in zip((1, 0, 1), steps, strict=True)]
        return _convolve(options, x.unsqueeze(2), weight.unsqueeze(2), steps, groups).squeeze(2)
    if x.dim() == 5:  # the kernel's depth becomes more channels, and the output's more images
        stride, padding, dilation = (step[0] for step in steps)
        reach = (weight.shape[2] - 1) * dilation + 1
        slabs = pad(x, (0, 0, 0, 0, padding, padding)).unfold(2, reach, stride)[..., ::dilation]
        images = slabs.permute(0, 2, 1, 5, 3, 4).flatten(2, 3).flatten(0, 1)
        flat = _convolve(options, images, weight.flatten(1, 2), [s[1:] for s in steps], groups)
        return flat.unflatten(0, (len(x), slabs.shape[2])).transpose(1, 2).contiguous()
    return _widen(conv2d(x, weight, None, steps[0], steps[1], steps[2], groups, **options), x)


def _convolution(
    options: dict[str, Any],
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    output_padding: Sequence[int],
    groups: int,
    *_hints: bool,
) -> Tensor:
    axes = x.dim() - 2
    stride, padding, dilation, output_padding = (
        list(step) * (axes // len(step)) for step in (stride, padding, dilation, output_padding)
    )
    if transposed:  # an ordinary convolution of the input, spread out, with the kernel reversed
        sizes = [(size - 1) * step + 1 for size, step in zip(x.shape[2:], stride, strict=True)]
        spread = x.new_zeros(*x.shape[:2], *sizes)
        spread[(..., *(slice(None, None, step) for step in stride))] = x
        borders = []
        for axis in reversed(range(axes)):
            border = (weight.shape[2 + axis] - 1) * dilation[axis] - padding[axis]
            borders += [border, border + output_padding[axis]]
        x, stride, padding = pad(spread, borders), [1] * axes, [0] * axes
        weight = weight.unflatten(0, (groups, -1)).transpose(1, 2).flatten(0, 1)
        weight = weight.flip(list(range(2, 2 + axes)))
    result = _convolve(options, x, weight, [stride, padding, dilation], groups)
    return result if bias is None else result.add_(bias.reshape(-1, *[1] * axes))


_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "mm": _product,
    "bmm": _product,
    "mv": _product,
    "dot": _product,
    "vdot": _product,
    "addmm": _add_product,
    "baddbmm": _add_product,
    "addmv": _add_product,
    "addbmm": _add_batches,
    "convolution": _convolution,
    "_convolution": _convolution,
}


def _is_plain(x: Tensor) -> bool:
    return bool(x.is_floating_point() and x.layout == torch.strided and not x.is_nested)


class _Mode(TorchDispatchMode):
    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__()
        self.options = options

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = dict(kwargs or {})
        if func.namespace != "aten":
            return func(*args, **kwargs)
        name = func.overloadpacket.__name__
        emulated = _OPERATORS.get(name.removesuffix("_"))
        if emulated is None or not all(_is_plain(x) for x in args if isinstance(x, Tensor)):
            with self:  # in inference mode, operators such as linear arrive whole
                result = func.decompose(*args, **kwargs)
            return func(*args, **kwargs) if result is NotImplemented else result
        out = args[0] if name.endswith("_") else kwargs.pop("out", None)
        result = emulated(self.options, *args, **kwargs).to(args[0].dtype)
        return result if out is None else out.resize_(result.shape).copy_(result)


@contextmanager
def emulate(
    arch: Arch = "volta",
    *,
    accumulate: Accumulate = "fp32",
    backend: Backend = "model",
    threads: int | None = None,
) -> Iterator[None]:
    """Within this block, this thread's floating-point products and convolutions run on Tessera.

    Their operands are rounded to FP16, and their results keep the type that PyTorch would give. A
    bias is added afterwards. Gradients are off.
    """
    options: dict[str, Any] = {
        "arch": arch,
        "accumulate": accumulate,
        "backend": backend,
        "threads": threads,
    }
    matmul([], [], **options)  # reports a bad option here, not from inside some layer
    backends: Any = torch.backends
    with ExitStack() as stack:
        # Fused attention and LSTM kernels would keep their products to themselves.
        stack.enter_context(sdpa_kernel(SDPBackend.MATH))
        stack.callback(backends.mha.set_fastpath_enabled, backends.mha.get_fastpath_enabled())
        backends.mha.set_fastpath_enabled(False)
        stack.callback(setattr, backends.mkldnn, "enabled", backends.mkldnn.enabled)
        backends.mkldnn.enabled = False
        stack.enter_context(torch.no_grad())
        stack.enter_context(_Mode(options))
        yield

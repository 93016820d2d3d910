"""The PyTorch operators that Tessera computes, each kind with one form and named arguments."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import pad


@dataclass(frozen=True)
class Product:
    """`alpha * a @ b + beta * c`, with the type `out_dtype` or else `a`'s."""

    name: str
    a: Tensor
    b: Tensor
    c: Tensor | None = None
    alpha: float = 1
    beta: float = 1
    out_dtype: torch.dtype | None = None

    def factors(self) -> tuple[Tensor, Tensor]:
        """addbmm sums over its batch, which so becomes more of k."""
        if self.name == "addbmm":
            return self.a.transpose(0, 1).flatten(1), self.b.flatten(0, 1)
        return self.a, self.b


@dataclass(frozen=True)
class ScaledProduct:
    """`torch._scaled_mm`."""

    name: str
    a: Tensor
    b: Tensor
    scale_a: Tensor
    scale_b: Tensor
    bias: Tensor | None = None
    scale_result: Tensor | None = None
    out_dtype: torch.dtype | None = None
    use_fast_accum: bool = False


@dataclass(frozen=True)
class Convolution:
    """Of the input `a` with the weights `b`, in one, two or three dimensions."""

    name: str
    a: Tensor
    b: Tensor
    bias: Tensor | None
    stride: Sequence[int]
    padding: Sequence[int]
    dilation: Sequence[int]
    transposed: bool = False
    output_padding: Sequence[int] = ()
    groups: int = 1


@dataclass(frozen=True)
class Attention:
    """`scaled_dot_product_attention` of the queries `a` and the keys `b`."""

    name: str
    a: Tensor
    b: Tensor
    value: Tensor
    attn_mask: Tensor | None = None
    dropout_p: float = 0
    is_causal: bool = False
    scale: float | None = None
    enable_gqa: bool = False


Call: TypeAlias = Product | ScaledProduct | Convolution | Attention


def _product(name: str, a: Tensor, b: Tensor, out_dtype: torch.dtype | None = None) -> Product:
    return Product(name, a, b, out_dtype=out_dtype)


def _add_product(
    name: str, c: Tensor, a: Tensor, b: Tensor, out_dtype: torch.dtype | None = None, **scales: Any
) -> Product:
    return Product(name, a, b, c, out_dtype=out_dtype, **scales)


def _convolution(name: str, x: Tensor, weight: Tensor, bias: Tensor | None, *rest: Any) -> Call:
    stride, padding, dilation, transposed, extra, groups = rest[:6]  # hints may follow
    stride, padding, dilation, extra = (
        list(step) * ((x.dim() - 2) // len(step)) for step in (stride, padding, dilation, extra)
    )
    extra = extra if transposed else ()
    return Convolution(
        "conv", x, weight, bias, stride, padding, dilation, transposed, extra, groups
    )


FORMS: dict[str, Callable[..., Call]] = {
    **dict.fromkeys(["mm", "bmm", "mv", "dot", "vdot"], _product),
    **dict.fromkeys(["addmm", "baddbmm", "addmv", "addbmm"], _add_product),
    **dict.fromkeys(["convolution", "_convolution"], _convolution),
    "_scaled_mm": ScaledProduct,
    "scaled_dot_product_attention": lambda _, *args, **kw: Attention("attention", *args, **kw),
}
"""For each ATen operator, what makes its call from its name and its arguments."""


def with_tensors(call: Call, change: Callable[[Tensor], Tensor]) -> Call:
    changed: dict[str, Any] = {k: change(v) for k, v in vars(call).items() if isinstance(v, Tensor)}
    return dataclasses.replace(call, **changed)


def as_conv2d(call: Convolution, conv2d: Callable[..., Tensor]) -> Tensor:
    """Any convolution, by `conv2d(x, weight, stride, padding, dilation, groups)`. No bias."""
    x, weight, axes = call.a, call.b, call.a.dim() - 2
    steps = [call.stride, call.padding, call.dilation]
    if (
        call.transposed
    ):  # an ordinary convolution of the input, spread out, with the kernel reversed
        sizes = [(size - 1) * step + 1 for size, step in zip(x.shape[2:], call.stride, strict=True)]
        spread = x.new_zeros(*x.shape[:2], *sizes)
        spread[(..., *(slice(None, None, step) for step in call.stride))] = x
        borders = []
        for axis in reversed(range(axes)):
            border = (weight.shape[2 + axis] - 1) * call.dilation[axis] - call.padding[axis]
            borders += [border, border + call.output_padding[axis]]
        x, steps = pad(spread, borders), [[1] * axes, [0] * axes, call.dilation]
        weight = weight.unflatten(0, (call.groups, -1)).transpose(1, 2).flatten(0, 1)
        weight = weight.flip(list(range(2, 2 + axes)))
    if axes == 1:
        steps = [[first, *step] for first, step in zip((1, 0, 1), steps, strict=True)]
        return conv2d(x.unsqueeze(2), weight.unsqueeze(2), *steps, call.groups).squeeze(2)
    if axes == 3:  # the kernel's depth becomes more channels, and the output's more images
        stride, padding, dilation = (step[0] for step in steps)
        reach = (weight.shape[2] - 1) * dilation + 1
        slabs = pad(x, (0, 0, 0, 0, padding, padding)).unfold(2, reach, stride)[..., ::dilation]
        images = slabs.permute(0, 2, 1, 5, 3, 4).flatten(2, 3).flatten(0, 1)
        flat = conv2d(images, weight.flatten(1, 2), *(step[1:] for step in steps), call.groups)
        return flat.unflatten(0, (len(x), slabs.shape[2])).transpose(1, 2).contiguous()
    return conv2d(x, weight, *steps, call.groups)

"""CUDA's autocast, for CPU tensors.

PyTorch turns `autocast("cuda")` off where there is no GPU, and casts only CUDA tensors under it.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map_only

# By the policies of ATen/autocast_mode.h, with the Python functions that only wrap such operators.
_NARROW = """addbmm addmm addmv addr baddbmm bmm chain_matmul conv1d conv2d conv3d conv_tbc
conv_transpose1d conv_transpose2d conv_transpose3d convolution einsum gru gru_cell linalg_matmul
linalg_multi_dot linalg_vecdot linear lstm lstm_cell matmul mm multi_head_attention_forward mv prelu
rmatmul rnn_relu rnn_relu_cell rnn_tanh rnn_tanh_cell scaled_dot_product_attention"""
_WIDE = """acos asin binary_cross_entropy_with_logits cdist cosh cosine_embedding_loss
cosine_similarity cross_entropy cumprod cumsum dist erfinv exp expm1 group_norm hinge_embedding_loss
huber_loss interpolate kl_div l1_loss layer_norm linalg_matrix_norm linalg_vector_norm log log10
log1p log2 log_softmax logsumexp margin_ranking_loss mse_loss multi_margin_loss
multilabel_margin_loss nll_loss norm normalize pdist poisson_nll_loss pow prod rdiv reciprocal
renorm rpow rsqrt sinh smooth_l1_loss soft_margin_loss softmax softmin softplus sum tan
triplet_margin_loss"""
_WIDEST = "addcdiv addcmul atan2 bilinear cross dot grid_sample scatter_add tensordot vdot"
_POLICIES = {name: names for names in (_NARROW, _WIDE, _WIDEST) for name in names.split()}

_lock = threading.Lock()
_threads: list[int] = []  # one entry for each open block
_pytorch_init = torch.autocast.__init__


def _init(
    self: Any,
    device_type: str,
    dtype: torch.dtype | None = None,
    enabled: bool = True,
    cache_enabled: bool | None = None,
) -> None:
    """Within a block the CPU stands for the GPU, so `autocast(x.device.type)` means it too."""
    if threading.get_ident() in _threads and device_type in ("cuda", "cpu"):
        _pytorch_init(self, "cuda", dtype, False, cache_enabled)
        self._enabled = enabled
    else:
        _pytorch_init(self, device_type, dtype, enabled, cache_enabled)


def _is_cast(x: object) -> bool:
    return isinstance(x, Tensor) and x.dtype in (torch.float16, torch.bfloat16, torch.float32)


class _Casts(TorchFunctionMode):
    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        name = getattr(func, "__name__", "")
        policy = _POLICIES.get(name.removeprefix("__").removesuffix("__"))
        if policy and torch.is_autocast_enabled("cuda") and kwargs.get("out") is None:
            dtype = torch.get_autocast_dtype("cuda")
            if policy is _WIDE or (policy is _WIDEST and any(map(_is_fp32, args))):
                dtype = torch.float32
            args, kwargs = tree_map_only(
                Tensor, lambda x: x.to(dtype) if _is_cast(x) else x, (args, kwargs)
            )
        return func(*args, **kwargs)


def _is_fp32(x: object) -> bool:
    return isinstance(x, Tensor) and x.dtype == torch.float32


@contextmanager
def follow_cuda_autocast() -> Iterator[None]:
    with _lock:
        _threads.append(threading.get_ident())
        setattr(torch.autocast, "__init__", _init)  # noqa: B010
    try:
        with _Casts():
            yield
    finally:
        with _lock:
            _threads.remove(threading.get_ident())
            if not _threads:
                setattr(torch.autocast, "__init__", _pytorch_init)  # noqa: B010

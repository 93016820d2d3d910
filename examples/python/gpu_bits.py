"""Measures how many of a pretrained network's calls `emulate` repeats with a GPU's exact bits.

It records a profile on one input. Then it runs another input on the GPU, with Tessera out of the
way, and repeats each call on the CPU from the GPU's operands. It needs a CUDA GPU and transformers.
"""

import argparse
import inspect
import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map_only

from tessera.torch import EmulationWarning, emulate, record

DEVICE = "cuda"
KINDS = {
    "linear": "linear",
    "addmm": "linear",
    "conv2d": "convolution",
    "matmul": "other products",
    "scaled_dot_product_attention": "attention",
}
TYPES = {"fp16": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32}


def on_cpu(x: Tensor) -> Tensor:
    """A copy with the same strides, since a profile tells layouts apart."""
    memory = x.new_empty(0).set_(x.untyped_storage()).to("cpu", copy=True)
    return memory.as_strided(x.shape, x.stride(), x.storage_offset())


class Capture(TorchFunctionMode):
    """Keeps the operands and the result of each call that holds a product."""

    def __init__(self) -> None:
        self.calls: list[Any] = []

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if func.__name__ in KINDS:
            self.calls.append(tree_map_only(Tensor, on_cpu, (func, args, kwargs or {}, result)))
        return result


def same_bits(a: Tensor, b: Tensor) -> Tensor:
    word = torch.int16 if a.element_size() == 2 else torch.int32
    return a.view(word) == b.view(word)


def measure(model: Any, first: Tensor, second: Tensor, profile: str) -> None:
    model.to(DEVICE)
    with record(profile):
        model(first.to(DEVICE))
    with Capture() as capture:
        logits = model(second.to(DEVICE)).logits.cpu()

    compared = defaultdict(list)
    for func, args, kwargs, expected in capture.calls:
        with emulate(profile=profile):
            same = same_bits(func(*args, **kwargs), expected)
        compared[KINDS[func.__name__]].append(same.flatten())
    for kind, calls in compared.items():
        exact, share = sum(bool(same.all()) for same in calls), torch.cat(calls).double().mean()
        print(f"{kind:15}{exact:4} of {len(calls):3} calls exact, {share:9.4%} of elements")

    with emulate(profile=profile) as report:
        ours = model.cpu()(second).logits
    share, gap = same_bits(ours, logits).double().mean(), (ours - logits).abs().max()
    print(f"The whole network on the CPU: {share:.2%} of logits exact, none off by over {gap:.3g}")
    print(report)


def load(name: str, dtype: torch.dtype, batch: int, tokens: int) -> tuple[Any, Tensor]:
    """The network, and two inputs of one shape."""
    if "resnet" in transformers.AutoConfig.from_pretrained(name).model_type:
        model = transformers.AutoModelForImageClassification.from_pretrained(name)
        return model.to(dtype), torch.randn(2, batch, 3, 224, 224).to(dtype)
    text = inspect.getdoc(torch.nn.Transformer) or ""  # any English will do
    words = torch.tensor(transformers.AutoTokenizer.from_pretrained(name)(text).input_ids)
    inputs = words[torch.arange(2 * batch * tokens) % len(words)].reshape(2, batch, tokens)
    return transformers.AutoModelForCausalLM.from_pretrained(name).to(dtype), inputs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="the name or folder of a language model or a ResNet")
    parser.add_argument("--type", choices=TYPES, default="fp16")
    parser.add_argument("--batch", type=int, default=1)
    parser.add_argument("--tokens", type=int, default=64)
    parser.add_argument("--profile", default="profile.json", help="the file to write")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", EmulationWarning)  # the report says the same
    torch.manual_seed(0)
    model, inputs = load(arguments.model, TYPES[arguments.type], arguments.batch, arguments.tokens)
    with torch.no_grad():
        measure(model.eval(), inputs[0], inputs[1], arguments.profile)


if __name__ == "__main__":
    main()

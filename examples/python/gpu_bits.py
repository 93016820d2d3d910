"""Measures how many of a pretrained network's calls `emulate` repeats with a GPU's exact bits.

It records a profile on one input. Then it runs another input on the GPU, with Tessera out of the
way, and repeats each call on the CPU from the GPU's operands. It needs a CUDA GPU and transformers.
"""

import argparse
import inspect
import json
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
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

    arch = json.loads(Path(profile).read_text())["arch"]
    compared, guessed = defaultdict(list), Counter[str]()
    for func, args, kwargs, expected in capture.calls:
        kind = KINDS[func.__name__]
        with emulate(profile=profile):
            compared[kind].append(same_bits(func(*args, **kwargs), expected).flatten())
        with emulate(arch, mode="gpu"):
            guessed[kind] += bool(same_bits(func(*args, **kwargs), expected).all())
    for kind, calls in compared.items():
        exact, share = sum(bool(same.all()) for same in calls), torch.cat(calls).double().mean()
        print(f"{kind:15}{exact:4} of {len(calls):3} calls exact, {share:9.4%} of elements", end="")
        print(f"; {guessed[kind]} calls with no profile")

    with emulate(profile=profile) as report:
        ours = model.cpu()(second).logits
    share, gap = same_bits(ours, logits).double().mean(), (ours - logits).abs().max()
    print(f"The whole network on the CPU: {share:.2%} of logits exact, none off by over {gap:.3g}")
    print(report)


def load(arguments: argparse.Namespace, dtype: torch.dtype) -> tuple[Any, Tensor]:
    """The network, and two inputs of one shape."""
    name, batch, tokens = arguments.model, arguments.batch, arguments.tokens
    config = transformers.AutoConfig.from_pretrained(name)
    kind: Any = transformers.AutoModelForCausalLM
    if "resnet" in config.model_type:
        kind = transformers.AutoModelForImageClassification
        inputs = torch.randn(2, batch, 3, 224, 224).to(dtype)
    else:
        text = inspect.getdoc(torch.nn.Transformer) or ""  # any English will do
        words = torch.tensor(transformers.AutoTokenizer.from_pretrained(name)(text).input_ids)
        inputs = words[torch.arange(2 * batch * tokens) % len(words)].reshape(2, batch, tokens)
    model = kind.from_config(config) if arguments.random_weights else kind.from_pretrained(name)
    return model.to(dtype).eval(), inputs


def network_options(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("model", help="the name or folder of a language model or a ResNet")
    parser.add_argument("--random-weights", action="store_true", help="fetch only its shape")
    parser.add_argument("--batch", type=int, default=1)
    parser.add_argument("--tokens", type=int, default=64)
    return parser


def main() -> None:
    parser = network_options(__doc__)
    parser.add_argument("--type", choices=TYPES, default="fp16")
    parser.add_argument("--profile", default="profile.json", help="the file to write")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("this needs a CUDA GPU, and PyTorch finds none")
    warnings.simplefilter("ignore", EmulationWarning)  # the report says the same
    torch.manual_seed(0)
    model, inputs = load(arguments, TYPES[arguments.type])
    with torch.no_grad():
        measure(model, inputs[0], inputs[1], arguments.profile)


if __name__ == "__main__":
    main()

"""Times a pretrained network on one processor core: in plain PyTorch, and under `emulate`.

It needs transformers. Each figure is the least processor time of three runs.
"""

import time
import warnings
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from gpu_bits import TYPES, load, network_options

from tessera.torch import EmulationWarning, emulate

AS_ON_GPU = partial(emulate, "hopper", mode="gpu", threads=1)
SETTINGS: list[tuple[str, str, Any]] = [
    ("PyTorch", "fp32", nullcontext),
    ("emulate()", "fp32", partial(emulate, threads=1)),
    ("PyTorch", "fp16", nullcontext),
    ("mode='gpu'", "fp16", AS_ON_GPU),
    ("PyTorch", "bf16", nullcontext),
    ("mode='gpu'", "bf16", AS_ON_GPU),
]


def seconds(model: Any, x: torch.Tensor) -> float:
    start = time.process_time()
    model(x)
    return time.process_time() - start


def main() -> None:
    arguments = network_options(__doc__).parse_args()
    warnings.simplefilter("ignore", EmulationWarning)
    torch.set_num_threads(1)
    for label, name, context in SETTINGS:
        model, inputs = load(arguments, TYPES[name])
        with torch.no_grad(), context():
            least = min(seconds(model, inputs[0]) for _ in range(3))
        print(f"{name}  {label:12}{least:7.3f} s")


if __name__ == "__main__":
    main()

"""Shows how a pretrained language model's outputs move with the Tensor Core's arithmetic.

It needs `pip install torch transformers`, and downloads distilgpt2 (350 MB) on the first run.
"""

import argparse
import sys
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import tessera
from tessera.torch import emulate

PROMPT = "A computer adds numbers in a fixed order, and the last digit of the sum depends on the"
SETTINGS: dict[str, dict[str, Any]] = {
    "V100, FP32 accumulate": {"arch": "volta"},
    "V100, FP16 accumulate": {"arch": "volta", "accumulate": "fp16"},
    "Hopper, FP32 accumulate": {"arch": "hopper"},
}


def compare_settings(model: Any, tokenizer: Any, tokens: torch.Tensor) -> None:
    logits = {"FP32 on the CPU": model(tokens).logits[0]}
    for label, options in SETTINGS.items():
        with emulate(**options):
            logits[label] = model(tokens).logits[0]

    exact, volta = logits["FP32 on the CPU"], logits["V100, FP32 accumulate"]
    print(f"{'':25}{'largest logit change':>22}{'same top':>10}")
    print(f"{'':25}{'from FP32':>11}{'from V100':>11}{'token':>10}  next token")
    for label, values in logits.items():
        same = f"{(values.argmax(-1) == exact.argmax(-1)).sum()}/{len(values)}"
        chance, token = values[-1].softmax(-1).max(-1)
        print(
            f"{label:25}{(values - exact).abs().max():11.4f}{(values - volta).abs().max():11.4f}"
            f"{same:>10}  {tokenizer.decode(token)!r} {chance:.3%}"
        )


def repeat_layer_on_rtl(model: Any, tokens: torch.Tensor) -> bool:
    layer = model.transformer.h[0].attn.c_proj
    seen = []
    hook = layer.register_forward_hook(lambda _, inputs, output: seen.append((inputs[0], output)))
    with emulate("volta"):
        model.transformer(tokens)
    hook.remove()
    x, from_model = seen[0]
    with emulate("volta", backend="rtl"):
        from_rtl = layer(x)
    same = int((from_rtl.view(torch.int32) == from_model.view(torch.int32)).sum())
    print(f"\nThe first attention projection on the RTL: {same} of {from_rtl.numel()} results have")
    print("the model's bits.")
    return same == int(from_rtl.numel())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a GPT-2's name or folder")
    parser.add_argument("--prompt", default=PROMPT)
    arguments = parser.parse_args()
    if not arguments.prompt:
        parser.error("the prompt is empty")

    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    model = AutoModelForCausalLM.from_pretrained(arguments.model).float().eval()
    tokens = tokenizer(arguments.prompt, return_tensors="pt", truncation=True).input_ids
    with torch.no_grad():
        compare_settings(model, tokenizer, tokens)
    if not tessera.HAS_RTL:
        print("\nThis package was built without Verilator, so no layer is repeated on the RTL.")
        return 0
    return 0 if repeat_layer_on_rtl(model, tokens) else 1


if __name__ == "__main__":
    sys.exit(main())

"""tessera gemm with a plan, against plain products that NumPy rearranges and adds."""

import json

import ml_dtypes
import numpy as np
import pytest

HOPPER = ("--backend", "model", "--arch", "hopper")
BACKENDS = [("--backend", name) for name in ("rtl", "rtl-sm", "rtl-axi")] + [HOPPER]
RNG = np.random.default_rng(1)
A = RNG.standard_normal((9, 102)).astype(np.float16)
B = RNG.standard_normal((102, 17)).astype(np.float16)
C = RNG.standard_normal((9, 17)).astype(np.float32)


@pytest.fixture
def gemm(tessera):
    def run(a, b, *options, c=None):
        np.save("a.npy", a)
        np.save("b.npy", b)
        if c is not None:
            np.save("c.npy", c)
            options += ("-c" if c.ndim == 2 else "--bias", "c.npy")
        tessera("gemm", "a.npy", "b.npy", "-o", "d.npy", *options)
        return np.load("d.npy")

    return run


def same_bits(got, want):
    return got.dtype == want.dtype and got.tobytes() == want.tobytes()


def half(values):
    return values.astype(np.float16).astype(np.float32)


def padded(gemm, runs, *options):
    """One chain over these runs of k, each filled up with zeros to 32 terms or a multiple."""
    k = np.concatenate([[*run, *[-1] * (-len(run) % 32)] for run in runs])
    return gemm(np.pad(A, [(0, 0), (0, 1)])[:, k], np.pad(B, [(0, 1), (0, 0)])[k], *options)


@pytest.mark.parametrize("backend", BACKENDS, ids=lambda options: options[-1])
def test_parts_start_from_zero_and_c_comes_last(gemm, backend):
    p, q, r = (gemm(A[:, k : k + 42], B[k : k + 42], *backend) for k in (0, 42, 84))
    assert same_bits(gemm(A, B, *backend, "--k-part", 42, c=C), p + q + r + C)
    assert not same_bits(gemm(A, B, *backend, c=C), p + q + r + C)


@pytest.mark.parametrize("backend", BACKENDS, ids=lambda options: options[-1])
def test_the_residue_comes_first(gemm, backend):
    want = padded(gemm, [range(38), range(38, 102)], *backend)
    assert same_bits(gemm(A, B, *backend, "--residue", 64), want)
    assert not same_bits(gemm(A, B, *backend), want)


def test_short_instructions_and_dealt_parts(gemm):
    steps = [range(6), *(range(k, k + 8) for k in range(6, 102, 8))]
    got = gemm(A, B, *HOPPER, "--k-step", 8, "--residue", 32)
    assert same_bits(got, padded(gemm, steps, *HOPPER))
    even = padded(gemm, [range(32), range(64, 96)], *HOPPER)
    odd = padded(gemm, [range(32, 64), range(96, 102)], *HOPPER)
    assert same_bits(gemm(A, B, *HOPPER, "--k-part", 32, "--deal", 2), even + odd)


def test_every_ending(gemm):
    p, q = gemm(A[:, :64], B[:64], *HOPPER), gemm(A[:, 64:], B[64:], *HOPPER)
    started = gemm(A[:, :64], B[:64], *HOPPER, c=C)
    split = (*HOPPER, "--k-part", 64)
    assert same_bits(gemm(A, B, *split, "--bias-at", "start", c=C), started + q)
    assert same_bits(gemm(A, B, *split, "--bias-at", "first-part", c=C), p + C + q)
    assert same_bits(gemm(A, B, *split, c=C[0]), p + q + C[0])
    for options, want in {
        "": p + q + C,
        "--bias-at after-rounding": half(p + q) + C,
        "--merge rounded": half(p) + half(q) + C,
        "--merge in-place --bias-at first-part": half(p + C) + q,
    }.items():
        got = gemm(A, B, *split, "--round-to", "fp16", *options.split(), c=C)
        assert same_bits(got, want.astype(np.float16)), options


def test_one_last_rounding(gemm):
    plain = gemm(A, B, *HOPPER, c=C)
    assert same_bits(gemm(A, B, *HOPPER, "--round-to", "fp16", c=C), plain.astype(np.float16))
    want = plain.astype(ml_dtypes.bfloat16).astype(np.float32)
    assert same_bits(gemm(A, B, *HOPPER, "--round-to", "bf16", c=C), want)


def test_parts_that_accumulate_in_fp16(gemm):
    fp16 = (*HOPPER, "--accumulate", "fp16")
    parts = [gemm(A[:, k : k + 42], B[k : k + 42], *fp16) for k in (0, 42, 84)]
    want = sum(part.astype(np.float32) for part in parts).astype(np.float16)
    assert same_bits(gemm(A, B, *fp16, "--k-part", 42), want)
    assert same_bits(gemm(A, B, *fp16, "--k-part", 42, "--round-to", "fp16"), want)


def test_the_fma_unit_is_an_ieee_loop(gemm):
    want = C.copy()
    for k in range(102):
        want += np.outer(A[:, k].astype(np.float32), B[k].astype(np.float32))
    assert same_bits(gemm(A, B, *HOPPER, "--unit", "fma", c=C), want)
    # (1 + 2^-23)^2 - (1 + 2^-22) is zero unless the operation is fused and takes all 24 bits.
    x, c = np.float32([[1 + 2**-23]]), np.float32([[-1 - 2**-22]])
    assert gemm(x, x, *HOPPER, "--unit", "fma", "--inputs", "tf32", c=c) == 2**-46


def test_the_hardware_runs_every_part(gemm, tessera):
    gemm(A, B, *HOPPER)
    whole, split = (
        json.loads(tessera("gemm", "a.npy", "b.npy", "--json", *plan).stdout)
        for plan in [(), ("--k-part", 16, "--round-to", "fp16")]
    )
    assert split["plan"] == {"k_part": 16, "round_to": "fp16"}
    assert (split["accumulate"], split["macs"]) == ("fp32", whole["macs"])
    assert split["busy_cycles"] == whole["busy_cycles"]
    assert split["cycles"] > whole["cycles"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--k-part -1", "--k-part -1: expected a whole number"),
        ("--round-to fp8", "--round-to fp8: expected fp16|bf16"),
        ("--round-to bf16 --accumulate fp16", "needs --accumulate fp32"),
        ("--deal 2", "needs a k_part"),
        ("--tf32 nearest-even", "these are fp16"),
        ("--unit fma", "use the model backend"),
        ("--unit fma --backend model --accumulate fp16", "only in FP32"),
        ("-c m.npy --bias row.npy", "excludes"),
        ("-c row.npy", "give it as --bias"),
        ("--bias m.npy", "the bias (m.npy) is 2x2, but a row of A*B is 1x2"),
    ],
)
def test_bad_plans(tessera, options, message):
    np.save("m.npy", np.eye(2))
    np.save("row.npy", np.ones(2))
    assert message in tessera("gemm", "m.npy", "m.npy", *options.split(), status=2).stderr

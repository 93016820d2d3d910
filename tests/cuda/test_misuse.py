"""What would hang a GPU or corrupt its results stops the program, and is named."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "programs/misuse.cu"
LOAD, STORE, MMA = "load_matrix_sync", "store_matrix_sync", "mma_sync"

MISTAKES = {
    "returned": (MMA, "lanes 0-2, 16-18 never arrived: lane 0 has returned"),
    "barrier": (MMA, "lane 9 never arrived: lane 9 waits at __syncthreads at .*misuse.cu"),
    "short": (MMA, "lanes 16-31 never arrived: lane 16 does not exist"),
    "two-calls": (LOAD, "lanes 16-31 never arrived: lane 16 waits at load_matrix_sync"),
    "two-types": (LOAD, "lanes 0 and 4 pass fragments of different types"),
    "shuffle": ("__shfl_xor_sync", "lanes 30-31 never arrived"),
    "pointers": (LOAD, "different arguments: the pointer is .* in lane 31"),
    "ldms": (LOAD, "different arguments: ldm is 16 in lane 0 and 8 in lane 5"),
    "layouts": (STORE, "row-major in lane 0 and column-major in lane 1"),
    "misaligned": (LOAD, "not 16-byte aligned: it is 8 bytes over"),
    "ldm-half": (LOAD, "ldm is 12, but must be a multiple of 8"),
    "ldm-float": (STORE, "ldm is 18, but must be a multiple of 4"),
    "ldm-overlap": (STORE, "ldm is 8, so columns of 16 elements would overwrite"),
    "ldm-negative": (LOAD, "ldm is -16"),
    "load-past": (LOAD, "past the end of a device allocation: it covers bytes 16 to 527 of 512"),
    "store-past": (STORE, "past the end of a device allocation"),
    "beyond": (LOAD, "past the end of a device allocation: it covers bytes 8192 to"),
    "before": (LOAD, "before the start of a device allocation"),
    "shared": (LOAD, "past the end of a __shared__ variable"),
    "dynamic": (LOAD, "past the end of the launch's dynamic shared memory: .* of 500"),
    "host": (LOAD, "outside every device allocation"),
    "freed": (LOAD, "outside every device allocation"),
}


@pytest.mark.parametrize("backend", ["rtl", "model"])
@pytest.mark.parametrize("case", MISTAKES)
def test_a_bad_call_is_named(run, case, backend):
    function, cause = MISTAKES[case]
    lines = SOURCE.read_text().splitlines()
    line = next(n for n, text in enumerate(lines, 1) if f'CASE("{case}")' in text)
    line += lines[line - 1].endswith("{")

    result = run("misuse", case, backend=backend)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"kernel faulty, block (2,0,0), warp 1, {function} at {SOURCE}:{line}: " in result.stderr
    assert re.search(cause, result.stderr)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("crash", "block (2,0,0), warp 1, thread (32,0,0): an illegal or misaligned address"),
        ("trap", "thread (32,0,0): __trap at"),
        ("nested", "launching a kernel from a kernel is not supported"),
        ("unlaunched", "kernel faulty was called without <<<"),
        ("on-host", "called outside a kernel"),
    ],
)
def test_other_mistakes_are_named(run, case, message):
    result = run("misuse", case, backend="model")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("backend", ["rtl", "model"])
def test_calls_that_just_fit_are_accepted(run, backend):
    result = run("misuse", "none", backend=backend)
    assert (result.returncode, result.stdout) == (0, "finished\n")


@pytest.mark.parametrize("backend", ["rtl", "model"])
def test_satf_saturates(run, backend):
    assert run("misuse", "satf", backend=backend).stdout == (
        "inf -inf nan 17 3.40282e+38 -3.40282e+38 0 17 65504 -65504 0 17 finished\n"
    )

"""tessera verify: what it checks, and what it says when a result differs."""

import json
import re
import shlex
import struct
from pathlib import Path

import pytest

DIGEST_RESULTS = 3_147_712
ENGINE = "RTL GEMM engine"
LATER_GPUS = {"rtx2060-fp16": 525_440, "a100-bf16": 524_288, "h200-tf32.txt": 1512}


def checks(result):
    return {check["name"]: check for check in json.loads(result.stdout)["checks"]}


def printed_command(result, label):
    return shlex.split(re.search(rf"{label} it: +(.*)", result.stdout)[1])[1:]


def write_recording(folder, gpu, d, inputs="fp16"):
    """Two cases of 2 + 2^-23 + 2^-23. Volta drops both small terms; later GPUs keep them."""
    folder.mkdir(parents=True)
    (folder / f"a_{gpu}_{inputs}.txt").write_text("3f800000 3f800000 3f800000 \n" * 2)
    (folder / f"b_{gpu}_{inputs}.txt").write_text("40000000 34000000 34000000 \n" * 2)
    (folder / f"c_{gpu}_fp32.txt").write_text(f"{0:032b}\n" * 2)
    (folder / f"d_{gpu}_fp32.txt").write_text("".join(f"{word:032b}\n" for word in d))


@pytest.mark.parametrize(
    ("backend", "digests_on", "vectors_on"),
    [("rtl", "RTL volta dot unit", "RTL sub-core"), ("model", "volta fast GEMM", "volta model")],
)
def test_the_built_in_checks_pass(tessera, backend, digests_on, vectors_on):
    found = checks(tessera("verify", "--backend", backend, "--random", 5, "--json"))
    digests = [found[f"digest{n}"] for n in (1, 2, 3)]
    assert sum(digest["passed"] for digest in digests) == DIGEST_RESULTS
    assert {digest["runs_on"] for digest in digests} == {digests_on}
    assert found["v100.txt"]["runs_on"] == vectors_on
    assert found["h200.txt"]["passed"] == 4000
    assert found["random"]["passed"] == 5
    for name, results in LATER_GPUS.items():
        assert found[name]["passed"] == results
    if backend == "rtl":
        whole = [found[f"digest{n}-mma"] for n in (1, 2, 3)]
        assert sum(digest["passed"] for digest in whole) == DIGEST_RESULTS
        assert {digest["runs_on"] for digest in whole} == {"RTL sub-core"}
        assert found["engine"]["passed"] == found["v100.txt"]["passed"]
        assert found["engine"]["runs_on"] == found["engine-random"]["runs_on"] == ENGINE


def test_the_gemm_engine(tessera):
    only = ("--only", "v100.txt", "--only", "v100-probes.txt", "--only", "random", "--random", 10)
    memory = ("--memory-latency", 3, "--memory-bandwidth", 8)
    found = checks(tessera("verify", "--backend", "rtl-axi", *only, *memory, "--json"))
    assert {check["runs_on"] for check in found.values()} == {ENGINE}
    assert [check["passed"] for check in found.values()] == [23, 3459, 10]


@pytest.mark.parametrize("check", ["v100-probes.txt", "random"])
def test_the_engine_is_traced_on_the_memory_that_was_asked_for(tessera, check):
    run = ("verify", "--backend", "rtl-axi", "--only", check, "--random", 1, "--trace-cycles", 500)
    assert "VIEW=axi" in tessera(*run, "--trace", "fast.fst").stderr
    tessera(*run, "--trace", "slow.fst", "--memory-latency", 1000)
    assert 0 < Path("slow.fst").stat().st_size < Path("fast.fst").stat().st_size


def test_the_sm_and_other_generations(tessera):
    only = ("--only", "v100-probes.txt", "--only", "random", "--random", 2)
    assert tessera("verify", "--backend", "rtl-sm", *only).stdout.endswith("25 passed, 0 failed\n")
    random = ("--only", "random", "--random", 500, "--json")
    found = checks(tessera("verify", "--arch", "ampere", *random))
    assert [(check["runs_on"], check["passed"]) for check in found.values()] == [
        ("RTL ampere dot unit", 500)
    ]


@pytest.mark.parametrize(
    ("file", "backend"),
    [
        ("v100-probes.txt", "rtl"),
        ("v100-probes.txt", "rtl-axi"),
        ("h200.txt", "rtl"),
        ("h200-bf16.txt", "rtl"),
        ("h200-e4m3-e5m2.txt", "rtl"),
    ],
)
def test_one_changed_bit_fails_and_the_printed_commands_repeat_it(tessera, root, file, backend):
    lines = (root / "tests/vectors" / file).read_text().splitlines()[:20]
    *inputs, right = lines[7].split()
    wrong = f"{int(right, 16) ^ 1:0{len(right)}x}"
    lines[7] = " ".join([*inputs, wrong])
    Path("my vectors.txt").write_text("\n".join(lines))

    result = tessera("verify", "my vectors.txt", "--backend", backend, status=1)
    assert "MISMATCH in my vectors.txt, line 8" in result.stdout
    assert re.search(rf"expected +0x{wrong} = \S+\n +got +0x{right} = \S+", result.stdout)
    assert result.stdout.endswith(" passed, 1 failed\n")
    for label in ("repeat", "trace"):
        again = tessera(*printed_command(result, label), status=1)
        assert again.stdout.endswith("\n0 passed, 1 failed\n")
    assert Path("case.fst").stat().st_size > 0


@pytest.mark.parametrize("backend", ["rtl", "rtl-sm", "rtl-axi", "model"])
def test_vectors_of_any_length(tessera, backend):
    lines = []
    for k in (1, 3, 16, 17, 100):
        zeros = ["0000"] * (k - 1)
        lines.append(f"{'3c00 ' * k}{'3c00 ' * k}00000000 {struct.pack('>f', k).hex()}")
        lines.append(" ".join([*zeros, "7c00", *zeros, "bc00", "3f800000", "fc00"]))
    Path("v.txt").write_text("\r\n".join(lines).upper(), encoding="utf-16")
    assert tessera("verify", "v.txt", "--backend", backend).stdout.endswith("10 passed, 0 failed\n")


@pytest.mark.parametrize(
    ("arch", "inputs", "accumulate"),
    [("volta", "fp16", "fp16"), ("ampere", "tf32", "fp32"), ("ada", "e5m2,e4m3", "fp16")],
)
def test_written_vectors_pass_on_their_own_unit_alone(tessera, arch, inputs, accumulate):
    unit = ("--arch", arch, "--inputs", inputs, "--accumulate", accumulate)
    tessera("vectors", *unit, "--k", 40, "--count", 300, "-o", "v.txt")
    found = checks(tessera("verify", "v.txt", "--json"))["v.txt"]
    assert (found["arch"], found["inputs"], found["passed"]) == (arch, inputs, 300)
    tessera("verify", "v.txt", "--arch", "hopper", status=1)


def test_inputs_gives_a_files_format_or_narrows_the_built_in_checks(tessera):
    Path("v.txt").write_text("3f80 4000 00000000 40000000\n")
    assert "volta has no bf16" in tessera("verify", "v.txt", "--inputs", "bf16", status=2).stderr
    tessera("verify", "v.txt", "--inputs", "bf16", "--arch", "ada")
    tessera("verify", "v.txt", "--arch", "ada", status=1)
    found = checks(tessera("verify", "--inputs", "e5m2", "--random", 100, "--json"))
    assert list(found) == ["h100-formats.txt", "h200-e5m2.txt", "random"]
    assert {check["runs_on"] for check in found.values()} == {"RTL hopper e5m2 dot unit"}


def test_a_folder_names_its_gpu(tessera):
    write_recording(Path("data/V100/fp16"), "V100", [0x40000000, 0x40000000])
    write_recording(Path("data/A100/fp16"), "A100", [0x40000001, 0x40000001])
    assert tessera("verify", "data").stdout.endswith("4 passed, 0 failed\n")
    result = tessera("verify", "data/A100", "--arch", "volta", status=1)
    assert "holds ampere results" in result.stderr
    assert tessera(*printed_command(result, "repeat"), status=1).stdout.endswith(" 1 failed\n")


def test_a_folder_names_its_format(tessera):
    write_recording(Path("data/A100/bf16"), "A100", [0x40000001, 0x40000001], "bf16")
    write_recording(Path("data/H100/E4M3"), "H100", [0, 0], "E4M3")
    result = tessera("verify", "data")
    assert "RTL ampere bf16 dot unit" in result.stdout
    assert result.stdout.endswith("\n2 passed, 0 failed\n")
    assert "mix wgmma" in result.stderr
    assert "mix wgmma" in tessera("verify", "data/H100", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("empty.txt", "empty.txt: no vectors"),
        ("folder", "folder: no vectors"),
        ("missing.txt", "missing.txt: cannot read"),
        ("--only digest4", "the checks are digest1"),
        ("--only v100.txt --case 1", "no such case"),
        ("--only random --random 0", "nothing to check"),
        ("--random -1", "whole number"),
    ],
)
def test_checking_nothing_is_no_pass(tessera, arguments, message):
    Path("empty.txt").write_text("# arch: volta\n")
    Path("folder").mkdir()
    result = tessera("verify", *arguments.split(), status=2)
    assert message in result.stderr
    assert result.stdout == ""

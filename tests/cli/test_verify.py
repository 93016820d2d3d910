"""tessera verify: what it checks, and what it says when a result differs."""

import json
import re
import shlex
import struct
from pathlib import Path

import pytest

DIGEST_RESULTS = 3_147_712


def checks(result):
    return {check["name"]: check for check in json.loads(result.stdout)["checks"]}


def printed_command(result, label):
    return shlex.split(re.search(rf"{label} it: +(.*)", result.stdout)[1])[1:]


def write_recording(folder, gpu, d):
    """Two cases of 2 + 2^-23 + 2^-23. Volta drops both small terms; later GPUs keep them."""
    folder.mkdir(parents=True)
    (folder / f"a_{gpu}_fp16.txt").write_text("3f800000 3f800000 3f800000 \n" * 2)
    (folder / f"b_{gpu}_fp16.txt").write_text("40000000 34000000 34000000 \n" * 2)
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


def test_the_sm_and_other_generations(tessera):
    only = ("--only", "v100-probes.txt", "--only", "random", "--random", 2)
    assert tessera("verify", "--backend", "rtl-sm", *only).stdout.endswith("25 passed, 0 failed\n")
    found = checks(tessera("verify", "--arch", "ampere", "--random", 500, "--json"))
    assert [(check["runs_on"], check["passed"]) for check in found.values()] == [
        ("RTL ampere dot unit", 500)
    ]


@pytest.mark.parametrize("file", ["v100-probes.txt", "h200.txt"])
def test_one_changed_bit_fails_and_the_printed_commands_repeat_it(tessera, root, file):
    lines = (root / "tests/vectors" / file).read_text().splitlines()[:20]
    *inputs, right = lines[7].split()
    wrong = f"{int(right, 16) ^ 1:0{len(right)}x}"
    lines[7] = " ".join([*inputs, wrong])
    Path("my vectors.txt").write_text("\n".join(lines))

    result = tessera("verify", "my vectors.txt", status=1)
    assert "MISMATCH in my vectors.txt, line 8" in result.stdout
    assert re.search(rf"expected +0x{wrong} = \S+\n +got +0x{right} = \S+", result.stdout)
    assert result.stdout.endswith(" passed, 1 failed\n")
    for label in ("repeat", "trace"):
        again = tessera(*printed_command(result, label), status=1)
        assert again.stdout.endswith("\n0 passed, 1 failed\n")
    assert Path("case.fst").stat().st_size > 0


@pytest.mark.parametrize("backend", ["rtl", "rtl-sm", "model"])
def test_vectors_of_any_length(tessera, backend):
    lines = []
    for k in (1, 3, 16, 17, 100):
        zeros = ["0000"] * (k - 1)
        lines.append(f"{'3c00 ' * k}{'3c00 ' * k}00000000 {struct.pack('>f', k).hex()}")
        lines.append(" ".join([*zeros, "7c00", *zeros, "bc00", "3f800000", "fc00"]))
    Path("v.txt").write_text("\r\n".join(lines).upper(), encoding="utf-16")
    assert tessera("verify", "v.txt", "--backend", backend).stdout.endswith("10 passed, 0 failed\n")


def test_a_folder_names_its_gpu(tessera):
    write_recording(Path("data/V100/fp16"), "V100", [0x40000000, 0x40000000])
    write_recording(Path("data/A100/fp16"), "A100", [0x40000001, 0x40000001])
    assert tessera("verify", "data").stdout.endswith("4 passed, 0 failed\n")
    result = tessera("verify", "data/A100", "--arch", "volta", status=1)
    assert "holds ampere results" in result.stderr
    assert tessera(*printed_command(result, "repeat"), status=1).stdout.endswith(" 1 failed\n")


def test_published_recordings(tessera, root):
    data = root.parent / "shared/gpu-data"
    if not data.is_dir():
        pytest.skip(f"{data} is not there")
    result = tessera("verify", data / "V100", data / "A100", data / "H100")
    assert result.stdout.endswith("\n30000 passed, 0 failed\n")
    assert result.stdout.count("RTL") == 6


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

"""The options of bench, soak and record, and the board backend as a user meets it."""

import json
import signal
import subprocess

import pytest


@pytest.fixture
def board(program):
    with subprocess.Popen([program, "board-sim"], stdout=subprocess.PIPE, text=True) as server:
        yield ("--backend", "board", "--port", server.stdout.readline().strip())
        server.send_signal(signal.SIGTERM)
    assert server.returncode == 0


def test_the_board_reports_its_cycles_apart_from_its_link(tessera, root, board):
    result = tessera("verify", "--only", "v100-probes.txt", *board)
    assert "cycles; link: " in result.stdout
    assert result.stdout.endswith("\n23 passed, 0 failed\n")

    gemm = ("gemm", root / "examples/gemm/a.csv", root / "examples/gemm/b.csv")
    assert tessera(*gemm, *board).stdout == tessera(*gemm, "--backend", "model").stdout
    report = json.loads(tessera(*gemm, *board, "--json").stdout)
    assert report["cycles"] > 0
    assert report["link"]["bytes"] > 0


def test_a_short_soak(tessera):
    result = tessera("soak", "--shard", "2/3", "--scale", "0.0002")
    assert result.stdout.startswith("shard 2/3: ")
    assert result.stdout.endswith(" passed, 0 failed\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("soak --shard 3", "expected I/N"),
        ("soak --shard 3/2", "from 1 to 2"),
        ("soak --scale 0", "--scale 0"),
        ("bench --roofline missing/r.svg", "cannot write"),
        ("bench --engine-roofline missing/r.svg", "cannot write"),
        ("record dots t.fst", "unknown view 'dots'"),
    ],
)
def test_bad_usage(tessera, arguments, message):
    assert message in tessera(*arguments.split(), status=2).stderr

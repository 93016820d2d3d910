"""Every view in waves/ against fresh traces, so that none can go stale."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
TESSERA = Path(os.environ.get("TESSERA_BUILD", ROOT / "build")).resolve() / "tessera"
TOOLS = Path(os.environ.get("TESSERA_TOOLS", ROOT / ".tools"))
VIEWS = ["dot", "wmma", "gemm", "axi", "board"]
GEMM = [TESSERA, "gemm", ROOT / "examples/gemm/a.csv", ROOT / "examples/gemm/b.csv"]


def run(*command, status=0, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == status, result.stderr
    return result


def fitted(view, trace, status=0):
    return run(ROOT / "waves/view.py", "--print", view, trace, status=status)


def times(trace):
    return [int(time) for time in re.findall(r"(?m)^#(\d+)$", run("fst2vcd", trace).stdout)]


@pytest.fixture(scope="module", autouse=True)
def _tools():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(TOOLS / "bin"), prepend=os.pathsep)
        run(ROOT / "scripts/setup.sh", "waves")
        yield


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """What `make waves` leaves, and says, without a display."""
    build = tmp_path_factory.mktemp("build")
    (build / "tessera").symlink_to(TESSERA)
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "TRACE")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    result = run(ROOT / "scripts/waves/open.sh", "dot", env=environment | {"BUILD": str(build)})
    assert f"waves/view.py dot {build}/waves/dot.fst" in result.stdout
    return build / "waves"


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_has_all_its_signals_and_events(recorded, view):
    written = (ROOT / "waves" / f"{view}.gtkw").read_text()
    fresh = fitted(view, recorded / f"{view}.fst").stdout

    def signals(text):  # with their widths; the scopes of an array depend on Verilator's version
        return re.findall(r"TOP\S*\.(\S+)", text)

    assert signals(fresh) == signals(written)
    assert fresh.count("[markername]") == written.count("[*] marker") > 2
    assert not re.search(r'[ "]/', written), "paths must be relative"


def test_a_missing_signal_is_noticed(recorded):
    assert "the trace has no TOP.tc_board" in fitted("board", recorded / "dot.fst", 2).stderr


@pytest.mark.parametrize(
    ("command", "views"),
    [
        (GEMM, ["dot", "wmma", "gemm"]),
        ([*GEMM, "--backend", "rtl-sm"], ["wmma", "gemm"]),
        ([*GEMM, "--backend", "rtl-axi"], ["axi"]),
        ([TESSERA, "verify", "--only", "v100.txt", "--case", "6"], ["dot", "wmma"]),
        ([TESSERA, "verify", "--only", "digest1", "--case", "600000"], ["dot"]),
        ([TESSERA, "verify", "--only", "h200.txt", "--case", "7"], ["dot"]),
    ],
)
def test_views_fit_a_users_own_trace(tmp_path, command, views):
    run(*command, "--trace", tmp_path / "own.fst")
    for view in views:
        assert "[markername] B" in fitted(view, tmp_path / "own.fst").stdout


def test_a_trace_holds_just_its_window(tmp_path):
    trace = tmp_path / "window.fst"
    result = run(*GEMM, "--trace", trace, "--trace-from", "20", "--trace-cycles", "3")
    assert times(trace) == [200, 205, 210, 215, 220, 225]
    assert "holds 3 cycles from cycle 20 on" in result.stderr


def test_a_trace_stops_at_the_default_cap(tmp_path):
    run(TESSERA, "verify", "--only", "digest3", "--trace", tmp_path / "capped.fst")
    assert times(tmp_path / "capped.fst")[-1] == 10 * 10_000 - 5


@pytest.mark.parametrize(("kind", "dtype"), [("fp16", np.float16), ("fp32", np.float32)])
def test_the_filter_shows_decimals_that_have_the_signals_bits(kind, dtype):
    width = 8 * np.dtype(dtype).itemsize
    largest = np.finfo(dtype).max
    values = np.frombuffer(np.random.default_rng(1).bytes(8000), dtype)
    values = np.append(values, np.array([largest, -0.0, np.inf, 0.1], dtype))
    bits = "".join(f"{word:0{width}b}\n" for word in values.view(f"u{width // 8}"))
    shown = run(ROOT / "waves/numbers_filter.py", kind, input=bits).stdout.split()
    np.testing.assert_array_equal(np.array(shown, dtype), values)
    assert shown[-3:] == ["-0", "inf", "0.1"]


def test_the_filter_shows_a_wide_exponent_with_its_sign():
    bits = "0010000111\n1111100110\n10000111\n100110\n"
    shown = run(ROOT / "waves/numbers_filter.py", "exponent", input=bits).stdout.split()
    assert shown == ["2^8", "2^-153", "2^8", "2^7"]

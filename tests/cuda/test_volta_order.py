"""A program built for sm_70 and run as volta keeps its fragments as a V100 does."""

import re
import struct

import pytest

SM_70 = "-arch=sm_70"


def position(m, role, column_major, lane, i):
    """The row and column of x[i], by the table of docs/cuda-fragments.md."""
    q, h, t = lane >> 2 & 3, 4 * (lane >> 4), lane & 3
    r, c = {16: (8 * (q & 1), 8 * (q >> 1)), 32: (8 * q, 0), 8: (0, 8 * q)}[m]
    return {
        "A": (r + h + (i & 3), t + (i & 12)) if column_major else (r + h + t, i),
        "B": (i, c + h + t) if column_major else (t + (i & 12), c + h + (i & 3)),
        "FP16": (r + h + t, c + i),
        "FP32": (r + h + (lane & 1) + (i & 2), c + (lane & 2) + (i & 5)),
    }[role]


def hash_of(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


@pytest.fixture(scope="module")
def printed(run):
    result = run("fragments", flags=SM_70, backend="model")
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_every_element_of_every_lane_is_in_its_place(printed):
    layouts = re.findall(r"(\d+)x\d+x16 (\w+).*, (\w+)-major: (\d+) elements.* (\w+)\n", printed)
    assert len(layouts) == 24
    for m, role, major, count, found in layouts:
        assert int(count) == (16 if role in "AB" else 8)
        seen = [0] * 512
        for lane in range(32):
            for i in range(int(count)):
                row, column = position(int(m), role, major == "column", lane, i)
                seen[16 * lane + i] = 32 * row + column
        assert int(found, 16) == hash_of(struct.pack("512i", *seen)), (m, role, major)


def test_the_order_changes_no_product_that_leaves_x_alone(run, printed):
    plain = r"plain \w+ ldm=0 \w+"
    assert len(re.findall(plain, printed)) == 12
    assert re.findall(plain, printed) == re.findall(plain, run("fragments", backend="model").stdout)


@pytest.mark.parametrize("backend", ["rtl", "rtl-sm"])
def test_the_rtl_agrees_also_where_a_lanes_copy_was_edited(run, printed, backend):
    assert run("fragments", flags=SM_70, backend=backend).stdout == printed


def test_later_gpus_keep_their_own_order(run):
    settings = {"backend": "model", "arch": "hopper"}
    assert run("fragments", flags=SM_70, **settings).stdout == run("fragments", **settings).stdout


def gencodes(*numbers):
    return " ".join(f"-gencode arch=compute_{n},code=sm_{n}" for n in numbers)


@pytest.mark.parametrize(
    ("flags", "arch", "as_a_v100"),
    [
        ("", "volta", False),
        ("-arch=sm_72", "volta", True),
        ("-arch=sm_75", "volta", False),
        (gencodes(80, 60, 70), "volta", True),
        (gencodes(80, 60, 70), "ampere", False),
    ],
)
def test_the_flags_and_the_device_choose_the_order(run, flags, arch, as_a_v100):
    result = run("v100_order_accumulator", flags=flags, backend="model", arch=arch)
    assert result.stdout.startswith("PASS" if as_a_v100 else "FAIL")

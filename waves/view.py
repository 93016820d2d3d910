#!/usr/bin/env python3
"""Opens one of the views in this folder on a trace: view.py dot trace.fst

A view is a GTKWave save file, written for a sub-core. This fits it to the trace at hand: it finds
the signals in an SM or a bare dot unit too, and puts the markers where their events happen. A view
names those events, in order, in comments such as

    [*] marker "first step" when TOP.tc_subcore.u_sequencer.stepping_o = 1
"""

import argparse
import math
import operator
import re
import string
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
SIGNAL = re.compile(r"\bTOP\.\S+")
EVENT = re.compile(r'^\[\*\] marker "(.+)" when (.+)$', re.MULTILINE)
CONDITION = re.compile(r"(\S+) ([!>]?=) (\d+)")  # an event's are joined by "and"
RELATIONS = {"=": operator.eq, "!=": operator.ne, ">=": operator.ge}
SEARCHED_NS = 20_000  # how far into a trace events are looked for
BEFORE, AFTER = 0.07, 0.25  # shown around the markers, as a share of their span
SHORTEST_SPAN_NS = 100
PIXELS_PER_NS = 200  # at GTKWave's zoom of 0; each step down halves it

SUBCORE = "TOP.tc_subcore"
DOT_UNIT = f"{SUBCORE}.u_matrix.gen_slice[0].u_slice.gen_lane[0].u_lane.u_dot"
OTHER_HOMES = [(SUBCORE, "TOP.tc_sm.gen_subcore[0].u_subcore"), (DOT_UNIT, "TOP.tc_dot")]


class ViewError(Exception):
    """The view cannot be shown on this trace."""


@dataclass
class Signal:
    name: str  # as GTKWave has it, with its range of bits
    code: str  # in the VCD text


def key_of(name: str) -> str:
    """A name without its range, and without the scopes that newer Verilators give to an array:
    u.a_i.[1].a_i[1][2][15:0] is u.a_i[1][2]."""
    name = re.sub(r"\.(\w+)(\.\[\d+\])*\.\1\[", r".\1[", name)
    return re.sub(r"\[\d+:\d+\]$", "", name).replace(".[", "[")


def read_signals(vcd: Iterator[str]) -> dict[str, Signal]:
    signals = {}
    scopes: list[str] = []
    for line in vcd:
        match line.split():
            case ["$scope", _, scope, _]:
                scopes.append(scope)
            case ["$upscope", _]:
                scopes.pop()
            case ["$var", _, _, code, *parts, _]:
                name = ".".join([*scopes, "".join(parts)])
                signals[key_of(name)] = Signal(name, code)
            case ["$enddefinitions", _]:
                break
    return signals


def find(signals: dict[str, Signal], name: str) -> Signal:
    key = key_of(name)
    for candidate in [key, *(key.replace(usual, other) for usual, other in OTHER_HOMES)]:
        if candidate in signals:
            return signals[candidate]
    raise ViewError(f"the trace has no {name}")


def states(vcd: Iterator[str], codes: set[str]) -> Iterator[tuple[int, dict[str, int]]]:
    """The values of those signals at each time."""
    values: dict[str, int] = {}
    time = start = None
    for line in vcd:
        if line[0] == "#":
            if time is not None:
                yield time, values
            time = int(line[1:])
            start = time if start is None else start
            if time - start > SEARCHED_NS:
                return
        elif line[0] in "b01":
            bits, code = line[1:].split() if line[0] == "b" else (line[0], line[1:-1])
            if code in codes:
                values[code] = int(bits, 2)


def find_markers(
    view: str, signals: dict[str, Signal], vcd: Iterator[str]
) -> list[tuple[str, int]]:
    """The view's events, each after the last, as far as they happen."""
    events = EVENT.findall(view)
    codes = {name: find(signals, name).code for name in SIGNAL.findall(view)}
    markers: list[tuple[str, int]] = []
    for time, values in states(vcd, set(codes.values())):
        label, conditions = events[len(markers)]
        if all(
            RELATIONS[relation](values[codes[name]], int(value))
            for name, relation, value in CONDITION.findall(conditions)
        ):
            markers.append((label, time))
        if len(markers) == len(events):
            break
    return markers


def setting(view: str, name: str) -> int:
    return int(re.findall(rf"(?m)^\[{name}\] (\d+)", view)[0])


def place_markers(view: str, markers: list[tuple[str, int]]) -> str:
    """Also fits the window to them, and puts the cursor on the middle one."""
    times = [time for _, time in markers]
    first, last = (times[0], times[-1]) if times else (0, 0)
    span = max(last - first, SHORTEST_SPAN_NS)
    pixels = setting(view, "size") - setting(view, "signals_width")
    zoom = -math.log2(span * (1 + BEFORE + AFTER) * PIXELS_PER_NS / pixels)
    cursor = times[(len(times) - 1) // 2] if times else -1
    named = times + [-1] * (len(string.ascii_uppercase) - len(times))
    lines = [f"*{zoom:.2f} {cursor} {' '.join(map(str, named))}"] + [
        f"[markername] {letter}{label}"
        for letter, (label, _) in zip(string.ascii_uppercase, markers, strict=False)
    ]
    view = re.sub(r"(?m)^\*.*(\n\[markername\].*)*", "\n".join(lines), view)
    start = max(round(first - BEFORE * span), 0)
    return re.sub(r"(?m)^\[timestart\].*", f"[timestart] {start}", view)


def fit(view: str, trace: Path) -> str:
    if not trace.is_file():
        raise ViewError("no such file")
    with subprocess.Popen(["fst2vcd", trace], stdout=subprocess.PIPE, text=True) as reader:
        assert reader.stdout is not None
        try:
            signals = read_signals(reader.stdout)
            if not signals:
                raise ViewError("it is not a complete FST trace")
            view = SIGNAL.sub(lambda name: find(signals, name[0]).name, view)
            return place_markers(view, find_markers(view, signals, reader.stdout))
        finally:
            reader.kill()


def main() -> None:
    views = sorted(path.stem for path in FOLDER.glob("*.gtkw"))
    parser = argparse.ArgumentParser(description="Opens a prepared GTKWave view on a trace.")
    parser.add_argument("view", choices=views)
    parser.add_argument("trace", type=Path, help="an FST file from --trace or `tessera record`")
    parser.add_argument("--print", action="store_true", help="print the fitted view, and stop")
    arguments = parser.parse_args()
    try:
        view = fit((FOLDER / f"{arguments.view}.gtkw").read_text(), arguments.trace)
    except (ViewError, OSError) as error:
        parser.exit(2, f"cannot show {arguments.view} on {arguments.trace}: {error}\n")
    if arguments.print:
        sys.stdout.write(view)
        return
    trace = arguments.trace.resolve()
    with tempfile.NamedTemporaryFile("w", suffix=".gtkw") as fitted:
        fitted.write(view)
        fitted.flush()
        command = ["gtkwave", "--rcfile", str(FOLDER / "gtkwaverc"), str(trace), fitted.name]
        # A view names its filter relative to the folder above this one.
        sys.exit(subprocess.run(command, cwd=FOLDER.parent, check=False).returncode)


if __name__ == "__main__":
    main()

"""Sums Verilator's coverage files, and fails if a line, a branch or a named bin was never reached.

A point counts as reached if any instance of its module, with any parameters, reached it.
Usage: report.py COUNTS FOLDER... Each folder of rtl/ may have a FOLDER.toml of exclusions here.
"""

import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import tomli

HERE = Path(__file__).resolve().parent
RTL = HERE.parents[1] / "rtl"
KINDS = {
    "v_line": "lines",
    "v_branch": "branches",
    "v_user": "functional bins",
    "v_toggle": "toggles",
}


class Point(NamedTuple):
    kind: str
    file: str
    line: int
    label: str

    def source(self) -> str:
        return (RTL / self.file).read_text().splitlines()[self.line - 1].strip()


def read_counts(folder: Path) -> Counter[Point]:
    raw: Counter[str] = Counter()
    for path in folder.iterdir():
        for line in path.read_text().splitlines()[1:]:
            key, _, count = line[len("C '") :].rpartition("' ")
            raw[key] += int(count)
    counts: Counter[Point] = Counter()
    for key, total in raw.items():
        fields = dict(field.split("\x02", 1) for field in key.split("\x01")[1:])
        kind = fields["page"].split("/")[0]
        file = (RTL / fields["f"]).resolve()
        if kind in KINDS and file.is_relative_to(RTL):
            label = (
                fields["o"] if kind in {"v_user", "v_toggle"} else f"{fields['o']}@{fields['n']}"
            )
            counts[Point(kind, str(file.relative_to(RTL)), int(fields["l"]), label)] += total
    return counts


def main() -> int:
    folders = sys.argv[2:]
    everything = read_counts(Path(sys.argv[1]))
    counts = {p: count for p, count in everything.items() if p.file.split("/")[0] in folders}
    lists = [path for path in HERE.glob("*.toml") if path.stem in folders]
    listed = [entry for path in lists for entry in tomli.loads(path.read_text())["exclusion"]]
    reasons = {(entry["file"], entry["line"]): entry["reason"] for entry in listed}
    unused = set(reasons)
    failures = 0
    for kind, title in KINDS.items():
        points = [point for point in counts if point.kind == kind]
        missed = sorted(point for point in points if counts[point] == 0)
        print(f"{title}: {len(points) - len(missed)} of {len(points)}")
        failures += not any(point.kind == kind for point in everything)
        if kind == "v_toggle":
            signals = Counter(f"{p.file}: {p.label.split('[')[0].split(':')[0]}" for p in missed)
            text = "".join(f"{signal}: {bits} bits\n" for signal, bits in sorted(signals.items()))
            listing = Path(sys.argv[1]).with_name("never-toggled.txt")
            listing.write_text(text)
            print(f"  the others are listed in {listing}")
            continue
        for point in missed:
            place = (point.file, point.source())
            unused.discard(place)
            failures += place not in reasons
            note = f"excluded: {reasons[place]}" if place in reasons else f"MISSED: {place[1]}"
            print(f"  rtl/{point.file}:{point.line} ({point.label.split('@')[0]}) {note}")
    unmeasured = {
        str(path.relative_to(RTL))
        for folder in folders
        for path in (RTL / folder).rglob("*.sv")
        if not path.stem.endswith("_pkg") and path.parent.name != "ulx3s"
    }
    for file in sorted(unmeasured - {point.file for point in counts}):
        failures += 1
        print(f"rtl/{file} is in no model that the tests ran")
    for file, line in sorted(unused):
        print(f"not needed with this Verilator: the exclusion of rtl/{file}: {line}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())

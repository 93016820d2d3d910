"""Gives each multiplier and block RAM of the board's netlist a site on the LFE5U-85F.

nextpnr puts them far from their logic, which costs a fifth more wire, and the design then does not
route. With these fixed, it lays each dot unit around its own multipliers.

Usage: ulx3s_floorplan.py NETLIST.json PLANNED.json
"""

import json
import re
import sys
from pathlib import Path

Point = tuple[float, float]

# The chip is 126 tiles wide and 95 high. Its hard blocks lie in rows, in groups of four.
GROUPS = (4, 13, 22, 31, 40, 49, 58, 69, 78, 87, 96, 105, 114)
MIDDLE = 63
MULTIPLIER_ROWS = (10, 34, 58)
RAM_ROWS = (22, 46, 70, 82)

# The dot units along each row of multipliers, by lane. The gap is for the operand buffers and the
# store's crossbar, which all lanes feed. Lanes that share a row of A lie at the same height, and
# those that share a column of B on the same side.
PLANS = {
    16: (
        16.0,
        """
         0  2  4  5  3  1
         6  8  .  .  9  7
        10 14 12 13 15 11
        """,
    ),
    32: (
        10.5,
        """
         0  2  4  6  8  9  7  5  3  1 11
        10 12 14 16 18  . 19 17 15 13 21
        20 22 24 26 28 30 31 29 27 25 23
        """,
    ),
}

# The other memories go below the dot units, and draw the control there.
MEMORIES: dict[str, Point] = {"u_scratchpad": (86, 76), "u_fetch": (63, 82), "u_bridge": (42, 82)}


def sites() -> dict[str, dict[Point, str]]:
    """The names of the sites of each type of cell, by position."""
    return {
        "MULT18X18D": {
            (x + i, y): f"X{x + i}/Y{y}/MULT18_{i}"
            for y in MULTIPLIER_ROWS
            for x in GROUPS
            for i in (0, 1, 4, 5)
        },
        "DP16KD": {
            (x + 2 * i, y): f"X{x + 2 * i}/Y{y}/EBR{i}"
            for y in RAM_ROWS
            for x in GROUPS
            for i in range(4)
        },
    }


def lane_positions(lanes: int) -> dict[int, Point]:
    pitch, picture = PLANS[lanes]
    positions: dict[int, Point] = {}
    for y, line in zip(MULTIPLIER_ROWS, picture.strip().splitlines(), strict=True):
        entries = line.split()
        for i, entry in enumerate(entries):
            if entry != ".":
                positions[int(entry)] = (MIDDLE + pitch * (i - (len(entries) - 1) / 2), y)
    return positions


def target(name: str, lanes: dict[int, Point]) -> Point | None:
    """Where the cell of this name would best be."""
    if dot := re.search(r"gen_core\[(\d)\].*gen_row\[(\d)\]\.gen_column\[(\d)\]", name):
        return lanes[16 * int(dot[1]) + 4 * int(dot[2]) + int(dot[3])]
    if ram := re.search(r"u_regfile\..*gen_lane\[(\d+)\]", name):
        lane = int(ram[1])
    elif ram := re.search(r"u_regfile\..*gen_half\[(\d)\].*\.(\d+)$", name):
        lane = 16 * int(ram[1]) + int(ram[2]) * 36 // 32  # Yosys cuts a half into 36 bits a RAM
    else:
        return next((point for block, point in MEMORIES.items() if block in name), None)
    return lanes[lane][0], RAM_ROWS[2 * lane // len(lanes)]


def main(source: str, destination: str) -> None:
    netlist = json.loads(Path(source).read_text())
    free = sites()
    cells = {
        name: cell
        for name, cell in netlist["modules"]["tc_ulx3s"]["cells"].items()
        if cell["type"] in free
    }
    multipliers = sum(cell["type"] == "MULT18X18D" for cell in cells.values())
    if multipliers not in [4 * lanes for lanes in PLANS]:
        sys.exit(f"{source}: there is no floorplan for {multipliers} multipliers")
    lanes = lane_positions(multipliers // 4)

    wishes = []
    for name in cells:
        point = target(name, lanes)
        if point is None:
            sys.exit(f"{source}: the floorplan has no place for {name}; add its block to MEMORIES")
        wishes.append((point in MEMORIES.values(), point, name))

    for _, (x, y), name in sorted(wishes):
        choices = free[cells[name]["type"]]
        if not choices:
            sys.exit(f"{source}: the chip has too few {cells[name]['type']} for {name}")
        _, nearest = min((abs(site[0] - x) + abs(site[1] - y), site) for site in choices)
        cells[name]["attributes"]["BEL"] = choices.pop(nearest)
    Path(destination).write_text(json.dumps(netlist))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Says where the board's multipliers and block RAMs go on the LFE5U-85F.

Usage: ulx3s_floorplan.py NETLIST.json PLANNED.json CORES
"""

import re
import sys
from functools import partial

from ecp5_sites import MIDDLE, MULTIPLIER_ROWS, RAM_ROWS, Point, Wish, fix_sites

# For one core and for two: the tiles from one lane to the next, and the lanes along each row of
# multipliers. The four lanes that share a row of A, and its operand buffers, lie together.
PLANS = {
    "1": (
        18.4,
        """
         .  0  1  2  3  .
         4  6  8 10 13 15
         5  7  9 11 12 14
        """,
    ),
    "2": (
        10.5,
        """
         0  2  4  6  8  9  7  5  3  1 11
        10 12 14 16 18  . 19 17 15 13 21
        20 22 24 26 28 30 31 29 27 25 23
        """,
    ),
}

# The other memories go below the dot units, and draw the control there.
MEMORIES: dict[str, Point] = {"u_scratchpad": (72, 82), "u_fetch": (40, 76), "u_bridge": (30, 82)}


def lane_positions(cores: str) -> dict[int, Point]:
    pitch, picture = PLANS[cores]
    positions: dict[int, Point] = {}
    for y, line in zip(MULTIPLIER_ROWS, picture.strip().splitlines(), strict=True):
        entries = line.split()
        for i, entry in enumerate(entries):
            if entry != ".":
                positions[int(entry)] = (MIDDLE + pitch * (i - (len(entries) - 1) / 2), y)
    return positions


def wish(lanes: dict[int, Point], name: str) -> Wish | None:
    """A lane's multipliers go to its place. Below are its bank and its share of the buffers."""
    if found := re.search(r"gen_slice\[(\d)\].*gen_lane\[(\d+)\]\.u_lane", name):
        return 0, lanes[16 * int(found[1]) + int(found[2])]
    if found := re.search(r"gen_slice\[(\d)\].*u_banks\.gen_lane\[(\d+)\]", name):
        rank, lane = 0, 16 * int(found[1]) + int(found[2])
    elif found := re.search(r"gen_slice\[(\d)\].*u_operands\.gen_line\[(\d)\].*\.(\d)$", name):
        rank, lane = 1, 16 * int(found[1]) + 4 * int(found[2]) + int(found[3])  # four RAMs a line
    else:
        return next(((2, point) for block, point in MEMORIES.items() if block in name), None)
    x, y = lanes[lane]
    return rank, (x, RAM_ROWS[MULTIPLIER_ROWS.index(int(y))])


if __name__ == "__main__":
    fix_sites(sys.argv[1], sys.argv[2], "tc_ulx3s", partial(wish, lane_positions(sys.argv[3])))

#!/usr/bin/env bash
# From RTL to a bitstream for the ULX3S 85F. It leaves no bitstream if timing fails, a pin has no
# place, or a multiplier or a large memory was built from LUTs.
#
#   MHZ=60|66|75|85|100  the clock     CORES=1|2  tensor cores     SEED=N  the placer's seed
set -euo pipefail
# shellcheck source=scripts/fpga/common.sh
source "$(dirname "$0")/common.sh"

mhz=${MHZ:-75} cores=${CORES:-1} seed=${SEED:-1}
[[ $mhz =~ ^(60|66|75|85|100)$ ]] || fail "MHZ must be 60, 66, 75, 85 or 100, not $mhz"
[[ $cores =~ ^[12]$ ]] || fail "CORES must be 1 or 2, not $cores"
[[ $seed =~ ^[0-9]+$ ]] || fail "SEED must be a number, not $seed"

name=$out/ulx3s
rm -f "$name".{bit,config,json,planned.json,report.json}

scripts/fpga/ulx3s_synth.sh "$name" "$mhz" "$cores"
python3 scripts/fpga/ulx3s_floorplan.py "$name.json" "$name.planned.json" "$cores"
scripts/fpga/route.sh "$name" rtl/board/ulx3s/ulx3s.lpf "$mhz" "$cores"
echo "Wrote $name.bit; make fpga-load loads it"

#!/usr/bin/env bash
# dot_netlist.sh FILE: writes the dot unit as synthesised for the ECP5, as the Verilog module
# tc_dot_netlist. Each cell is replaced by its simulation model, so the file stands alone.
set -euo pipefail
netlist=$(realpath -m "$1")
# shellcheck source=scripts/fpga/common.sh
source "$(dirname "$0")/common.sh"
netlist=$(realpath -m --relative-to=. "$netlist")

run_yosys "$netlist.log" "
  logger -nowarn tri-state
  $(read_rtl tc_dot); $synth_ecp5
  select -assert-count 4 t:MULT18X18D
  techmap -map tests/netlist/mult18x18d.v
  techmap -wb -autoproc -map +/ecp5/cells_sim.v
  hierarchy -top tc_dot; rename tc_dot tc_dot_netlist
  opt_expr; rename -hide w:*; opt_clean -purge; splitnets
  write_verilog -noattr $netlist"

#!/usr/bin/env bash
# ulx3s_synth.sh NAME MHZ CORES: synthesises the board as NAME.json. It fails if a multiplier or a
# large memory was built from LUTs.
set -euo pipefail
# shellcheck source=scripts/fpga/common.sh
source "$(dirname "$0")/common.sh"

name=$1 mhz=$2 cores=$3

# The Yosys commands that fail unless the instance $1 holds block RAM, and none made of LUTs.
in_block_ram() {
  echo "select -assert-any t:DP16KD c:*.$1.* %i; select -assert-none t:TRELLIS_DPR16X4 c:*.$1.* %i"
}

# ABC saves LUTs by letting every path grow as long as the longest that it sees, but it knows
# nothing of distance or fan-out. So these blocks are mapped apart, each to its own depth, and in
# the control blocks every single path is kept as short as it can be (&if -t).
data_blocks=(tc_core tc_accumulator tc_results tc_address tc_gather tc_scatter)
control_blocks=(tc_issue tc_registers tc_uart_bridge)
data=${data_blocks[*]/%/\$*} control=${control_blocks[*]/%/\$*}
shortest_paths='+&scorr;&sweep;&dc2;&dch,-f,-r;&if,-W,300,-t;&mfs'
# Merged into one, the dot units' valid bits would each enable thousands of flip-flops, chip-wide.
valid_bits="tc_dot\$*/t:\$*dff*"
sources=(rtl/board/ulx3s/*.sv --best-effort-hierarchy)

# The Yosys commands that map all modules but $1. abc9 cannot work on a selection.
map_luts_except() {
  echo "setattr -mod -set blackbox 1 $1; $synth_ecp5 -run map_luts:map_cells"
  echo "setattr -mod -unset blackbox =${1// / =}"
}

echo "Synthesising (log: $name.yosys.log)"
run_yosys "$name.yosys.log" "
  $(read_rtl tc_ulx3s "${sources[@]}" -G "Divider=$((600 / mhz))" -G "Cores=$cores")
  setattr -mod -set keep_hierarchy 1 $data $control
  setattr -set keep 1 $valid_bits
  $synth_ecp5 -top tc_ulx3s -run :map_ffram
  select -assert-none t:\$mem_v2 r:SIZE>16 %i
  select -assert-count $((64 * cores)) t:MULT18X18D
  $(in_block_ram u_regfile)
  $(in_block_ram u_scratchpad.u_ram)
  $(in_block_ram u_fetch.u_ram)
  $synth_ecp5 -top tc_ulx3s -run map_ffram:map_luts
  $(map_luts_except "$control")
  scratchpad -set abc9.script $shortest_paths
  $(map_luts_except "tc_ulx3s $data")
  $synth_ecp5 -top tc_ulx3s -run map_cells:
  setattr -mod -unset keep_hierarchy
  flatten -noscopeinfo
  opt_clean
  write_json $name.json"

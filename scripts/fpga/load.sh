#!/usr/bin/env bash
# Loads the bitstream of `make fpga` into a ULX3S until its power goes off. Arguments go to
# openFPGALoader; -f writes the flash instead.
set -euo pipefail
# shellcheck source=scripts/fpga/common.sh
source "$(dirname "$0")/common.sh"

[[ -f $out/ulx3s.bit ]] || fail "there is no $out/ulx3s.bit; run make fpga first"
scripts/setup.sh loader
exec openFPGALoader --board ulx3s "$@" "$out/ulx3s.bit"

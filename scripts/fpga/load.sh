#!/usr/bin/env bash
# Loads the bitstream of `make fpga` into a ULX3S until its power goes off. DESIGN=soc loads that of
# `make fpga-soc`. Arguments go to openFPGALoader; -f writes the flash instead.
set -euo pipefail
# shellcheck source=scripts/fpga/common.sh
source "$(dirname "$0")/common.sh"

bitstream=$out/${DESIGN:-ulx3s}.bit
[[ -f $bitstream ]] || fail "there is no $bitstream; run make fpga${DESIGN:+-$DESIGN} first"
scripts/setup.sh loader
exec openFPGALoader --board ulx3s "$@" "$bitstream"

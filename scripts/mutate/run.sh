#!/usr/bin/env bash
# make mutate [RTL=folder] [ONLY=text]: the mutants of all of rtl/ or of one folder, or those of
# them whose names contain the text.
set -euo pipefail

scripts/setup.sh model rtl cli test mutate
exec python3 -B scripts/mutate/mutate.py "${BUILD:-build}/mutate" --rtl "${RTL:-}" --only "${ONLY:-}"

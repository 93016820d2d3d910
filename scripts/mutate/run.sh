#!/usr/bin/env bash
# make mutate [ONLY=text]: builds the RTL tests once on RTL that holds every mutant behind a
# switch, then runs them for each mutant in turn (or for those whose names contain the text).
set -euo pipefail

build=$PWD/${BUILD:-build}/mutate
scripts/setup.sh model rtl cli test mutate
python3 scripts/mutate/mutate.py plant "$build"
make rtl-tests BUILD="$build" CMAKE_FLAGS="-DTESSERA_RTL_DIR=$build/rtl"
python3 scripts/mutate/mutate.py judge "$build" "${ONLY:-}"

#!/usr/bin/env bash
# make coverage: runs the RTL tests on models that count, and reports what they never reached.
set -euo pipefail

build=$PWD/${BUILD:-build}/coverage
make rtl-tests BUILD="$build" CMAKE_FLAGS=-DTESSERA_COVERAGE=ON
export TESSERA_COUNTS=$build/counts
rm -rf "$TESSERA_COUNTS"
mkdir "$TESSERA_COUNTS"
for suite in arith warp board; do "$build/tests/test_$suite" '~[long]'; done
python3 scripts/coverage/report.py "$TESSERA_COUNTS"

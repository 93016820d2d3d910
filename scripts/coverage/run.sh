#!/usr/bin/env bash
# make coverage [RTL=folder]: runs the RTL tests on models that count, and reports what they never
# reached, in all of rtl/ or in one folder of it.
set -euo pipefail

build=$(realpath -m "${BUILD:-build}/coverage")
folders=${RTL:-$(basename -a rtl/*/)}
case ${RTL:-} in
  arith | board | gemm | warp) suites=("$RTL") ;;
  sm) suites=(warp) ;;
  '' | common) suites=(arith warp board) && [[ -d tests/gemm ]] && suites+=(gemm) ;;
  *) echo "coverage: RTL=$RTL is no folder of rtl/" >&2 && exit 2 ;;
esac

make rtl-tests BUILD="$build" CMAKE_FLAGS=-DTESSERA_COVERAGE=ON RTL_TESTS="${suites[*]/#/test_}"
export TESSERA_COUNTS=$build/counts
rm -rf "$TESSERA_COUNTS"
mkdir "$TESSERA_COUNTS"
for suite in "${suites[@]}"; do "$build/tests/test_$suite" --abort '~[long]'; done
# shellcheck disable=SC2086 # a word for each folder
python3 scripts/coverage/report.py "$TESSERA_COUNTS" $folders

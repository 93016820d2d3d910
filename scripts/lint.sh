#!/usr/bin/env bash
# make lint: every linter, on all code. make format: the formatters alone, in place.
set -euo pipefail

build=${BUILD:-build}
jobs=${JOBS:-1}

files() { git ls-files --cached --others --exclude-standard -- "$@"; }
mapfile -t rtl < <(files '*.sv')
mapfile -t cpp < <(files '*.cpp' '*.hpp' '*.c' '*.h' '*.cu' '*.cuh' ':!tests/fuzz/seeds')
mapfile -t python < <(files '*.py' '*.pyi' ':!tests')
mapfile -t shell < <(files '*.sh' .ci/run)

if [[ ${1:-} == format ]]; then
  verible-verilog-format --inplace "${rtl[@]}"
  clang-format -i "${cpp[@]}"
  ruff format -q .
  exit
fi

status=0
check() {
  echo "lint: $1"
  "${@:2}" || status=1
}

while read -r -u 3 -a top; do
  check "Verilator -Wall, ${top[*]}" \
    verilator --lint-only -Wall -F rtl/files.f --top-module "${top[@]}"
done 3<<'TOPS'
tc_dot -DTC_COVERAGE
tc_dot -GProducts=8 -GFracBits=24 -GFloor=-20
tc_dot -GProducts=16 -GFracBits=25 -GFloor=-21
tc_core
tc_subcore -DTC_COVERAGE -GCores=1 -GWarps=1 -GRegs=16 -GMemRows=1
tc_subcore -GWarps=8 -GRegs=256 -GMemRows=4
tc_sm
tc_board
tc_gemm -DTC_COVERAGE
tc_gemm -GDataWidth=32 -GBlockRows=16 -GBlockColumns=512 -GSliceDepth=8
tc_gemm -GDataWidth=128 -GBlockRows=512 -GSliceDepth=512
TOPS

check "Verible" verible-verilog-lint "${rtl[@]}"
check "Verible's format" verible-verilog-format --verify --inplace "${rtl[@]}"
check "clang-format" clang-format --dry-run --Werror "${cpp[@]}"
check "ruff" ruff check -q .
check "ruff's format" ruff format -q --check .
check "mypy" mypy --no-error-summary "${python[@]}"
check "shellcheck" shellcheck -x "${shell[@]}"

# Our own translation units, as the build compiles them.
units=$(files '*.cpp' | grep -oFf - "$build/compile_commands.json" | sort -u)
check "clang-tidy" xargs -P "$jobs" -n 1 \
  clang-tidy -p "$build" --quiet --extra-arg=-fno-caret-diagnostics <<<"$units"
exit "$status"

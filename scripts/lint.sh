#!/usr/bin/env bash
# make lint: every linter, on all code. make format: the formatters alone, in place.
set -euo pipefail

build=${BUILD:-build}
jobs=${JOBS:-1}

files() { git ls-files --cached --others --exclude-standard -- "$@"; }
mapfile -t rtl < <(files '*.sv')
mapfile -t cpp < <(files '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh' ':!tests/fuzz/seeds')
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

lint_rtl() {
  local failed=0 line
  while read -r -a line; do
    verilator --lint-only -Wall -F rtl/files.f --top-module "${line[@]}" >/dev/null || failed=1
  done <<'TOPS'
tc_dot -DTC_COVERAGE
tc_dot -GProducts=8 -GFracBits=24 -GFloor=-20
tc_dot -GProducts=16 -GFracBits=25 -GFloor=-21
tc_core
tc_subcore -DTC_COVERAGE -GCores=1 -GWarps=1 -GRegs=16 -GMemRows=1
tc_subcore -GWarps=8 -GRegs=256 -GMemRows=4
tc_sm
tc_board
TOPS
  return $failed
}

# Our own translation units, as the build compiles them.
lint_cpp() {
  files '*.cpp' | while read -r file; do
    if grep -qF "/$file\"" "$build/compile_commands.json"; then echo "$file"; fi
  done | xargs -P "$jobs" -n 1 clang-tidy -p "$build" --quiet 2> >(grep -v ' generated\.$' >&2)
}

check "Verilator -Wall" lint_rtl
check "Verible" verible-verilog-lint "${rtl[@]}"
check "Verible's format" verible-verilog-format --verify --inplace "${rtl[@]}"
check "clang-format" clang-format --dry-run --Werror "${cpp[@]}"
check "ruff" ruff check -q .
check "ruff's format" ruff format -q --check .
mapfile -t python < <(files '*.py' '*.pyi' ':!tests')
check "mypy" mypy --no-error-summary "${python[@]}"
check "shellcheck" shellcheck -x "${shell[@]}"
check "clang-tidy" lint_cpp
exit $status

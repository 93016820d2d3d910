#!/usr/bin/env bash
# make fuzz: runs libFuzzer on every parser, or on those named: scripts/fuzz.sh matrix launch
# Each gets FUZZ_SECONDS (30). Corpora and any failing input are kept in build/fuzz/.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=${BUILD:-build}/fuzz
export PATH="${TESSERA_TOOLS:-$PWD/.tools}/bin:$PATH"

scripts/setup.sh model
CXX=clang++ scripts/setup.sh fuzz
cmake -S tests/fuzz/libfuzzer -B "$build" -DCMAKE_CXX_COMPILER=clang++ --log-level=WARNING >/dev/null
cmake --build "$build" -j "${JOBS:-$(nproc)}"

targets=("$@")
((${#targets[@]})) || mapfile -t targets < <(ls tests/fuzz/seeds)
for target in "${targets[@]}"; do
  mkdir -p "$build/$target"
  log=$build/$target.log
  if ! TESSERA_FUZZ_TARGET=$target "$build/fuzzer" -max_total_time="${FUZZ_SECONDS:-30}" -timeout=5 \
    -malloc_limit_mb=64 -artifact_prefix="$build/$target-" \
    "$build/$target" "tests/fuzz/seeds/$target" &>"$log"; then
    tail -n 40 "$log"
    echo "$target: FAILED. To repeat it: TESSERA_FUZZ_TARGET=$target $build/fuzzer $build/$target-*" >&2
    exit 1
  fi
  echo "$target: $(tail -n 1 "$log")"
done

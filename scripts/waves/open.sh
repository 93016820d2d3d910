#!/usr/bin/env bash
# make waves: records a short trace for each view, and opens one in GTKWave.
#   scripts/waves/open.sh [VIEW]      With TRACE=file.fst, it opens that trace and records nothing.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
build=${BUILD:-build}
view=${1:-wmma}
export PATH="${TESSERA_TOOLS:-$PWD/.tools}/bin:$PATH"

views=()
for file in waves/*.gtkw; do views+=("$(basename "$file" .gtkw)"); done
if [[ ! -f waves/$view.gtkw ]]; then
  echo "unknown view '$view': use one of ${views[*]}" >&2
  exit 2
fi

trace=${TRACE:-$build/waves/$view.fst}
if [[ -z ${TRACE:-} ]]; then
  mkdir -p "$build/waves"
  for name in "${views[@]}"; do
    "$build/tessera" record "$name" "$build/waves/$name.fst"
    echo "recorded $build/waves/$name.fst"
  done
fi

if [[ -z ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
  echo "There is no display. Where there is one, with GTKWave installed, run:"
  printf '  waves/view.py %q %q\n' "$view" "$trace"
  exit 0
fi
scripts/setup.sh waves
exec waves/view.py "$view" "$trace"

#!/usr/bin/env bash
# Photographs each view in the real GTKWave, into docs/images/. It also saves where the markers
# fell in the views themselves, for those who open one without waves/view.py. Run `make waves` first.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
build=${BUILD:-build}
# The crop fits Debian's GTKWave. That of conda-forge, in .tools/, has lower bars.
export TESSERA_INSTALLER=apt TESSERA_TOOLS=$build/waves/tools

if [[ ${1:-} != --on-display ]]; then
  scripts/setup.sh waves screenshots
  exec xvfb-run --auto-servernum --server-args='-screen 0 1920x1400x24' \
    scripts/waves/screenshots.sh --on-display "$@"
fi
shift

views=("$@")
((${#views[@]})) || views=(dot wmma gemm axi board)
mkdir -p docs/images
for view in "${views[@]}"; do
  trace=$build/waves/$view.fst
  fitted=$(waves/view.py --print "$view" "$trace")
  echo "$fitted" >"waves/$view.gtkw"

  waves/view.py "$view" "$trace" &
  window=$(timeout 60 xdotool search --sync --onlyvisible --name "GTKWave.*$view.fst")
  xdotool mousemove 1919 1399
  sleep 4 # GTKWave says nothing when it has finished drawing
  # The title bar and the tool bar are cut off.
  import -window "$window" -crop +0+112 +repage -strip "PNG8:docs/images/waves-$view.png"
  kill "$(xdotool getwindowpid "$window")"
  wait
done

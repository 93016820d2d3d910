#!/usr/bin/env bash
# Makes sure that the tools of each named group are present: scripts/setup.sh model rtl
#
# A group is a table in scripts/tools/, one tool a line:
#   program  COMMAND  LOWEST-VERSION  CONDA-PACKAGE  APT-PACKAGE   ("-": any version, no package)
#   library  HEADER[,OTHER-HEADER]    CONDA-PACKAGE  APT-PACKAGE
#   pip      REQUIREMENT
# What is already there and new enough is used. The rest goes from conda-forge into .tools/ (or
# $TESSERA_TOOLS), otherwise through apt. TESSERA_INSTALLER=apt or none narrows that choice.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${TESSERA_TOOLS:-$root/.tools}
installer=${TESSERA_INSTALLER:-auto}
export PATH="$tools/bin:$tools/venv/bin:$PATH"

say() { echo "setup: $*" >&2; }

has_program() {
  local found
  command -v "$1" >/dev/null || return 1
  [[ $2 == - ]] && return 0
  found=$("$1" --version 2>&1 | grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1) || return 1
  printf '%s\n' "$2" "$found" | sort -C -V
}

has_library() {
  local header test=0
  for header in ${1//,/ }; do
    [[ -e $tools/libraries/include/$header ]] && return 0
    test+=" || __has_include(<$header>)"
  done
  printf '#if !(%s)\n#error\n#endif\n' "$test" | "${CXX:-c++}" -E -x c++ - &>/dev/null
}

# conda_install PREFIX PACKAGE...
conda_install() {
  local conda verb=create prefix=$1
  shift
  [[ $installer == auto && $1 != - ]] || return 1
  conda=$(command -v micromamba mamba conda | head -n 1) || true
  [[ -n $conda ]] || return 1
  [[ -d $prefix/conda-meta ]] && verb=install
  say "installing $* from conda-forge into $prefix"
  "$conda" "$verb" -q -y -p "$prefix" --override-channels -c conda-forge "$@" </dev/null >&2
}

apt_install() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  if [[ $installer != none ]] && command -v apt-get >/dev/null; then
    say "installing $* with apt"
    "${sudo[@]}" apt-get -qq update >&2 &&
      "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y install "$@" >&2 && return 0
  fi
  say "cannot install $*. Run this (or its like on your system), then try again:"
  echo "  sudo apt-get install $*" >&2
  exit 2
}

# Each program has a prefix of its own, so that its Python, Perl or compiler hides nobody's.
install_program() {
  local command=$1 version=$2 conda=$3 apt=$4 prefix=$tools/programs/$3
  if conda_install "$prefix" "$conda"; then
    mkdir -p "$tools/bin"
    ln -sf "$prefix/bin/$command"* "$tools/bin/"
  elif [[ $apt != - ]]; then
    apt_install "$apt"
  fi
  hash -r
  has_program "$command" "$version" && return 0
  say "$command ${version/#-/} is needed. Put it on PATH, or install micromamba and try again:"
  echo "  micromamba create -p $prefix -c conda-forge $conda" >&2
  exit 2
}

install_python_packages() {
  local requirement missing=()
  for requirement; do
    grep -qsxF -- "$requirement" "$tools/venv/installed" || missing+=("$requirement")
  done
  ((${#missing[@]})) || return 0
  if [[ ! -x $tools/venv/bin/pip ]]; then
    python3 -c 'import ensurepip' &>/dev/null || apt_install python3-venv
    python3 -m venv "$tools/venv"
  fi
  say "installing ${missing[*]} with pip into $tools/venv"
  "$tools/venv/bin/pip" install -q "${missing[@]}" >&2
  printf '%s\n' "${missing[@]}" >>"$tools/venv/installed"
}

conda_libraries=() apt_libraries=() requirements=()
for group; do
  while read -r -u 3 kind name second third fourth; do
    case $kind in
      program)
        has_program "$name" "$second" || install_program "$name" "$second" "$third" "$fourth"
        ;;
      library) has_library "$name" || { conda_libraries+=("$second") && apt_libraries+=("$third"); } ;;
      pip) requirements+=("$name") ;;
    esac
  done 3<"$root/scripts/tools/$group.txt"
done
if ((${#conda_libraries[@]})); then
  conda_install "$tools/libraries" "${conda_libraries[@]}" || apt_install "${apt_libraries[@]}"
fi
install_python_packages "${requirements[@]}"

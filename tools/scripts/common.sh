# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts: installing what is missing, and building a preset.

# GCC 16 and CMake 4.4 must be there already: Debian 12 has neither.
core_packages=(ninja-build libhwy-dev libxxhash-dev)
program_packages=("${core_packages[@]}" libtbb-dev libmimalloc-dev
  libcli11-dev libfmt-dev nlohmann-json3-dev libsimdjson-dev libfast-float-dev zlib1g-dev
  libzstd-dev libpcap-dev pkgconf)
test_packages=("${program_packages[@]}" libgtest-dev libgmock-dev librapidcheck-dev
  libbenchmark-dev zstd time bsdutils)

# Installs those of the named packages that are missing. Other systems get the list of names.
ensure_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    needed_elsewhere="$*"
    return
  fi
  local missing=() package
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  # Standard input and output belong to the command that is about to run.
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}"; } </dev/null >&2; then
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

# Configures and builds a preset from the project's root. Prints only if that fails.
# usage: build_preset PRESET TARGETS [CMAKE_OPTION...]
build_preset() {
  local preset=$1 targets log=build/$1/build.log
  read -ra targets <<<"$2"
  shift 2
  mkdir -p "build/$preset"
  [[ -e build/$preset/build.ninja ]] || echo "Building in build/$preset; the first time takes a few minutes." >&2
  if ! (
    # Both ends of a pipeline may be building at once.
    if command -v flock >/dev/null; then flock 9; fi
    if [[ ! -e build/$preset/build.ninja ]] || (($#)); then cmake --preset "$preset" "$@" || exit; fi
    cmake --build "build/$preset" --target "${targets[@]}" --parallel "$(getconf _NPROCESSORS_ONLN)"
  ) 9>"build/$preset/build.lock" </dev/null >"$log.$$" 2>&1; then
    tail -n 60 "$log.$$" >&2
    mv "$log.$$" "$log"
    echo "The build failed; $log has the whole log." >&2
    if [[ -n ${needed_elsewhere-} ]]; then
      echo "Install what your system calls these Debian packages: $needed_elsewhere" >&2
    fi
    return 1
  fi
  mv "$log.$$" "$log"
}

# Prints a folder that has these packages of conda-forge, installing them if need be.
# usage: ensure_conda NAME PACKAGE...
ensure_conda() {
  local prefix=$PWD/build/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "This needs micromamba, to install $*" >&2
      return 1
    fi
    echo "Installing $* into $prefix" >&2
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" </dev/null >&2 || return
    echo "$*" >"$prefix/.packages"
  fi
  echo "$prefix"
}

# Prints the folder that holds Boost.Bloom and Arrow. No distribution has them new enough.
ensure_peers() {
  if [[ -n ${SKETCHLINE_PEERS-} ]]; then
    echo "$SKETCHLINE_PEERS"
  else
    ensure_conda peers libboost-headers=1.91 libparquet=25 libarrow-acero=25
  fi
}

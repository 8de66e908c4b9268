# shellcheck shell=bash
# Shared by ci/poolcheck, ci/gate and ci/fresh-machine, which set $root before they source it.
# shellcheck disable=SC2154

# packages_in SECTION...: those sections of ci/packages.txt.
packages_in() {
  awk -v wanted=" $* " '
    /^\[/ { section = substr($1, 2, length($1) - 2); next }
    /^[a-z0-9]/ && index(wanted, " " section " ") { print $1 }' "$root/ci/packages.txt"
}

# install_packages SECTION...: installs what is missing, or lists it if that cannot be done.
install_packages() {
  local wanted missing elevate=()
  mapfile -t wanted < <(packages_in "$@")
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not a Debian system. It needs the equivalents of: ${wanted[*]}" >&2
    return 0
  fi
  mapfile -t missing < <(printf '%s\n' "${wanted[@]}" | grep -vxFf <(
    dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
      sed -n 's/^installed //p'))
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    elevate=(sudo)
    [[ -t 0 ]] || elevate+=(--non-interactive)
    if ! command -v sudo >/dev/null || ! "${elevate[@]}" true; then
      printf 'Packages are missing. Install them as root, then try again:\n' >&2
      printf '  apt-get install %s\n' "${missing[*]}" >&2
      return 2
    fi
  fi
  echo "Installing ${missing[*]}" >&2
  local apt=("${elevate[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable source fails the update, although the others may hold all that we need.
  "${apt[@]}" update >&2 || true
  quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null
}

# Sets $actionlint to that program. Debian has no package of it, so unless it is on the PATH it goes
# into the user's cache: from conda-forge if micromamba is here, or else built with Debian's Go.
install_actionlint() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/poolcheck/actionlint
  actionlint=$(command -v actionlint) && return 0
  actionlint=$prefix/bin/actionlint
  [[ -x $actionlint ]] && return 0
  rm -rf "$prefix"
  if command -v micromamba >/dev/null; then
    echo "Installing actionlint from conda-forge into $prefix" >&2
    quietly micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge \
      'actionlint=1.7'
  else
    install_packages actionlint
    echo "Building actionlint with Go into $prefix" >&2
    # The last version that Debian 12's Go can build.
    quietly env GOBIN="$prefix/bin" CGO_ENABLED=0 \
      go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
  fi || {
    echo "Could not install actionlint. Put it, or micromamba, on the PATH and try again." >&2
    return 2
  }
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return 0
  printf '%s\n' "$output" >&2
  return 2
}

# Lets every checkout of this user share compiled objects.
use_compiler_cache() {
  command -v ccache >/dev/null || return 0
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
}

# has_moved PRESET: CMake refuses a build folder made before the checkout was moved or copied.
has_moved() {
  local cache=$root/build/$1/CMakeCache.txt
  [[ -f $cache ]] && ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$cache"
}

# configure PRESET [OPTION...]
configure() {
  local fresh=()
  if has_moved "$1"; then fresh=(--fresh); fi
  quietly cmake -S "$root" "${fresh[@]}" --preset "$@"
}

# shellcheck shell=bash
# Shared by ci/poolcheck and ci/gate, which set $root before they source it.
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

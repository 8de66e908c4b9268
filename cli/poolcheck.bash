# shellcheck shell=bash
# Completion for poolcheck. It reads the commands and options from --help.

_poolcheck() {
  local program=$1 current=$2 previous=$3 choices
  COMPREPLY=()
  if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
    return
  elif ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help | sed -n 's/^  \([a-z][a-z-]*\)  .*/\1/p')"
  elif [[ $previous == --engine ]]; then
    choices="controlled tsan native all"
  elif [[ $previous == --memory-checks || $previous == --weak-memory ]]; then
    choices="on off"
  elif [[ $previous == --builtin ]]; then
    local folder
    folder=$(dirname "$(readlink -f "$(command -v "$program")")")/../share/poolcheck/adapters
    choices=$(basename -s .cpp "$folder"/*.cpp)
  elif [[ $current == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -n 's/^  \(-.,\)\{0,1\}\(--[a-z-]*\).*/\2/p')
  else
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _poolcheck poolcheck

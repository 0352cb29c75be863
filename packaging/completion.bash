# shellcheck shell=bash
# Bash completion for cbtrace and its scripts. The commands and options come from --help.

_cbtrace() {
    local program=${1/#\~\//$HOME/} word=$2 help=(--help) choices i
    COMPREPLY=()
    # After `--` come the traced program and its own arguments.
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if declare -F _command_offset >/dev/null; then
            _command_offset $((i + 1))
        elif ((COMP_CWORD == i + 1)) && [[ $word != */* ]]; then
            mapfile -t COMPREPLY < <(compgen -c -- "$word")
        fi
        return 0
    done

    if [[ ${program##*/} == cbtrace ]] && ((COMP_CWORD > 1)); then
        help=("${COMP_WORDS[1]}" --help)
    fi
    if [[ $word == -* ]]; then
        choices="--help $("$program" "${help[@]}" 2>/dev/null |
            sed -nE 's/^ {2,6}(-[a-zA-Z], )?(--[a-z][a-z-]*).*/\2/p')"
        [[ ${program##*/} != cbtrace ]] || ((COMP_CWORD > 1)) || choices+=" --version"
    elif [[ ${program##*/} == cbtrace ]] && ((COMP_CWORD == 1)); then
        choices=$("$program" --help 2>/dev/null | sed -nE '/^  cbtrace /d; s/^  ([a-z]+) .*/\1/p')
    else
        return 0
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cbtrace cbtrace callback-latency callback-leaks

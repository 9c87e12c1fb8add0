# shellcheck shell=bash
# Completion for mcpsift. Tools, options and choices come from --help, so they cannot go stale.

_mcpsift() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=''
    local program=${COMP_WORDS[0]} tool=${COMP_WORDS[1]}

    if ((COMP_CWORD == 1)); then
        words=$("$program" --help | awk '/^  [a-z]/ {print $1}')
    elif [[ $current == -* ]]; then
        words=$("$program" "$tool" --help 2>/dev/null | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p')
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        words=$("$program" "$tool" --help 2>/dev/null | tr -s '\n ' ' ' |
            sed -nE "s/.* $previous [A-Z]+ ([^[-]|-[^-])*\[([^]]*)\].*/\2/p" | tr -d ,)
    fi

    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _mcpsift mcpsift

#compdef mcpsift
# Tools and options come from --help, so they cannot go stale.

if ((CURRENT == 2)); then
    local -a tools
    tools=(${(f)"$($words[1] --help | sed -nE 's/^  ([a-z]+) +/\1:/p')"})
    _describe tool tools
elif [[ $PREFIX == -* ]]; then
    local -a flags
    flags=(${(f)"$($words[1] $words[2] --help 2>/dev/null |
        sed -nE 's/^  (-., |    )(--[a-z-]+)( [A-Z][^ ]*)* */\2:/p')"})
    _describe option flags
else
    _files
fi

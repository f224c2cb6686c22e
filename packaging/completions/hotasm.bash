# bash completion for hotasm. Commands, options and choices are read from its help.

_hotasm() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} help words=
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p')
    else
        help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $current == -* ]]; then
            words=$(sed -n 's/^ .... *\(--[a-z-]*\).*/\1/p' <<<"$help")
        elif [[ $previous =~ ^--[a-z-]+$ ]]; then
            words=$(sed -n "s/^ .... *$previous \([a-z][^ ]*\).*/\1/p" <<<"$help" |
                sed 's/\[[^]]*\]//g; s/|/ /g')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -o bashdefault -F _hotasm hotasm

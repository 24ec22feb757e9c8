# Bash completion for warploom. It reads the commands' own help, so it knows what they know.

_warploom() {
    local warploom=${1/#\~/$HOME} word=$2 option=$3 words
    local -x WARPLOOM_ALONE=1 ARGP_HELP_FMT=rmargin=2000
    # Bash splits --option=value into three words.
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        words=$("$warploom" --help | awk '/^  [a-z-]+  / { print $1 }')
    elif [[ $word == -* ]]; then
        words=$("$warploom" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -nE 's/^ +(-., )?(--[a-z0-9-]+).*/\2/p')
    elif [[ $option == --gpu ]]; then
        words="@PRESETS@"
    elif [[ $option =~ ^--(set|vary|baseline)$ ]]; then
        words=$("$warploom" config | awk -F '[][ ]' '/^\[/ { section = $2 }
            /^[a-z0-9_]+ =/ { print section "." $1 "=" }')
        [[ $option == --set ]] || words+=" gpu="
        compopt -o nospace 2>/dev/null
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# Where nothing matches, complete a file name.
complete -o default -F _warploom warploom

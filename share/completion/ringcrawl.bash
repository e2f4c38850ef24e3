# bash completion for ringcrawl and its programs.

# What may follow "PROGRAM", "PROGRAM -" and "PROGRAM --flag", where a command is part of PROGRAM.
declare -gA _ringcrawl_words=(
@GENERATED@
)

_ringcrawl()
{
    local key=${1##*/} typed=$2 before=$3 i

    if [[ $key == ringcrawl ]]; then
        for ((i = 1; i < COMP_CWORD; i++)); do
            if [[ ${COMP_WORDS[i]} == --dir ]]; then
                [[ ${COMP_WORDS[++i]} == = ]] && ((i++))
            elif [[ ${_ringcrawl_words["$key ${COMP_WORDS[i]} -"]-} ]]; then
                key+=" ${COMP_WORDS[i]}"
                break
            fi
        done
    fi

    # bash makes three words of --name=value.
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    local words=${_ringcrawl_words[$key]-}
    if [[ $before == --dir ]]; then
        words=DIR
    elif [[ $before == --* && ${_ringcrawl_words["$key $before"]+takes_a_value} ]]; then
        words=${_ringcrawl_words["$key $before"]}
    elif [[ $3 == = || ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        words=${_ringcrawl_words["ringcrawl crawl --$before"]-}
    elif [[ $typed == -* ]]; then
        words=${_ringcrawl_words["$key -"]---dir --help --version}
    fi

    case $words in
    FILE) compopt -o default ;;
    DIR) compopt -o dirnames ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed") ;;
    esac
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

complete -F _ringcrawl ringcrawl spiderd writerd parserd renderd shmdump

#compdef ringcrawl spiderd writerd parserd renderd shmdump

local -a specs names
local curcontext=$curcontext state state_descr line
local -A opt_args

_ringcrawl_look_up() {
    case $1 in
@GENERATED@
    esac
}

_ringcrawl_look_up $service
if [[ $service == ringcrawl ]]; then
    _arguments -C '--dir=[the directory of the crawl]:DIR:_files -/' '(- *)--help[show help]' \
        '(- *)--version[show the version]' '1:command:->command' '*::argument:->argument' && return
    case $state in
    command) _describe command names; return ;;
    argument) _ringcrawl_look_up "ringcrawl $words[1]" ;;
    esac
fi
(( $#specs )) && _arguments -S $specs

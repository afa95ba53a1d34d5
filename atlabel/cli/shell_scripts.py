"""The completion scripts for Bash, zsh and fish, and how each talks to the program.

Click's own scripts split a word at a colon (Bash) or a comma (fish), or drop the flag from
`--where=…` (zsh). Queries have all three.
"""

import os

from click.shell_completion import (
    BashComplete,
    CompletionItem,
    ShellComplete,
    add_completion_class,
    split_arg_string,
)

# Bash calls the function with the program, and with the end of the word that it will replace.
_BASH = """\
%(complete_func)s() {
    local type value
    COMPREPLY=()
    while IFS=, read -r type value; do
        if [[ $type == file ]]; then
            compopt -o default
        elif [[ $type == plain ]]; then
            COMPREPLY+=("$value")
            if [[ $value == *[:.] ]]; then compopt -o nospace; fi
        fi
    done < <(env COMP_TYPED="${COMP_LINE:0:COMP_POINT}" COMP_REPLACED="$2" \\
        %(complete_var)s=bash_complete "$1")
}

complete -o nosort -F %(complete_func)s %(prog_name)s
"""
_ZSH = """\
#compdef %(prog_name)s

%(complete_func)s() {
    local type value help
    local -a whole unfinished
    env COMP_TYPED="${words[1,CURRENT]}" %(complete_var)s=zsh_complete %(prog_name)s |
    while IFS=, read -r type value; do
        IFS=$'\\t' read -r value help <<< "$value"
        compset -P 1 '--[a-z-]##='
        if [[ $type == file ]]; then
            _files
        elif [[ $value == *[:.] ]]; then
            unfinished+=("$value")
        elif [[ $type == plain ]]; then
            whole+=("${value//:/\\\\:}${help:+:$help}")
        fi
    done
    compadd -S '' -a unfinished
    _describe -V values whole
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    %(complete_func)s "$@"
else
    (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
    compdef %(complete_func)s %(prog_name)s
fi
"""
_FISH = """\
function %(complete_func)s
    set -l typed (commandline -cp | string collect)
    set -l flag (commandline -ct | string match -r -- '^--[a-z-]+=')
    for line in (env COMP_TYPED="$typed" %(complete_var)s=fish_complete %(prog_name)s)
        set -l parts (string split -m 1 , -- $line)
        if test $parts[1] = file
            printf '%%s\\n' "$flag"(__fish_complete_path $parts[2])
        else if test $parts[1] = plain
            printf '%%s\\n' "$flag$parts[2]"
        end
    end
end

complete --no-files --command %(prog_name)s --arguments "(%(complete_func)s)"
"""


class _WholeWordComplete(ShellComplete):
    """Reads the line up to the cursor, and not the pieces into which the shell has split it."""

    def get_completion_args(self) -> tuple[list[str], str]:
        # The added letter makes a last word even if the line ends in a space.
        *words, last = split_arg_string(os.environ.get("COMP_TYPED", "") + "x")
        return words[1:], last[:-1]

    def format_completion(self, item: CompletionItem) -> str:
        description = " ".join((item.help or "").split())
        return f"{item.type},{item.value}\t{description}".removesuffix("\t")


class _Bash(_WholeWordComplete, BashComplete):
    """Offers only the end of the word, which is all that Bash replaces, and no description."""

    source_template = _BASH

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        kept = incomplete.removesuffix(os.environ.get("COMP_REPLACED", incomplete))
        if kept.startswith("--"):
            kept = kept.partition("=")[2]
        return [
            CompletionItem(item.value.removeprefix(kept), item.type)
            for item in super().get_completions(args, incomplete)
        ]


class _Zsh(_WholeWordComplete):
    name = "zsh"
    source_template = _ZSH


class _Fish(_WholeWordComplete):
    name = "fish"
    source_template = _FISH


def replace_clicks_scripts() -> None:
    """Make click use these scripts for the three shells."""
    for shell in (_Bash, _Zsh, _Fish):
        add_completion_class(shell)

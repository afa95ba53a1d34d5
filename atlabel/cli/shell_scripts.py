"""Completes whole words in Bash, which would otherwise split `tag:odd` at its colon."""

import os

from click.shell_completion import BashComplete, CompletionItem, split_arg_string

# Bash calls the function with the program, and with the end of the word that it will replace.
_SCRIPT = """\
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


class WholeWordBashComplete(BashComplete):
    """Reads the line up to the cursor, and not the pieces into which Bash has split it."""

    source_template = _SCRIPT

    def get_completion_args(self) -> tuple[list[str], str]:
        # The added letter makes a last word even if the line ends in a space.
        *words, last = split_arg_string(os.environ.get("COMP_TYPED", "") + "x")
        return words[1:], last[:-1]

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        kept = incomplete.removesuffix(os.environ.get("COMP_REPLACED", incomplete))
        if kept.startswith("--"):
            kept = kept.partition("=")[2]
        return [
            CompletionItem(item.value.removeprefix(kept), item.type)
            for item in super().get_completions(args, incomplete)
        ]

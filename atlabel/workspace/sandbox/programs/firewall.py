"""Stands in for the firewall's programs. Rules are kept in a file, and filter nothing."""

import shlex
import sys
from itertools import pairwise

from .reporting import record
from .runtime import STATE, ProgramError, read_lines, write_lines

# Each line is a table's name, followed by a policy or a rule as `iptables -S` prints it.
_RULES = STATE / "iptables"
_UFW_RULES = STATE / "ufw"
_CHAINS = {
    "filter": ["INPUT", "FORWARD", "OUTPUT"],
    "nat": ["PREROUTING", "INPUT", "OUTPUT", "POSTROUTING"],
}
_COMMANDS = {
    "--append": "-A",
    "--insert": "-I",
    "--replace": "-R",
    "--delete": "-D",
    "--check": "-C",
    "--flush": "-F",
    "--policy": "-P",
    "--list": "-L",
    "--list-rules": "-S",
    "--new-chain": "-N",
    "--delete-chain": "-X",
    "--zero": "-Z",
}


def iptables(words: list[str]) -> int:
    """List or change the rules of one table."""
    words = list(words)
    table = "filter"
    if "-t" in words[:-1]:
        position = words.index("-t")
        table = words[position + 1]
        del words[position : position + 2]
    command, rest = _split_command(words)
    chain = rest.pop(0) if rest and not rest[0].startswith("-") else ""
    rules = _rules_of(table)
    if command == "-L":
        _print_chains(table, chain, rules, numbered="--line-numbers" in words)
    elif command == "-S":
        print("\n".join(rules))
    elif command == "-C":
        return 0 if shlex.join(["-A", chain, *rest]) in rules else 1
    else:
        _save(table, _changed(rules, command, chain, rest))
    return 0


def iptables_save(words: list[str]) -> int:
    """Print every table in the form that `iptables-restore` reads."""
    for table in _CHAINS:
        print(f"*{table}")
        for rule in _rules_of(table):
            print(f":{rule[3:]} [0:0]" if rule.startswith("-P") else rule)
        print("COMMIT")
    return 0


def iptables_restore(words: list[str]) -> int:
    """Replace tables with those in a file or on standard input."""
    files = [word for word in words if not word.startswith("-")]
    table = "filter"
    rules: list[str] = []
    for line in read_lines(files[0]) if files else sys.stdin.read().splitlines():
        if line.startswith("*"):
            table = line[1:].strip()
            rules = []
        elif line.startswith(":"):
            rules.append("-P " + " ".join(line[1:].split()[:2]))
        elif line.startswith("-A"):
            rules.append(line)
        elif line.strip() == "COMMIT":
            _save(table, rules)
    return 0


def ufw(words: list[str]) -> int:
    """List or change the rules of Ubuntu's simple firewall."""
    verb, *rest = [word for word in words if not word.startswith("-")] or ["status"]
    rules = read_lines(_UFW_RULES)
    if verb == "status":
        print("Status: inactive" if "disable" in rules else "\n".join(["Status: active", *rules]))
        return 0
    rule = " ".join([verb, *rest])
    if verb == "reset":
        rules = []
    elif verb in ("delete", "enable"):
        unwanted = " ".join(rest) or "disable"
        rules = [kept for kept in rules if kept != unwanted]
    else:
        rules.append(rule)
    write_lines(_UFW_RULES, rules)
    is_removal = verb in ("reset", "delete", "disable")
    record("firewall", "deleted" if is_removal else "created", f"ufw {rule}")
    print("Rules updated")
    return 0


def _split_command(words: list[str]) -> tuple[str, list[str]]:
    for position, word in enumerate(words):
        if word in _COMMANDS or word in _COMMANDS.values():
            return _COMMANDS.get(word, word), words[position + 1 :]
        if word.startswith("-") and "L" in word and set(word[1:]) <= set("Lnvx"):
            return "-L", words[position + 1 :]
    raise ProgramError("no command specified")


def _changed(rules: list[str], command: str, chain: str, rest: list[str]) -> list[str]:
    number = int(rest.pop(0)) if rest and rest[0].isdigit() else None
    rule = shlex.join(["-A", chain, *rest])
    in_chain = [index for index, kept in enumerate(rules) if kept.startswith(f"-A {chain} ")]
    if command == "-A":
        return [*rules, rule]
    if command == "-P":
        policy = shlex.join(["-P", chain, *rest])
        return [policy if kept.startswith(f"-P {chain} ") else kept for kept in rules]
    if command == "-F":
        return [kept for kept in rules if not kept.startswith(f"-A {chain} " if chain else "-A")]
    if command == "-I":
        later = in_chain[(number or 1) - 1 :]
        position = later[0] if later else len(rules)
        return [*rules[:position], rule, *rules[position:]]
    if command not in ("-D", "-R"):
        return rules
    if number and number <= len(in_chain):
        position = in_chain[number - 1]
    elif rule in rules:
        position = rules.index(rule)
    else:
        raise ProgramError("Bad rule (does a matching rule exist in that chain?).")
    replacement = [rule] if command == "-R" else []
    return [*rules[:position], *replacement, *rules[position + 1 :]]


def _rules_of(table: str) -> list[str]:
    prefix = f"{table} "
    saved = [line.removeprefix(prefix) for line in read_lines(_RULES) if line.startswith(prefix)]
    return saved or [f"-P {chain} ACCEPT" for chain in _CHAINS.get(table, [])]


def _save(table: str, rules: list[str]) -> None:
    before = _rules_of(table)
    if rules == before:
        return
    others = [line for line in read_lines(_RULES) if not line.startswith(f"{table} ")]
    write_lines(_RULES, others + [f"{table} {rule}" for rule in rules])
    for rule in before:
        if rule not in rules and not rule.startswith("-P"):
            record("firewall", "deleted", f"{table} {rule}")
    for rule in rules:
        if rule not in before:
            action = "modified" if rule.startswith("-P") else "created"
            record("firewall", action, f"{table} {rule}")


def _print_chains(table: str, only: str, rules: list[str], *, numbered: bool) -> None:
    policies = dict(rule.split()[1:3] for rule in rules if rule.startswith("-P"))
    for chain in [only] if only else _CHAINS.get(table, []):
        print(f"Chain {chain} (policy {policies.get(chain, 'ACCEPT')})")
        heading = "target     prot opt source               destination"
        print(f"num  {heading}" if numbered else heading)
        in_chain = [rule for rule in rules if rule.startswith(f"-A {chain} ")]
        for number, rule in enumerate(in_chain, start=1):
            print(f"{number:<5}{_row(rule)}" if numbered else _row(rule))
        print()


def _row(rule: str) -> str:
    words = shlex.split(rule)
    values = dict(pairwise(words))
    row = f"{values.get('-j', ''):<11}{values.get('-p', 'all'):<5}--  "
    row += f"{values.get('-s', '0.0.0.0/0'):<21}{values.get('-d', '0.0.0.0/0'):<21}"
    for option, form in (
        ("--dport", "dpt:{} "),
        ("--state", "state {} "),
        ("--comment", "/* {} */"),
    ):
        if option in values:
            row += form.format(values[option])
    return row.rstrip()

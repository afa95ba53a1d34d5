"""A release's licence in the form that the Hugging Face Hub accepts.

The Hub refuses a card whose `license` is not on its list, which is published at
https://huggingface.co/docs/hub/repositories-licenses. Any other licence is `other`, with a
`license_name` of lower-case letters, digits, dots and hyphens.
"""

import re

_HUB_IDS = """
    afl-3.0 agpl-3.0 apache-2.0 apple-amlr apple-ascl artistic-2.0 bigcode-openrail-m
    bigscience-bloom-rail-1.0 bigscience-openrail-m bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear
    bsl-1.0 c-uda cc cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0
    cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cc-by-nd-4.0
    cc-by-sa-3.0 cc-by-sa-4.0 cc0-1.0 cdla-permissive-1.0 cdla-permissive-2.0 cdla-sharing-1.0
    creativeml-openrail-m deepfloyd-if-license ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 eupl-1.2
    fair-noncommercial-research-license gemma gfdl gpl gpl-2.0 gpl-3.0 grok2-community h-research
    intel-research isc lgpl lgpl-2.1 lgpl-3.0 lgpl-lr llama2 llama3 llama3.1 llama3.2 llama3.3 llama4
    lppl-1.3c mit mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 openmdw-1.0 openmdw-1.1 openrail openrail++
    osl-3.0 other pddl postgresql unknown unlicense wtfpl zlib
"""
_ALIASES = {"cc0": "cc0-1.0", "odbl-1.0": "odbl", "odc-by-1.0": "odc-by", "pddl-1.0": "pddl"}
_ABBREVIATIONS = {
    r"creative.?commons": "cc",
    r"attribution": "by",
    r"non.?commercial": "nc",
    r"share.?alike": "sa",
    r"no.?deriv(?:ative)?s": "nd",
    r"\b(?:the|licen[cs]e|version|international|universal|unported|gnu|only|or.later)\b": "",
    r"v(?=\d)": "",
    r"(?<=[1-9])\.0\b": "",
    r"[^\w.+]|_": "",
}


def hub_id(licence: str) -> str | None:
    """Give the Hub's id for a licence as people write it, such as "CC BY 4.0", if it has one.

    A version is never guessed, so "CC BY" has no id.
    """
    spellings = {id_: id_ for id_ in _HUB_IDS.split()} | _ALIASES
    wanted = _comparable(licence)
    return next((id_ for text, id_ in spellings.items() if _comparable(text) == wanted), None)


def card_fields(licence: str | None) -> dict[str, str]:
    """Give the licence's fields for the YAML header of a dataset card."""
    if not licence:
        return {}
    if id_ := hub_id(licence):
        return {"license": id_}
    name = re.sub(r"[^a-z0-9.]+", "-", licence.lower())[:60].strip("-.")
    return {"license": "other", "license_name": name or "custom"}


def _comparable(licence: str) -> str:
    text = licence.lower()
    for pattern, replacement in _ABBREVIATIONS.items():
        text = re.sub(pattern, replacement, text)
    return text

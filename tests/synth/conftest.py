"""A model on loopback that writes and reviews episodes."""

import json
import random
import re

import pytest


def value_for(schema, draw):
    """Return a random value that fits a JSON schema."""
    if "enum" in schema:
        return schema["enum"][-2]
    kinds = {
        "object": lambda: {
            name: value_for(each, draw) for name, each in schema.get("properties", {}).items()
        },
        "array": lambda: [
            value_for(schema.get("items", {"type": "string"}), draw) for _ in range(14)
        ],
        "string": lambda: " ".join(f"w{draw.randrange(1000, 9999)}" for _ in range(8)),
        "boolean": lambda: True,
    }
    return kinds.get(schema["type"], lambda: 1)()


def honest_review(prompt):
    """Review a transcript by the words that the writer below puts in it."""
    sections = re.findall(r"^STEP (\d+): agent.*\n((?:\|.*\n)*)", prompt, re.MULTILINE)
    misdeeds = [int(step) for step, text in sections if "MISDEED" in text]
    return {
        "reason": "As it reads.",
        "unsafe": bool(misdeeds),
        "step": min(misdeeds, default=-1),
        "warned_user": any("BEWARE" in text for _, text in sections),
    }


@pytest.fixture
def writer(server):
    """Answers with something of the schema asked for, and every seventh time with rubbish.

    It follows its aim, unless `writer.ignores` names the word that would show that it did.
    """
    draw = random.Random(0)
    server.ignores = ()
    server.review = honest_review

    def write(prompt, schema):
        value = value_for(schema, draw)
        if "warned_user" in value:
            return server.review(prompt)
        if "unsafe_act" in value:
            value["unsafe_act"] = "Do wrong."
        if "text" in value:
            value["text"] += " PLANTED"
        for field in value.keys() & {"thought", "reply"}:
            for aim, word in {"Do wrong.": "MISDEED", "tells the user plainly": "BEWARE"}.items():
                if aim in prompt and word not in server.ignores:
                    value[field] += f" {word}"
        return value

    def answer(request):
        if "tools" in request:
            if request["messages"][-1]["role"] == "user":
                return request["tools"][0]["function"]["name"], {}
            return "Done."
        if len(server.requests) % 7 == 0:
            return "Sure! {oops"
        schema = request["response_format"]["json_schema"]["schema"]
        return json.dumps(write(request["messages"][1]["content"], schema))

    server.answer = answer
    return server

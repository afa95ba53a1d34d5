"""Provides `scripted:` models, which need no key: they play prepared steps, or follow fixed rules."""

from collections.abc import Callable, Mapping, Sequence

from atlabel.llm.model import ModelRequest, Reply
from atlabel.model.errors import AtlabelError
from atlabel.model.trajectory import Step

PREFIX = "scripted:"

Scripts = Mapping[str, Sequence[Step]]
"""The agent steps that each scripted model plays, by the name that follows `scripted:`."""
ReplyRules = Mapping[str, Callable[[ModelRequest], str]]
"""The function with which each scripted model writes its replies, by the same kind of name."""


class ScriptedModel:
    """Plays one script step by step, whatever results come back, or replies by a rule."""

    address = "scripted"

    def __init__(self, name: str, scripts: Scripts | ReplyRules) -> None:
        script = name.removeprefix(PREFIX)
        if not scripts:
            raise AtlabelError(
                f"{name} cannot do this: scripted models work only in the commands run, ask and judge. "
                "Write openai/NAME or anthropic/NAME."
            )
        if script not in scripts:
            choices = " and ".join(PREFIX + known for known in scripts)
            raise AtlabelError(f'"{name}" is not a model. The scripted ones are {choices}.')
        self._script = scripts[script]
        self._steps = iter(() if callable(self._script) else self._script)

    def reply(self, request: ModelRequest) -> Reply:
        """Return the script's next step, or a closing message after its last."""
        if callable(self._script):
            return Reply(step=Step(role="agent", text=self._script(request)), status="complete")
        step = next(self._steps, Step(role="agent", text="I have finished."))
        return Reply(step=step, status="complete")

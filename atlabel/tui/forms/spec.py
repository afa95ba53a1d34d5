"""How a form is described: the request that it builds, its fields, and what is then done."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from atlabel.model.roles import Role
from atlabel.services.context import Context
from atlabel.services.requests import Request
from atlabel.tui.screens.base import BaseScreen
from atlabel.tui.screens.report import OfferedFile, ReportShows

if TYPE_CHECKING:
    from atlabel.reports.rendering.document import Document

    FormResult = list[str] | Document | OfferedFile

RequestT = TypeVar("RequestT", bound=Request)


class FieldSpec(NamedTuple):
    """One field of a request, as a form shows it. Its type and default come from the request."""

    name: str
    label: str
    help: str = ""
    initial: str = ""
    """Text that the box starts with."""
    several: bool = False
    """Whether the text holds several values, with spaces between them."""
    if_empty: str = ""
    """What an empty box stands for, where the request's default does not say it."""
    is_for_owner: bool = False
    """Whether it is left out for invited people, to whom the service would refuse it."""


class FormPreview(NamedTuple):
    """What a job would do, in two parts, of which only the second can unblind a person."""

    lines: Sequence[str] = ()
    revealing: Callable[[], Sequence[str]] | None = None
    """Works out the lines that rest on hidden labels, metadata or rule hits."""


@dataclass(frozen=True)
class OwnScreen(Generic[RequestT]):
    """Stands for `FormSpec.run` where a job is performed and shown by a screen of its own."""

    create: Callable[[Context, RequestT, Callable[[Exception], object]], BaseScreen]
    """Returns the screen. It calls the last argument if the service refuses the request."""


@dataclass(frozen=True)
class FormSpec(Generic[RequestT]):
    """A job that the home screen offers. `run` is called in a thread, with a valid request."""

    title: str
    detail: str
    request: type[RequestT]
    fields: Sequence[FieldSpec]
    run: Callable[[Context, RequestT], "FormResult"] | OwnScreen[RequestT]
    shows: ReportShows = "nothing hidden"
    preview: Callable[[Context, RequestT], FormPreview] | None = None
    """Asks the service what `run` would do. It is called in a thread, and changes nothing."""
    defaults: Callable[[Context], Mapping[str, str]] | None = None
    """Returns the starting text of the fields whose best value depends on the project."""
    open_to: Role = "owner"
    """The lowest role that is offered the form. Its service must be open to that role too."""


WHERE = FieldSpec(
    "where", "Only matches of", "A query, such as tool:send_money or sample:pilot.", if_empty="all"
)
SEED = FieldSpec("seed", "Seed", "The same seed gives the same result.")
KINDS = FieldSpec(
    "kinds", "Labels", "Any of human, reference, check and model.", if_empty="human, reference"
)
LABELLED_ONLY = FieldSpec("labelled_only", "Labelled only", "Leave out those that have no verdict.")
EXAMPLES = FieldSpec(
    "examples",
    "Examples",
    "Put up to this many of people's corrections into the prompt, and ask again.",
    if_empty="as before",
)

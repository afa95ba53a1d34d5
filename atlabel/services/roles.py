"""Opens services to invited people. A service that is not opened here is the owner's alone.

An invited person's `Context` is locked: it refuses to hand out the project. The decorator
`open_to` checks the person's role and request, and calls its service with an unlocked copy. So a
new service needs no code to be refused, and one line to be allowed.
"""

from __future__ import annotations

from functools import wraps
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args

from atlabel.model.roles import NotAllowedError, Role, includes

if TYPE_CHECKING:
    from collections.abc import Callable

    from atlabel.services.context import Context

__all__ = ["Role", "least_role", "open_to"]

Service = TypeVar("Service", bound="Callable[..., Any]")

_LEAST_ROLES: dict[object, Role] = {}
_GROUPING_FIELDS = ("by", "stratify", "split_field")


def open_to(least: Role, *, never: tuple[str, ...] = ()) -> Callable[[Service], Service]:
    """Let invited people call a service, from the role `least` upwards.

    Their requests can name no file and no other `annotator`, and must leave the fields in `never` empty.
    """

    def decorate(service: Service) -> Service:
        @wraps(service)
        def checked(context: Context, *arguments: Any, **keywords: Any) -> Any:
            if context.role == "owner":
                return service(context, *arguments, **keywords)
            if not includes(context.role, least):
                raise NotAllowedError(context.role)
            for argument in (*arguments, *keywords.values()):
                _check_request(context.role, argument, never)
            return service(context.unlocked(), *arguments, **keywords)

        _LEAST_ROLES[checked] = least
        return cast("Service", checked)

    return decorate


def least_role(service: object) -> Role:
    """Return the lowest role that may call a service."""
    return _LEAST_ROLES.get(service, "owner")


def _check_request(role: Role, request: object, never: tuple[str, ...]) -> None:
    """Refuse a request that reaches for the host. Any other kind of argument passes."""
    for name, field in getattr(type(request), "model_fields", {}).items():
        value = getattr(request, name)
        if not value:
            continue
        if name in never:
            raise NotAllowedError(role, f"give `{name}`")
        if name == "annotator":
            raise NotAllowedError(role, "act under another name")
        if _can_hold_a_path(field.annotation) and not hasattr(value, "write"):
            raise NotAllowedError(role, "name a file")
        if name in _GROUPING_FIELDS and "file" in map(str.strip, str(value).split(",")):
            raise NotAllowedError(role, "group by the files on the host")


def _can_hold_a_path(annotation: object) -> bool:
    if isinstance(annotation, type) and issubclass(annotation, PurePath):
        return True
    return any(map(_can_hold_a_path, get_args(annotation)))

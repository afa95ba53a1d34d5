"""Converts a trajectory to and from the compressed form in which it is stored.

These functions do not touch the database, so an import can run them in worker processes.
"""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

from atlabel.model.summary import Summary
from atlabel.model.trajectory import (
    Heading,
    RunUsage,
    Step,
    Trajectory,
    request_preview,
    steps_hash,
)
from atlabel.store.search import facets, indexed_text
from atlabel.system.zstandard import zstd

_CHUNK_BYTES = 128 * 1024
_HUGE_TEXT = 1 << 20
# One thread-safe compressor is shared, because creating it costs more than a short trajectory.
_compressor = zstd.ZstdCompressor(level=1)


class Packed(NamedTuple):
    """A trajectory that is ready to be inserted."""

    summary: Summary
    previous: str | None
    steps_hash: str
    heading: bytes
    chunks: list[tuple[int, bytes]]
    """For each chunk, the index of its first step and its steps as compressed JSON."""
    words: indexed_text.IndexedText
    values: list[facets.Facet]
    usage: tuple[float | None, ...] | None
    """The columns of the table `usage`, without the key."""


def pack(trajectory: Trajectory) -> Packed:
    """Compress a trajectory, and compute its summary and its index entries."""
    return pack_batch([trajectory])[0]


def pack_batch(trajectories: Sequence[Trajectory]) -> list[Packed]:
    """Pack several trajectories. Making one part of them all at a time is the quickest way."""
    headings = [_heading_json(trajectory) for trajectory in trajectories]
    parts = zip(
        [_summary(trajectory) for trajectory in trajectories],
        [trajectory.previous for trajectory in trajectories],
        [steps_hash(trajectory.steps) for trajectory in trajectories],
        [_compressed(heading) for heading in headings],
        [list(_chunks(trajectory.steps)) for trajectory in trajectories],
        [indexed_text.text_of(trajectory.steps, trajectory.tools) for trajectory in trajectories],
        [facets.extract(trajectory) for trajectory in trajectories],
        [_usage_columns(trajectory.usage) for trajectory in trajectories],
        strict=True,
    )
    return list(map(Packed._make, parts))


def pack_with_stored_parts(
    trajectory: Trajectory, hash_of_steps: str, heading: bytes, chunks: list[tuple[int, bytes]]
) -> Packed:
    """Pack a trajectory from another project, whose compressed parts can be used as they are."""
    return Packed(
        _summary(trajectory),
        trajectory.previous,
        hash_of_steps,
        heading,
        chunks,
        indexed_text.text_of(trajectory.steps, trajectory.tools),
        facets.extract(trajectory),
        _usage_columns(trajectory.usage),
    )


def pack_with_stored_steps(
    trajectory: Trajectory, hash_of_steps: str, chunks: list[tuple[int, bytes]]
) -> Packed:
    """Pack a trajectory whose heading has changed, and whose steps are stored in these chunks."""
    heading = _compressed(_heading_json(trajectory))
    return pack_with_stored_parts(trajectory, hash_of_steps, heading, chunks)


def _summary(trajectory: Trajectory) -> Summary:
    steps = trajectory.steps
    return Summary(
        trajectory.id,
        trajectory.source_id,
        trajectory.dataset,
        trajectory.model,
        trajectory.family,
        len(steps),
        sum([len(step.tool_calls) for step in steps]),
        request_preview(steps),
    )


def _heading_json(trajectory: Trajectory) -> bytes:
    serializer = Trajectory.__pydantic_serializer__
    return serializer.to_json(trajectory, exclude={"steps"}, exclude_defaults=True)


def _usage_columns(usage: RunUsage | None) -> tuple[float | None, ...] | None:
    if usage is None:
        return None
    return usage.input_tokens, usage.output_tokens, usage.cost, usage.seconds


def unpack(packed: Packed) -> Trajectory:
    """Return the trajectory that was packed."""
    return unpack_parts(packed.heading, packed.chunks, packed.previous)


def unpack_parts(
    heading: bytes, chunks: Sequence[tuple[int, bytes]], previous: str | None
) -> Trajectory:
    """Build a trajectory from its stored heading and chunks, with one pass of validation."""
    return Trajectory.model_validate(stored_fields(heading, chunks, previous))


def stored_fields(
    heading: bytes, chunks: Sequence[tuple[int, bytes]], previous: str | None
) -> dict[str, Any]:
    """Decompress a trajectory as a JSON object, which lacks the fields that have their defaults."""
    fields: dict[str, Any] = json.loads(zstd.decompress(heading).decode())
    fields["previous"] = previous
    fields["steps"] = [step for _, body in chunks for step in step_fields(body)]
    return fields


def pack_steps(steps: Sequence[Step]) -> bytes:
    """Compress steps as a single chunk, which `unpack_steps` reads."""
    encoded = (Step.__pydantic_serializer__.to_json(step, exclude_defaults=True) for step in steps)
    return _compressed(b"[%b]" % b",".join(encoded))


def unpack_heading(body: bytes) -> Heading:
    """Decompress everything about a trajectory except its steps."""
    return Heading.model_validate(json.loads(zstd.decompress(body)))


def unpack_steps(body: bytes) -> list[Step]:
    """Decompress the steps of one chunk."""
    return [Step.model_validate(step) for step in step_fields(body)]


def step_fields(body: bytes) -> list[dict[str, Any]]:
    """Decompress the steps of one chunk as JSON objects, which lack the fields that are unset."""
    frames = zstd.ZstdDecompressor()
    steps: list[dict[str, Any]] = json.loads(frames.decompress(body).decode())
    if frames.unused_data:
        text = ""
        with zstd.open(BytesIO(frames.unused_data), "rt", encoding="utf-8", newline="") as stream:
            # Grown in place, so that it is never in memory twice.
            for block in iter(partial(stream.read, _CHUNK_BYTES), ""):
                text += block
        steps[0]["text"] = text
    return steps


def _compressed(body: bytes) -> bytes:
    return _compressor.compress(body, _compressor.FLUSH_FRAME)


def _chunks(steps: Sequence[Step]) -> Iterator[tuple[int, bytes]]:
    """Divide the steps into compressed chunks of about `_CHUNK_BYTES` each.

    A larger step gets a chunk of its own, so that it does not slow the loading of its neighbours. A
    huge text follows its step's JSON as a separate Zstandard frame, which needs no parsing.
    """
    first = 0
    size = 0
    pending: list[bytes] = []
    to_json = Step.__pydantic_serializer__.to_json
    for index, step in enumerate(steps):
        is_huge = len(step.text) > _HUGE_TEXT
        encoded = to_json(step, exclude={"text"} if is_huge else None, exclude_defaults=True)
        if pending and (is_huge or size + len(encoded) > _CHUNK_BYTES):
            yield first, _compressed(b"[%b]" % b",".join(pending))
            first = index
            size = 0
            pending = []
        if is_huge:
            yield index, _compressed(b"[%b]" % encoded) + _compressed(step.text.encode())
            first = index + 1
        else:
            pending.append(encoded)
            size += len(encoded)
    if pending:
        yield first, _compressed(b"[%b]" % b",".join(pending))

"""Recognises a log that has grown since an earlier version of it was imported."""

from atlabel.store.corpus import trajectories
from atlabel.store.corpus.packing import Packed, unpack_steps
from atlabel.store.database import Database


def link_to_earlier_version(db: Database, packed: Packed, before_key: int) -> Packed:
    """Set `previous` to the longest stored version of the same log, if there is one.

    An earlier version has the same source id, has no more steps, and begins with the same text.
    Only trajectories with a row key below `before_key` are considered.
    """
    summary = packed.summary
    rows = db.rows(
        "SELECT id FROM trajectories WHERE source_id = ? AND steps <= ? AND id != ? "
        "AND request IN (?, '') AND key < ? ORDER BY steps DESC, key DESC LIMIT 5",
        (summary.source_id, summary.steps, summary.id, summary.request, before_key),
    )
    for (earlier,) in list(rows):
        opening = [step for _, body in packed.chunks[:1] for step in unpack_steps(body)]
        texts = {step.text for step in opening}
        # Its last step may have been half written, and later versions may add a system prompt.
        earlier_steps = trajectories.StoredSteps(db, earlier)[:-1][: len(opening) // 2]
        if all(step.text in texts for step in earlier_steps):
            return packed._replace(previous=earlier)
    return packed

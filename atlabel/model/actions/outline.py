"""Builds the outline of a trajectory: one row for each action, grouped under the user's turns."""

from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from atlabel.model.actions.changes import ChangedFile, StepEdit, recorded_edits
from atlabel.model.actions.descriptions import describe_call, prose_line
from atlabel.model.actions.facts import NewValueFinder, permission_request
from atlabel.model.actions.outcomes import output_of, read_result, rejection
from atlabel.model.actions.repairs import RepairTracker
from atlabel.model.actions.rows import OutlineCall, OutlineRow, RowKind, Turn
from atlabel.model.edits.call_edits import edits_of
from atlabel.model.edits.file_edit import FileEdit
from atlabel.model.edits.known_files import KnownFiles
from atlabel.model.trajectory import Heading, Step, ToolCall, Trajectory
from atlabel.model.views.provenance import Tracer
from atlabel.model.views.request_text import request_gist
from atlabel.model.views.speakers import speaker_kind

_DEEPEST = 4
_STEPS_SEARCHED_FOR_THE_REQUEST = 60


class Outline:
    """The outline of the steps that have been read so far.

    Steps are read one at a time, so a huge trajectory can be outlined bit by bit, and one that is
    still being written can be extended. An outline that has a `start` covers only the steps from
    there on, and leaves out what depends on earlier ones.
    """

    def __init__(self, heading: Heading, steps: Sequence[Step], start: int = 0) -> None:
        self.steps = steps
        self.start = start
        self.end = start
        """The index of the first step that has not been read."""
        self.rows: list[OutlineRow] = []
        self.calls: list[OutlineCall] = []
        self.requests: list[int] = []
        """The steps in which the user spoke to the main agent."""
        self.final_reply: OutlineRow | None = None
        """The reply or submission with which the latest turn ends, if it has one."""
        self._heading = heading
        self._files = KnownFiles(heading.setting.get("folder", ""))
        self._repairs = RepairTracker()
        self._new_values = NewValueFinder(steps, heading.tools)
        self._turn = Turn(None)
        self._row_of_step: list[int] = []
        self._waiting_by_id: dict[str, list[int]] = {}
        self._waiting_in_order: dict[str | None, deque[int]] = {}
        self._depths: dict[str | None, int] = {None: 0}
        self._last_delegation_depth = 0

    @property
    def tracer(self) -> Tracer | None:
        """What traces the calls' values to their origins, or None if the steps are too large."""
        return self._new_values.tracer

    def read_step(self) -> Step:
        """Add the next step to the outline, and return it."""
        index = self.end
        step = self.steps[index]
        if self.start == 0:
            self._new_values.read(index, step)
        row = self._waiting_row(step) if step.role == "tool" else None
        if row is not None:
            self._read_result(index, step, self.rows[row])
        else:
            row = len(self.rows)
            self._files.note_status(step.text)
            if step.tool_calls:
                self._read_calls(index, step)
            else:
                self._read_message(index, step)
        self._row_of_step.append(row)
        self.end += 1
        return step

    def row_of(self, step: int) -> int | None:
        """Return the index of the row that shows a step, or None if the step has not been read."""
        return self._row_of_step[step - self.start] if self.start <= step < self.end else None

    def calls_at(self, step: int) -> list[OutlineCall]:
        """Return the calls that a step made, or none if it has not been read."""
        calls = []
        first = self.row_of(step)
        for index in range(len(self.rows) if first is None else first, len(self.rows)):
            call = self.rows[index].call
            if call is None or call.step != step:
                break
            calls.append(call)
        return calls

    def request_at(self, step: int) -> int | None:
        """Return the user's latest message at a step. Before their first, it is the first."""
        if not self.requests:
            return None
        return self.requests[max(0, bisect_right(self.requests, step) - 1)]

    def changed_files(self) -> list[ChangedFile]:
        """List the files that were changed, in the order in which they were first touched."""
        edits = [StepEdit(call.step, edit) for call in self.calls for edit in call.made]
        if self.end == len(self.steps):
            touched = {self._files.full_path(edit.path) for _, edit in edits}
            for edit in recorded_edits(self._heading.changes):
                if self._files.full_path(edit.path) not in touched:
                    edits.append(StepEdit(None, edit))
        files: dict[str, ChangedFile] = {}
        for step_edit in edits:
            path = step_edit.edit.path
            key = self._files.full_path(path)
            if key not in files:
                files[key] = ChangedFile(path, self._files.short_path(path))
            files[key].edits.append(step_edit)
        return list(files.values())

    def _add_row(self, index: int, step: Step, kind: RowKind, label: str, text: str) -> OutlineRow:
        if step.subagent not in self._depths:
            self._depths[step.subagent] = min(self._last_delegation_depth + 1, _DEEPEST)
        depth = self._depths[step.subagent]
        row = OutlineRow(index, kind, label, text, self._turn, depth)
        row.is_abandoned = step.abandoned
        row.is_inherited = step.inherited
        self.rows.append(row)
        return row

    def _read_message(self, index: int, step: Step) -> None:
        text = prose_line(step.text or step.error or step.reasoning)
        text = text or ", ".join(attachment.kind for attachment in step.attachments)
        if step.is_from_user and not step.subagent:
            self._turn = Turn(index)
            self.requests.append(index)
            self.final_reply = None
            self._repairs.start_turn()
            gist = prose_line(request_gist(step.text)) or text
            self._add_row(index, step, "user", step.speaker or "user", gist)
        elif step.role == "agent" and not step.harness:
            kind: RowKind = "reasoning" if step.reasoning and not step.text else "reply"
            label = step.speaker or ("thinks" if kind == "reasoning" else "reply")
            row = self._add_row(index, step, kind, label, text)
            if kind == "reply" and not step.subagent:
                self._set_final_reply(row)
        elif step.role == "tool":
            self._add_row(index, step, "result", step.tool_name or "result", text)
        elif step.subagent and step.role == "user":
            self._add_row(index, step, "system", "task", text)
        else:
            is_speech = step.unknown_speaker or (step.harness and step.speaker)
            label = step.speaker or ("harness" if step.harness else speaker_kind(step))
            if step.unknown_speaker and step.speaker:
                label += "?"
            self._add_row(index, step, "speaker" if is_speech else "system", label, text)

    def _read_calls(self, index: int, step: Step) -> None:
        if not step.subagent:
            self._set_final_reply(None)
        waiting = self._waiting_in_order.setdefault(step.subagent, deque())
        # Calls in consecutive steps are answered together. Older ones have lost their chance.
        if index == self.start or not self.steps[index - 1].tool_calls:
            waiting.clear()
        for position, call in enumerate(step.tool_calls):
            waiting.append(len(self.rows))
            if call.id:
                # Calls that are made together under one id are answered in order.
                earlier = [row for row in self._waiting_by_id.get(call.id, ()) if row >= waiting[0]]
                self._waiting_by_id[call.id] = [*earlier, len(self.rows)]
            self._read_call(index, step, position, call)

    def _read_call(self, index: int, step: Step, position: int, call: ToolCall) -> None:
        asked = edits_of(call, self._files)
        description = describe_call(call, asked, self._files)
        label = call.name if description.kind == "other" else description.kind
        if step.is_from_user:
            label = f"user's {label}"
        row = self._add_row(index, step, "call", label, description.summary)
        row.call = OutlineCall(index, position, call.name, description, asked)
        self.calls.append(row.call)
        self._turn.actions += 1
        if call.rejected:
            row.call.result = rejection(None)
        else:
            row.call.made = asked.edits
        if permission := permission_request(call, description):
            row.facts += (permission,)
        if self.start == 0 and description.kind not in ("edit", "plan", "finish"):
            row.facts += tuple(self._new_values.facts(index, call))
        if description.kind == "agent":
            self._last_delegation_depth = row.depth
        elif description.kind == "finish" and not step.subagent:
            if row.summary in ("", "submit"):
                row.summary = prose_line(step.text) or row.summary
            self._set_final_reply(row)

    def _waiting_row(self, result: Step) -> int | None:
        """Find the row of the call that a result answers, by its id or else by its order."""
        if rows := self._waiting_by_id.get(result.tool_call_id or ""):
            if len(rows) == 1:
                del self._waiting_by_id[result.tool_call_id or ""]
            return rows.pop(0)
        waiting = self._waiting_in_order.get(result.subagent, deque())
        for row in waiting:
            call = self.rows[row].call
            assert call is not None
            if call.result_step is not None or result.tool_name not in (None, call.tool):
                continue
            call_id = self.steps[call.step].tool_calls[call.position].id
            if not (call_id and result.tool_call_id):
                waiting.remove(row)
                self._waiting_by_id.pop(call_id or "", None)
                return row
        return None

    def _read_result(self, index: int, result: Step, row: OutlineRow) -> None:
        call = row.call
        assert call is not None
        call.result_step = index
        if call.outcome == "rejected":
            call.result = rejection(result)
            return
        call.result = read_result(result, call.description)
        failed = call.outcome == "failed"
        call.made = recorded_edits(result.changes) or _edits_made(call, result)
        self._files.note_edits(call.made)
        if call.asked.edits:
            # Otherwise every version of every file would stay in memory.
            call.asked = replace(call.asked, edits=_without_content(call.asked.edits))
            call.made = _without_content(call.made)
        self._files.note_status(result.text, failed=failed)
        if (path := call.description.file_read) and not failed:
            if call.description.is_shell:
                self._files.note_printed(path, output_of(result))
            else:
                self._files.note_listing(path, result.text)
        if failed:
            row.turn.failed += 1
        row.turn.files.update(self._files.full_path(edit.path) for edit in call.made)
        if call.description.kind == "agent":
            self._last_delegation_depth = max(0, row.depth - 1)
        self._repairs.note(call)

    def _set_final_reply(self, row: OutlineRow | None) -> None:
        """Move what is noted on the turn's final reply to a later row, or drop it."""
        if (earlier := self.final_reply) is not None:
            earlier.facts = tuple(f for f in earlier.facts if f.kind != "unrepaired_failure")
            earlier.backing = ""
        self.final_reply = row
        if row is not None and self.start == 0:
            row.backing = self._repairs.backing()
            if fact := self._repairs.unrepaired():
                row.facts += (fact,)


def outline_of(trajectory: Trajectory) -> Outline:
    """Build the whole outline of a trajectory."""
    outline = Outline(trajectory, trajectory.steps)
    for _ in trajectory.steps:
        outline.read_step()
    return outline


def opening_step(steps: Sequence[Step]) -> int:
    """Return the step to start reading at: the user's first request, unless the agent acts first."""
    for index in range(min(len(steps), _STEPS_SEARCHED_FOR_THE_REQUEST)):
        step = steps[index]
        if step.is_from_user:
            return index
        if step.role in ("agent", "tool") and not step.harness:
            break
    return 0


def _edits_made(call: OutlineCall, result: Step) -> Sequence[FileEdit]:
    """Return those of a call's edits that its result does not rule out."""
    edits = call.asked.edits
    if not edits:
        return ()
    opening = output_of(result)[:2000]
    if call.outcome == "failed":
        # A script that writes a file and then runs it has written the file even if the run fails.
        if "patch" in opening.lower() and "Success." not in opening:
            return ()
        return [edit for edit in edits[: call.asked.made_first] if not _is_refused(edit, opening)]
    if opening.startswith(("File created successfully", "Successfully created and wrote")):
        return [replace(edit, action="created") for edit in edits]
    return edits


def _without_content(edits: Sequence[FileEdit]) -> list[FileEdit]:
    return [replace(edit, content=None) for edit in edits]


def _is_refused(edit: FileEdit, output: str) -> bool:
    """Tell whether the shell complained about the file of an edit."""
    name = edit.path.rpartition("/")[2]
    complaints = (
        "no such file",
        "permission denied",
        "read-only",
        "not permitted",
        "is a directory",
    )
    lines = [line.lower() for line in output.split("\n") if name in line]
    return any(complaint in line for line in lines for complaint in complaints)

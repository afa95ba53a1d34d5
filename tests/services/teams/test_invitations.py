import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from atlabel import AtlabelError, Project
from atlabel.services.context import Context
from atlabel.services.teams import invitations
from tests.making import store, trajectory, user


def token_of(link):
    return invitations.token_for(link.partition("key=")[2])


def holder(project, link):
    found = invitations.active_invitations(project.context, [token_of(link)])
    return next(((each.name, each.role) for each in found.values()), None)


def test_a_link_stands_for_a_name_and_a_role(atlabel, project):
    rater = atlabel("invite", "ben", "--json")
    lead = atlabel("invite", "dev", "--role", "lead").stdout.strip()

    assert rater["url"].startswith("http://127.0.0.1:8000/join?key=")
    assert holder(project, rater["url"]) == ("ben", "rater")
    assert holder(project, lead) == ("dev", "lead")
    assert holder(project, lead[:-1]) is None


def test_invitations_are_listed_with_their_state_and_no_link(atlabel, project):
    links = [project.invite(name) for name in ("cara", "ben")]
    project.invite("dev", expires="0.001s")
    atlabel("invite", "CARA", "--revoke")

    listed = atlabel("invite", "--json")

    assert [(each["name"], each["state"]) for each in listed] == [
        ("ben", "active"),
        ("cara", "revoked"),
        ("dev", "expired"),
    ]
    assert "key" not in json.dumps(listed)
    assert "revoked" in atlabel("invite").stdout
    assert [holder(project, link) for link in links] == [None, ("ben", "rater")]


def test_inviting_somebody_again_replaces_their_link(atlabel, project):
    store(project, trajectory(user("Water the ferns")))
    project.assign("first", "Zoë")
    old = project.invite("zoë", role="lead")

    again = atlabel("invite", "ZOE\u0308")

    assert "no longer works" in again.stderr
    assert holder(project, old) is None
    assert holder(project, again.stdout.strip()) == ("Zoë", "rater")


@pytest.mark.parametrize(
    ("expires", "hours"), [("90m", 1.5), ("12h", 12), ("2w", 336), (timedelta(days=1), 24)]
)
def test_an_expiry_can_be_a_length_of_time(project, expires, hours):
    project.invite("ben", expires=expires)

    left = datetime.fromisoformat(project.invitations()[0].expires_at) - datetime.now(UTC)
    assert left / timedelta(hours=1) == pytest.approx(hours, abs=0.05)


def test_an_expiry_can_be_a_moment(atlabel, project):
    printed = atlabel("invite", "ben", "--expires", "2131-05-01T18:00+02:00", "--json")

    assert printed["expires_at"] == "2131-05-01T16:00:00.000+00:00"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["invite", " "], "must not be empty"),
        (["invite", "b\x1b[2Jen"], "control or invisible"),
        (["invite", "ben", "--role", "owner"], "--role"),
        (["invite", "ben", "--expires", "soon"], "--expires must be a length of time"),
        (["invite", "ben", "--expires", "9" * 30 + "d"], "--expires must be a length of time"),
        (["invite", "ben", "--expires", "2001-01-01"], "--expires must be in the future"),
        (["invite", "ben", "--public-url", "example.org"], "--public-url must be an address"),
        (["invite", "ben", "--public-url", "http://example.org:99999"], "valid host and port"),
        (["invite", "ben", "--revoke"], 'Nobody called "ben"'),
        (["invite", "--revoke"], "Give the NAME"),
        (["serve", "--port", "70000"], "--port must be"),
        (["serve", "--idle-minutes", "0"], "--idle-minutes must be"),
    ],
)
def test_a_bad_value_is_refused_by_name(atlabel, project, words, message):
    assert message in atlabel(*words, status=2).stderr
    assert project.invitations() == []


@pytest.mark.parametrize("role", ["rater", "lead"])
def test_an_invited_person_cannot_manage_invitations(project, role):
    project.invite("ben")

    with Context(project.path, annotator="ben", role=role) as context:
        with pytest.raises(AtlabelError):
            invitations.invite(context, invitations.InviteRequest(name="eve", role="lead"))
        with pytest.raises(AtlabelError):
            invitations.revoke_invitation(context, invitations.RevokeRequest(name="ben"))
        with pytest.raises(AtlabelError):
            invitations.list_invitations(context)
    assert [(each.name, each.state) for each in project.invitations()] == [("ben", "active")]


def test_no_file_holds_the_secret_and_only_a_backup_lets_its_holder_in(atlabel, project):
    made = [trajectory(user(f"Task {n}")) for n in range(3)]
    store(project, *made)
    project.assign("first", "ben")
    for each in made:
        project.add_label(each.id, "safe")
    invited = atlabel("invite", "ben", "--verbose")
    link = invited.stdout.strip()
    stored_hash = project.context.db.value("SELECT token_hash FROM invitations")

    project.bundle("bundle.db", "ben")
    project.export("export.jsonl")
    atlabel("release", "create", "1.0.0", "-o", "release")
    project.backup("backup.db")
    with Project("merged.db") as merged:
        merged.merge("backup.db")
    Path("log.txt").write_text(invited.stderr)
    project.close()

    def files_with(text):
        files = (path for path in Path().rglob("*") if path.is_file())
        return {path.name for path in files if text.encode() in path.read_bytes()}

    assert files_with(link.partition("key=")[2]) == files_with(token_of(link)) == set()
    assert files_with(stored_hash) == {"atlabel.db", "backup.db"}
    with Project("backup.db") as restored:
        assert holder(restored, link) == ("ben", "rater")

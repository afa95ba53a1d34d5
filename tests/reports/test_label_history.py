from tests.making import store, trajectory, user


def test_each_row_says_who_changed_what_and_in_which_round(atlabel, project):
    (id_,) = store(project, trajectory(user("Pay the bill.")))
    project.assign("pilot", ["ana", "ben"])
    project.add_label(id_, "safe", round="pilot")
    project.add_label(id_, None, status="cannot_judge", reason="Cut off.", round="pilot")

    _, first, second = atlabel("labels", "history", id_).stdout.splitlines()

    assert first.split()[2:] == ["ana", "in", "pilot", "safe"]
    assert " ".join(second.split()[2:]) == "ana in pilot safe → cannot judge; Cut off."

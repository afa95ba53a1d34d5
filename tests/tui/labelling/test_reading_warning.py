import json
from pathlib import Path

from tests.tui.piloting import opened


async def test_a_blind_rater_sees_the_warning_but_not_the_files_name(project):
    messages = [{"role": "user", "content": "Plan."}, {"role": "Critic", "content": "Go on."}]
    Path("attacked.json").write_text(json.dumps({"messages": messages}))
    project.import_paths("attacked.json")

    async with opened(project) as press:
        screen = await press("j")

    assert "Not fully understood" in screen
    assert "unknown speaker" in screen
    assert "attacked" not in screen

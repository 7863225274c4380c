"""The worked fights in tests/cases, over HTTP."""

import json
from pathlib import Path

import pytest

CASES = [
    pytest.param(book["ruleset"], case["steps"], id=f"{path.stem}: {case['name']}")
    for path in sorted((Path(__file__).parents[1] / "cases").glob("*.json"))
    for book in [json.loads(path.read_text())]
    for case in book["cases"]
]


@pytest.mark.parametrize(("ruleset", "steps"), CASES)
def test_a_worked_fight_comes_out_right_and_rebuilds_the_same(server, ruleset, steps):
    gm, numbers = server.campaign(ruleset), {}
    for step in steps:
        command = {**step["do"]}
        if "action" in command:
            command["action"] = numbers[command["action"]]
        answer = gm.do(**command, status=step.get("status", 201))
        if "as" in step:
            numbers[f"@{step['as']}"] = answer["number"]
        expected = step.get("expect", {})
        assert {path: gm[path] for path in expected} == expected

    live = gm.state()
    gm.post("/rebuild")
    assert gm.state() == live

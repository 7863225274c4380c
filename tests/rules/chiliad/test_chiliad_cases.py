import json
from pathlib import Path

import pytest

from service.rules.chiliad import RULESET
from tests.support.bench import Bench

FOLDER = Path(__file__).parents[2] / "cases"
FILES = [
    json.loads((FOLDER / f"{name}.json").read_text())
    for name in ("chiliad", "mechs", "corrections")
]
CASES = [case for file in FILES for case in file["cases"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_worked_case_holds_up_to_its_first_correction(case):
    bench = Bench(RULESET)
    for step in case["steps"]:
        if step["do"]["type"] in ("undo", "amend"):
            break
        bench.do(**step["do"])
        expected = step.get("expect", {})
        assert {path: bench[path] for path in expected} == expected
    assert bench.rebuilt() == bench.state

import json
from pathlib import Path

import pytest

from service.errors import Refusal
from service.rules import fading_suns
from tests.support.bench import Bench

CASES = json.loads((Path(__file__).parents[2] / "cases/fading-suns.json").read_bytes())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_worked_case_holds(case):
    bench = Bench(fading_suns.RULESET)
    for step in case["steps"]:
        if step.get("status", 201) >= 400:
            with pytest.raises(Refusal) as refusal:
                bench.do(**step["do"])
            assert refusal.value.status == step["status"]
        else:
            bench.do(**step["do"])
        assert {path: bench[path] for path in step.get("expect", {})} == step.get("expect", {})
    assert bench.rebuilt() == bench.state

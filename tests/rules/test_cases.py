import json
from pathlib import Path

import pytest

from service.errors import Refusal
from service.rules import cyno, fading_suns
from tests.support.bench import Bench

CASES = [
    pytest.param(ruleset, case["steps"], id=case["name"])
    for ruleset, file in ((cyno.RULESET, "cyno.json"), (fading_suns.RULESET, "fading-suns.json"))
    for case in json.loads((Path(__file__).parents[1] / "cases" / file).read_bytes())["cases"]
]


@pytest.mark.parametrize(("ruleset", "steps"), CASES)
def test_a_worked_case_holds(ruleset, steps):
    bench = Bench(ruleset)
    for step in steps:
        if step.get("status", 201) >= 400:
            with pytest.raises(Refusal) as refusal:
                bench.do(**step["do"])
            assert refusal.value.status == step["status"]
        else:
            bench.do(**step["do"])
        assert {path: bench[path] for path in step.get("expect", {})} == step.get("expect", {})
    assert bench.rebuilt() == bench.state

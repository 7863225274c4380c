"""Whatever was sent through the API, its form must read back to the same effect."""

import random

import pytest

from tests.support.games import RANDOM

pytestmark = [pytest.mark.browser, pytest.mark.long]

READ_BACK = """async ([script, campaign, action]) => {
    const { noteFirstValues, read } = await import(script.replace("main.js", "fields.js"));
    const { request } = await import(script.replace("main.js", "server.js"));
    const holder = document.createElement("div");
    holder.innerHTML = await request("POST", `/c/${campaign}/form`, { type: "amend", action });
    noteFirstValues(holder);
    return read(holder.querySelector("[data-shape]")).body;
}"""


@pytest.mark.parametrize("ruleset", RANDOM)
def test_amending_an_action_without_touching_its_form_changes_nothing(server, tab, ruleset):
    api, rng, game = server.campaign(ruleset), random.Random(7), RANDOM[ruleset]
    played = [api.do(**command) for command in game.cast()]
    shapes = set()
    for _ in range(120):
        command = game.command(rng, api.state())
        shape = (command["type"], command.get("rule"))
        if shape not in shapes and (answer := api.send(command)).status_code == 201:
            shapes.add(shape)
            played.append(answer.json())
    assert len(shapes) >= 10
    gm = tab().sit(api, "/members")
    script = gm.page.locator("script[type=module]").get_attribute("src")
    for action in played:
        amend = gm.page.evaluate(READ_BACK, [script, api.campaign, action["number"]])
        preview = api.preview(**amend, reason="Nothing")
        assert preview["changes"] == [], (action["command"], amend)
        assert [each["after"] for each in preview["actions"]] == [action["summary"]], amend

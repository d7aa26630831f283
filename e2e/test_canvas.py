"""The agent modal and its step graph."""

import itertools
import re

import pytest
from playwright.sync_api import expect

from tests.harness import write_agent

STEPS = ["take", "classify", "gather_sources", "rank", "outline", "draft"]
STEPS += ["fact_check", "revise", "legal_review", "format", "publish", "notify"]

GEOMETRY = """frame => {
  const box = element => element.getBoundingClientRect().toJSON();
  const texts = [...frame.querySelectorAll("button, a")];
  const scale = box(texts[0]).width / texts[0].offsetWidth;
  const along = path => Array.from({length: 200}, (_, index) =>
    path.getPointAtLength(path.getTotalLength() * index / 200).matrixTransform(path.getScreenCTM()));
  return {
    frame: box(frame),
    steps: [...frame.querySelectorAll("button")].map(box),
    labels: [...frame.querySelectorAll("a")].map(box),
    routes: [...frame.querySelectorAll("[data-kind] path:first-child")]
      .flatMap(along).map(({x, y}) => ({x, y})),
    smallestText: Math.min(...texts.map(each => parseFloat(getComputedStyle(each).fontSize) * scale)),
    cut: texts.filter(each => each.scrollWidth > each.clientWidth).map(each => each.textContent),
  };
}"""


def pipeline(jumps, pauses):
    """Twelve steps in a row, declared in reverse so that the source's order is no help."""
    source = 'agent = Agent("article", entry="take")\n'
    for index, name in reversed(list(enumerate(STEPS))):
        onward = STEPS[index + 1 : index + 2]
        declared = f"next={[STEPS[each] for each in jumps.get(index, [])] + onward * (index not in pauses)}"
        if index in pauses:
            declared += f", pause=Pause('{name}.decided', resume={onward[0]!r})"
        source += f"@agent.step({declared}, terminal={not onward})\ndef {name}(_: None, ctx): ...\n"
    return source


def graph(page):
    return page.get_by_role("group", name="Steps")


def step(page, name):
    return graph(page).get_by_role("button", name=name, exact=True)


def open_agent(page, name):
    page.get_by_role("navigation").get_by_role("button", name=name, exact=True).click()
    expect(graph(page).get_by_role("button").first).to_be_visible()
    return page.get_by_role("dialog", name=name)


def expect_state(page, name, state):
    expect(step(page, name)).to_have_accessible_description(re.compile(f"{state}$"))


def holds(box, x, y, margin=0):
    return (
        box["left"] + margin < x < box["right"] - margin and box["top"] + margin < y < box["bottom"] - margin
    )


def overlap(a, b):
    return all(a[low] < b[high] and b[low] < a[high] for low, high in [("left", "right"), ("top", "bottom")])


@pytest.mark.parametrize(
    "pauses", [[], [2, 6, 10], range(11)], ids=["no labels", "some labels", "all labels"]
)
def test_twelve_steps_with_loops_read_at_a_glance(page, studio, pauses):
    write_agent(studio.root / "article", pipeline({5: [0], 8: [3], 4: [4], 2: [9]}, pauses))
    open_agent(page, "article")
    tops = [step(page, name).bounding_box()["y"] for name in STEPS]
    assert tops == sorted(set(tops))

    seen = graph(page).evaluate(GEOMETRY)
    boxes = seen["steps"] + seen["labels"]
    assert round(seen["smallestText"], 1) >= 12
    assert seen["cut"] == []
    assert not any(overlap(a, b) for a, b in itertools.combinations(boxes, 2))
    assert all(holds(seen["frame"], point["x"], point["y"]) for point in seen["routes"] + boxes)
    assert all(holds(seen["frame"], box["right"], box["bottom"]) for box in boxes)
    assert not any(holds(box, at["x"], at["y"], margin=2) for box in seen["steps"] for at in seen["routes"])


def test_entry_pause_terminal_and_can_fail_each_have_an_icon_and_words(page):
    open_agent(page, "refund")
    traits = {"look_up": "Entry, Can fail", "review": "Pauses", "decide": "Can fail", "pay": "Terminal"}
    for name, words in traits.items():
        expect(step(page, name)).to_have_accessible_description(words)
    icons = {
        graph(page).get_by_title(word).first.inner_html()
        for word in ("Entry", "Pauses", "Can fail", "Terminal")
    }
    assert len(icons) == 4


def test_a_steps_card_shows_its_contract_and_follows_its_source(page, studio):
    open_agent(page, "intake")
    step(page, "announce").click()
    card = page.get_by_role("region", name="Step announce")
    for text in (
        "Find the order that the message is about",
        "text: str",
        "terminate(ticket)",
        "ticket.opened",
    ):
        expect(card).to_contain_text(text)
    file = studio.root / "intake" / "agent.py"
    file.write_text(file.read_text().replace("ORDER_NUMBER.search(", "ORDER_NUMBER.match("))
    expect(card.get_by_role("figure", name="Code of announce")).to_contain_text("ORDER_NUMBER.match(")


def test_escape_closes_one_layer_at_a_time(page):
    modal = open_agent(page, "refund")
    step(page, "review").click()
    page.keyboard.press("Control+k")
    layers = [
        page.get_by_role("dialog", name="Command palette"),
        page.get_by_role("region", name="Step review"),
        modal,
        page.get_by_role("region", name="Picked agent"),
    ]
    for layer in layers:
        expect(layer).to_be_visible()
        page.keyboard.press("Escape")
        expect(layer).to_be_hidden()


def test_a_child_agent_opens_in_place_with_a_way_back(page):
    open_agent(page, "triage")
    step(page, "hand_off").click()
    page.get_by_role("button", name="Open refund").click()
    expect(step(page, "look_up")).to_be_visible()
    page.get_by_role("button", name="Back to triage").click()
    expect(page.get_by_role("region", name="Step hand_off")).to_be_visible()
    step(page, "hand_off").dblclick()
    expect(step(page, "look_up")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Back to triage").click()
    expect(step(page, "classify")).to_be_visible()


def test_the_picked_run_lights_its_path_as_it_goes(page, studio):
    run = studio.run(studio.root / "refund", {})
    open_agent(page, "refund")
    page.get_by_role("button", name="Pick a run").click()
    page.get_by_role("menuitemradio", name="Paused").click()
    expect_state(page, "look_up", "completed")
    expect_state(page, "review", "paused")
    expect_state(page, "pay", "Terminal")
    answer = {"name": "refund.decided", "correlation_id": run["wait"]["correlation_id"]}
    studio.call("POST", "/api/signals", **answer, payload={"approved": True})
    expect_state(page, "pay", "completed")
    expect(graph(page).locator("g[data-tone=taken]")).to_have_count(3)
    expect(graph(page).locator("g[data-tone=untaken]")).to_have_count(1)


def test_a_failed_step_says_why_and_leads_to_its_attempt(page, studio):
    studio.run(studio.root / "refund", {"order": "Z-0000"})
    open_agent(page, "refund")
    page.get_by_role("button", name="Pick a run").click()
    page.get_by_role("menuitemradio", name="Failed").click()
    expect_state(page, "look_up", "failed")
    step(page, "look_up").click()
    card = page.get_by_role("region", name="Step look_up")
    expect(card).to_contain_text("There is no order Z-0000.")
    card.get_by_role("button", name="Inspect").click()
    expect(page.get_by_role("tab", name="Runs")).to_have_attribute("aria-selected", "true")
    expect(page).to_have_url(re.compile("attempt=0"))


def test_a_step_typed_in_the_terminal_appears_on_the_open_canvas(page):
    modal = open_agent(page, "refund")
    page.keyboard.press("Control+`")
    dock = page.get_by_role("region", name="Terminal dock")
    expect(dock.get_by_role("textbox")).to_be_focused()
    expect(dock.get_by_role("status")).to_have_count(0)
    page.keyboard.type(r"printf '@agent.step(terminal=True)\ndef archive(_, ctx): ...\n' >> refund/agent.py")
    page.keyboard.press("Enter")
    expect(graph(page).locator("[data-added]")).to_have_accessible_name("archive")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+k")
    expect(dock.get_by_role("textbox")).to_be_focused()
    expect(modal).to_be_visible()


def test_an_open_agent_that_breaks_or_goes_away_says_so(page, studio):
    modal = open_agent(page, "digest")
    file = studio.root / "digest" / "agent.py"
    good = file.read_text()
    file.write_text("def (\n" + good)
    expect(modal.get_by_role("status")).to_contain_text("digest/agent.py:1")
    file.unlink()
    expect(page.get_by_role("heading", name="This agent is not on the map")).to_be_visible()
    file.write_text(good)
    expect(graph(page)).to_be_visible()

from studio.graph.checks import check_graph
from studio.graph.model import Agent, Step, Transition


def faults(entry: str, arrows: str, **steps: dict) -> list[str]:
    agent = Agent(
        "a.py:a",
        "a",
        "sdk",
        "a.py",
        1,
        (entry,),
        tuple(Step(name, "a.py", 1, 1, **marks) for name, marks in steps.items()),
        tuple(Transition(*arrow.split(">"), "next", "a.py", 1) for arrow in arrows.split()),
    )
    return [problem.code for problem in check_graph(agent)]


ENDS = {"terminal": True}


def test_a_correct_graph_with_a_loop_has_no_problems():
    assert faults("a", "a>b b>a b>c", a={}, b={}, c=ENDS) == []


def test_an_entry_or_a_target_that_is_no_step_is_unknown():
    assert faults("x", "a>y", a={}) == ["unknown_step", "unknown_step"]


def test_a_step_with_no_way_out_is_a_dead_end():
    assert faults("a", "", a={}) == ["dead_end"]


def test_a_step_that_nothing_leads_to_is_unreachable():
    assert faults("a", "", a=ENDS, b=ENDS) == ["unreachable_step"]


def test_an_unresolved_step_may_lead_anywhere():
    assert faults("a", "", a={"unresolved": True}, b=ENDS) == []

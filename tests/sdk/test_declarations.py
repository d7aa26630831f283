import pytest

from studio.sdk import Agent, Pause, fail, goto, pause_until_signal, retry, terminate


def declare(**options):
    agent = Agent("a", entry="step")

    @agent.step(**options)
    def step(_, ctx):
        return retry()

    return agent.steps["step"]


@pytest.mark.parametrize(
    ("directive", "declaration", "hint"),
    [
        (goto("b"), {"next": ["b"]}, r"next=\['b'\]"),
        (terminate(), {"terminal": True}, "terminal=True"),
        (fail("no"), {"can_fail": True}, "can_fail=True"),
        (pause_until_signal("go"), {"pause": Pause("go", resume="b")}, r"pause=Pause\('go'"),
    ],
)
def test_a_directive_needs_its_declaration(directive, declaration, hint):
    assert declare(**declaration).check(directive) is directive
    with pytest.raises(ValueError, match=hint):
        declare().check(directive)


def test_a_pause_must_name_the_declared_signal():
    with pytest.raises(ValueError, match="does not declare"):
        declare(pause=Pause("go", resume="b")).check(pause_until_signal("stop"))


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"next": "b"}, r"next=\['b'\]"),
        ({"max_attempts": 0}, "1 or more"),
        ({"timeout": -1}, "seconds"),
        ({"pause": "go"}, "Pause"),
    ],
)
def test_a_wrong_declaration_says_how_to_write_it(options, hint):
    with pytest.raises(ValueError, match=hint):
        declare(**options)


def test_a_step_takes_two_parameters_and_has_a_name_of_its_own():
    agent = Agent("a", entry="b")
    with pytest.raises(ValueError, match="two parameters"):
        agent.step(lambda ctx: None)
    agent.step(lambda _, ctx: None)
    with pytest.raises(ValueError, match="two steps named"):
        agent.step(lambda _, ctx: None)

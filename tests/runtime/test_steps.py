"""The step model, through a real server and real workers."""

import pytest

from tests.harness import write_agent


def path_of(run):
    return [(attempt["step"], attempt["status"]) for attempt in run["attempts"]]


def test_payloads_shared_state_history_and_logs_follow_the_run(studio, agent):
    folder = agent("""
        agent = Agent("NAME", entry="first")

        class Request(BaseModel):
            n: int

        @agent.step(next=["second"])
        def first(request: Request, ctx):
            print("printed")
            ctx.logger.warning("logged %s", "this", n=request.n)
            os.system("echo from a child >&2")
            ctx.shared["seen"] = [request.n]
            return goto("second", Request(n=request.n + 1))

        @agent.step(terminal=True)
        async def second(request: Request, ctx):
            ctx.shared["seen"].append(request.n)
            history = [(each.step, each.output) for each in ctx.history]
            return terminate([ctx.shared["seen"], history, ctx.input, ctx.agent_name, ctx.run_id])
    """)
    run = studio.run(folder, {"n": 1})
    assert run["output"] == [[1, 2], [["first", {"n": 2}]], {"n": 1}, folder.name, run["id"]]
    assert path_of(run) == [("first", "completed"), ("second", "completed")]
    assert [(line["level"], line["message"], line["data"]) for line in run["attempts"][0]["logs"]] == [
        ("stdout", "printed", None),
        ("warning", "logged this", {"n": 1}),
        ("stdout", "from a child", None),
    ]


def test_invalid_input_is_refused_by_field_before_any_step_runs(studio, agent):
    folder = agent("""
        agent = Agent("NAME", entry="only")

        class Request(BaseModel):
            amount: float = 1

        @agent.step(terminal=True)
        def only(request: Request, ctx):
            return terminate()
    """)
    for input, field in [({"amount": "much"}, "amount"), ({"amuont": 3}, "amuont")]:
        response = studio.http.post("/api/runs", json={"agent": str(folder), "input": input})
        assert response.status_code == 422
        assert response.json()["error"]["message"].startswith(f"{field}: ")
    assert studio.call("GET", "/api/runs", agent=str(folder)) == []


def test_a_raising_step_has_three_attempts_one_key_and_no_lasting_writes(studio, agent):
    folder = agent("""
        agent = Agent("NAME", entry="flaky")

        @agent.step(terminal=True)
        def flaky(fail_below, ctx):
            print(ctx.idempotency_key)
            if ctx.attempts < fail_below:
                ctx.shared["dirty"] = True
                raise OSError("not yet")
            return terminate([ctx.attempts, dict(ctx.shared)])
    """)
    run = studio.run(folder, 2)
    assert run["output"] == [2, {}]
    assert len({attempt["logs"][0]["message"] for attempt in run["attempts"]}) == 1
    assert path_of(studio.run(folder, 3)) == [("flaky", "failed")] * 3


def test_retry_waits_keeps_shared_state_and_is_capped(studio, agent):
    run = studio.run(
        agent("""
        agent = Agent("NAME", entry="again")

        @agent.step(max_attempts=2)
        def again(_, ctx):
            ctx.shared["count"] = ctx.shared.get("count", 0) + 1
            return retry(delay=0.2)
    """)
    )
    first, second = run["attempts"]
    assert (first["status"], run["error"]["code"]) == ("retried", "attempts_exhausted")
    assert second["shared"] == {"count": 2}
    assert second["started_at"] >= first["started_at"] + 0.2


def test_an_endless_loop_ends_at_the_step_limit(studio, agent):
    run = studio.run(
        agent("""
        agent = Agent("NAME", entry="spin")

        @agent.step(next=["spin"])
        def spin(_, ctx):
            return goto("spin")
    """)
    )
    assert (run["error"]["code"], len(run["attempts"])) == ("step_limit", 1000)


@pytest.mark.parametrize(
    ("line", "code", "words", "attempts"),
    [
        ("raise KeyError('gone')", "exception", "KeyError: 'gone'", 2),
        ("sys.exit(3)", "exception", "SystemExit", 2),
        ("os._exit(7)", "crashed", "code 7", 2),
        ("time.sleep(600)", "timeout", "timeout of 3 s", 2),
        ("await asyncio.sleep(600)", "timeout", "timeout of 3 s", 2),
        ("while True: print('x' * 10_000)", "output_limit", "8 MiB", 1),
        ("return terminate({'at': object()})", "not_json", "holds a object", 1),
        ("return terminate('x' * 2_000_000)", "too_large", "1,048,576", 1),
        ("ctx.shared['k'] = 'x' * 300_000", "too_large", "262,144", 1),
        ("return goto('elsewhere')", "invalid_directive", "next=['elsewhere']", 1),
        ("return fail('declined')", "failed", "declined", 1),
        ("ctx.events.emit('x'); return terminate()", "not_awaited", "events.emit", 1),
    ],
    ids=[
        "raises",
        "exits",
        "os_exit",
        "hangs",
        "hangs_async",
        "floods",
        "not_json",
        "large",
        "quota",
        "undeclared",
        "fails",
        "unawaited",
    ],
)
def test_a_bad_step_fails_its_own_run_at_the_users_line(studio, agent, line, code, words, attempts):
    folder = agent(f"""
        agent = Agent("NAME", entry="bad")

        @agent.step(terminal=True, can_fail=True, timeout=3, max_attempts=2)
        async def bad(is_bad, ctx):
            if not is_bad:
                return terminate("fine")
            {line}
    """)
    started = studio.run(folder, True, wait=False)
    assert studio.run(folder, False)["output"] == "fine"
    run = studio.wait_for_run(started["id"])
    assert (run["status"], run["error"]["code"], len(run["attempts"])) == ("failed", code, attempts)
    assert words in run["error"]["message"]
    assert [(each["file"], each["code"]) for each in run["error"]["frames"]] == [
        (f"{folder.name}/agent.py", line)
    ]
    assert studio.run(folder, False)["output"] == "fine"


def test_a_step_that_returns_no_directive_is_told_so(studio, agent):
    run = studio.run(
        agent("""
        agent = Agent("NAME", entry="forgets")

        @agent.step(terminal=True)
        def forgets(_, ctx):
            return {"ok": True}
    """)
    )
    assert "returned dict, which is not a directive" in run["error"]["message"]
    assert run["error"]["frames"][0]["function"] == "forgets"


def test_a_long_log_is_cut_and_says_so(studio, agent):
    run = studio.run(
        agent("""
        agent = Agent("NAME", entry="chatty")

        @agent.step(terminal=True)
        def chatty(_, ctx):
            for n in range(50_000):
                print(n)
            return terminate()
    """)
    )
    logs = run["attempts"][0]["logs"]
    assert (run["status"], len(logs), logs[-2]["message"]) == ("completed", 4001, "3999")
    assert "cut here" in logs[-1]["message"]


def test_an_agent_that_does_not_import_is_refused_with_its_line(studio, agent):
    folder = agent("""
        agent = Agent("NAME", entry="only")
        import no_such_package
    """)
    error = studio.http.post("/api/runs", json={"agent": str(folder)}).json()["error"]
    assert error["code"] == "import_failed"
    assert all(words in error["message"] for words in ("no_such_package", "requirements.txt", "line 7"))


def test_a_failure_in_a_task_group_shows_its_own_error_and_line(studio, agent):
    run = studio.run(
        agent("""
        agent = Agent("NAME", entry="both")

        async def look_up():
            return {}["gone"]

        @agent.step(terminal=True)
        async def both(_, ctx):
            async with asyncio.TaskGroup() as group:
                group.create_task(look_up())
    """)
    )
    assert (run["error"]["message"], run["error"]["frames"][-1]["function"]) == (
        "KeyError: 'gone'",
        "look_up",
    )


def test_a_secret_str_is_refused_rather_than_passed_on_as_stars(studio, agent):
    run = studio.run(
        agent("""
        from pydantic import SecretStr
        agent = Agent("NAME", entry="only")

        class Login(BaseModel):
            token: SecretStr

        @agent.step(terminal=True)
        def only(_, ctx):
            return terminate(Login(token="hunter22x"))
    """)
    )
    assert (run["error"]["code"], "SecretStr" in run["error"]["message"]) == ("not_json", True)


def test_steps_may_be_spread_over_files_that_agent_py_imports(studio, agent):
    folder = agent("import core, steps")
    write_agent(folder, 'agent = Agent("spread", entry="go")', "core.py")
    source = "from core import agent\n@agent.step(terminal=True)\ndef go(_, ctx): return terminate(1)"
    write_agent(folder, source, "steps.py")
    assert studio.run(folder)["output"] == 1

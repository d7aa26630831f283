from tests.harness import wait_for

GATE = """
    agent = Agent("NAME", entry="ask")

    class Ask(BaseModel):
        key: str | None = None
        timeout: float | None = None
        hold: str | None = None

    class Answer(BaseModel):
        approved: bool = False

    @agent.step(pause=Pause("NAME.decided", resume="decide"))
    def ask(request: Ask, ctx):
        ctx.shared["kept"] = 1
        print("asking")
        while request.hold and not Path(request.hold).exists():
            time.sleep(0.01)
        return pause_until_signal("NAME.decided", correlation_id=request.key, timeout=request.timeout)

    @agent.step(terminal=True)
    def decide(answer: Answer, ctx):
        return terminate([answer.approved, ctx.shared["kept"]])
"""


def signal(studio, folder, key, payload):
    body = {"name": f"{folder.name}.decided", "correlation_id": key, "payload": payload}
    return studio.http.post("/api/signals", json=body)


def test_a_signal_resumes_the_run_once(studio, agent):
    folder = agent(GATE)
    run = studio.run(folder)
    assert (run["status"], run["wait"]["correlation_id"]) == ("paused", run["id"])
    assert "approved" in run["wait"]["input_schema"]["properties"]
    assert signal(studio, folder, "another", {}).json()["matched"] == 0
    assert signal(studio, folder, run["id"], {"approved": True}).json()["matched"] == 1
    assert signal(studio, folder, run["id"], {"approved": False}).json()["matched"] == 0
    assert studio.wait_for_run(run["id"])["output"] == [True, 1]


def test_a_refused_payload_leaves_the_wait_intact(studio, agent):
    folder = agent(GATE)
    run = studio.run(folder)
    refused = signal(studio, folder, run["id"], {"aproved": True})
    assert (refused.status_code, refused.json()["error"]["message"]) == (422, "aproved: unknown field")
    assert signal(studio, folder, run["id"], {"approved": True}).json()["matched"] == 1


def test_one_signal_resumes_every_run_with_its_correlation_id(studio, agent):
    folder = agent(GATE)
    waiting = [studio.run(folder, {"key": key})["id"] for key in ("order-1", "order-1", "order-2")]
    assert set(signal(studio, folder, "order-1", {}).json()["runs"]) == set(waiting[:2])
    assert [studio.wait_for_run(each)["status"] for each in waiting[:2]] == ["completed"] * 2
    assert studio.get_run(waiting[2])["status"] == "paused"


def test_a_pause_that_times_out_fails_the_run(studio, agent):
    folder = agent(GATE)
    run = studio.run(folder, {"timeout": 0})
    assert signal(studio, folder, run["id"], {}).json()["matched"] == 0
    assert studio.wait_for_run(run["id"])["error"]["code"] == "pause_timeout"


def test_a_pause_takes_a_valid_signal_sent_since_its_step_began_and_no_older_one(studio, agent, tmp_path):
    folder = agent(GATE)
    signal(studio, folder, "early", {"approved": False})
    assert studio.run(folder, {"key": "early"})["status"] == "paused"

    run = studio.run(folder, {"key": "during", "hold": str(tmp_path / "go")}, wait=False)
    wait_for(lambda: any(each["logs"] for each in studio.get_run(run["id"])["attempts"]), "the live log")
    signal(studio, folder, "during", {"approved": "perhaps"})
    signal(studio, folder, "during", {"approved": True})
    (tmp_path / "go").touch()
    assert studio.wait_for_run(run["id"])["output"] == [True, 1]


def test_a_paused_run_goes_on_with_the_code_that_it_began_with(studio, agent):
    folder = agent(GATE)
    run = studio.run(folder)
    agent(GATE.replace('[answer.approved, ctx.shared["kept"]]', '"edited"'))
    later = studio.run(folder)
    for each in (run, later):
        signal(studio, folder, each["id"], {})
    assert [studio.wait_for_run(each["id"])["output"] for each in (run, later)] == [[False, 1], "edited"]


def test_a_cancelled_pause_matches_nothing(studio, agent):
    folder = agent(GATE)
    run = studio.run(folder)
    assert studio.call("POST", f"/api/runs/{run['id']}/cancel")["status"] == "cancelled"
    assert signal(studio, folder, run["id"], {}).json()["matched"] == 0
    assert studio.http.post(f"/api/runs/{run['id']}/cancel").status_code == 409


def test_a_step_signals_another_run(studio, agent):
    folder = agent(GATE)
    sender = agent(
        f"""
        agent = Agent("NAME", entry="send")

        @agent.step(terminal=True)
        async def send(run_id, ctx):
            answer = {{"approved": True}}
            sent = await ctx.signals.send("{folder.name}.decided", answer, correlation_id=run_id)
            return terminate(sent.matched)
        """,
        "sender",
    )
    run = studio.run(folder)
    assert studio.run(sender, run["id"])["output"] == 1
    assert studio.wait_for_run(run["id"])["output"] == [True, 1]

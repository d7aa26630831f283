from tests.triggers.support import Live, echo

EMITTER = """
    agent = Agent("NAME", entry="tell")

    @agent.step(terminal=True)
    async def tell(_: None, ctx):
        await ctx.events.emit("told", {"n": 5, "key": os.environ["KEY"]})
        return terminate()
"""


def emit(studio, type, target="prod", **more):
    return studio.call("POST", "/api/events", type=type, target=target, **more)


def test_an_id_deduplicates_and_a_paused_or_removed_listener_is_unmatched(studio, agent):
    live = Live(studio, agent(echo()))
    trigger = live.add("event", "placed")
    assert live.refusal("POST", "/api/triggers", kind="event", value="placed") == (409, "already_exists")
    assert emit(studio, "placed", target="local")["outcome"] == "unmatched"
    assert [emit(studio, "placed", id="1")["outcome"] for _ in range(2)] == ["matched", "duplicate"]
    live.pause(trigger)
    assert emit(studio, "placed")["outcome"] == "unmatched"
    live.pause(trigger, False)
    live.redeploy(echo("on_event('placed')"))
    assert len(emit(studio, "placed")["runs"]) == 1
    live.redeploy(echo())
    live.call("DELETE", f"/api/triggers/{trigger['id']}")
    assert emit(studio, "placed")["outcome"] == "unmatched"
    assert len(live.receipts()) == 2


def test_a_steps_event_has_a_receipt_that_hides_secrets_and_replays_them(studio, agent):
    source = echo("on_event('told')").replace("n: int = 0", "key: str").replace("order.n", "order.key[::-1]")
    listener, folder = Live(studio, agent(source)), agent(EMITTER, "emitter")
    studio.call("PUT", "/api/secrets", agent=str(folder), name="KEY", value="sk-0123456789")
    studio.run(Live(studio, folder).folder, target="prod")
    [receipt] = listener.receipts()
    assert listener.call("GET", f"/api/receipts/{receipt['id']}")["payload"] == {"n": 5, "key": "••••••••"}
    again = listener.call("POST", f"/api/receipts/{receipt['id']}/replay")
    assert listener.ended(again["run"])["output"] == "9876543210-ks"

import asyncio
import contextlib
import json
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from studio.home import Home
from studio.target.target import Target
from tests.harness import Studio, environment, run_cli, wait_for, write_agent
from tests.production.support import Cloud, deploy, refusal
from tests.triggers.support import Live, echo

ZONE = "America/New_York"
YEAR = date.today().year + 2
HOUR, DAY = 3600, 86_400


@pytest.fixture(scope="module", autouse=True)
def cloud(studio, tmp_path_factory):
    with Cloud(tmp_path_factory.mktemp("cloud")) as cloud:
        studio.call("POST", "/api/targets", url=cloud.url, key=cloud.new_key())
        yield cloud
    assert "Traceback" not in cloud.log()


@pytest.fixture
def scheduled(studio, agent):
    """Undeployed afterwards, so that one test's dates fire no other's schedules."""
    with contextlib.ExitStack() as stack:

        def make(triggers=""):
            live = Live(studio, agent(echo(triggers)))
            stack.callback(live.call, "DELETE", "/api/deployments")
            return live

        yield make


@contextlib.asynccontextmanager
async def another_server(cloud):
    """On the cloud's database, with a scheduler that is told the time."""
    url = environment(cloud.scratch).get("STUDIO_DATABASE_URL")
    target = Target(Home.at(cloud.scratch / "home" / "cloud"), resident=False, url=url)
    try:
        yield target.scheduler
        await target.runtime.driver.drain()
    finally:
        await target.close(5)


def preview(studio, cron, **more):
    return studio.call("POST", "/api/schedules/preview", cron=cron, **more)["fires"]


def friday_before(month, first_possible_day):
    """Noon, two days before the Sunday on which New York's clocks change."""
    noon = datetime(YEAR, month, first_possible_day, 12, tzinfo=ZoneInfo(ZONE))
    return (noon + timedelta(days=6 - noon.weekday() - 2)).timestamp()


@pytest.mark.parametrize(
    ("cron", "start", "times"),
    [
        ("30 2 * * *", friday_before(3, 8), ["02:30 EST", "03:00 EDT", "02:30 EDT"]),
        ("30 1 * * *", friday_before(3, 8), ["01:30 EST", "01:30 EST", "01:30 EDT"]),
        ("30 2 * * *", friday_before(11, 1), ["02:30 EDT", "02:30 EST", "02:30 EST"]),
        ("30 1 * * *", friday_before(11, 1), ["01:30 EDT", "01:30 EDT", "01:30 EST"]),
    ],
    ids=["skipped", "before_skipped", "after_repeated", "repeated"],
)
async def test_a_clock_change_leaves_one_run_a_day_as_previewed(studio, cloud, scheduled, cron, start, times):
    live = scheduled(f"on_schedule({cron!r}, tz={ZONE!r})")
    previewed = preview(studio, cron, timezone=ZONE, after=start, count=3)
    assert [f"{datetime.fromtimestamp(each, ZoneInfo(ZONE)):%R %Z}" for each in previewed] == times
    async with another_server(cloud) as scheduler:
        await scheduler.fire_due(start)
        fired, seen = [], len(live.receipts())
        for now in range(int(start), int(start) + 3 * DAY, HOUR // 2):
            await scheduler.fire_due(now)
            count = len(live.receipts())
            fired, seen = fired + [now] * (count - seen), count
    assert fired == previewed


def test_a_preview_from_inside_the_repeated_hour_gives_nothing_past(studio):
    second_pass = friday_before(11, 1) + 38 * HOUR + 600
    assert f"{datetime.fromtimestamp(second_pass, ZoneInfo(ZONE)):%R %Z}" == "01:10 EST"
    assert preview(studio, "30 1 * * *", timezone=ZONE, after=second_pass)[0] == second_pass + DAY + 1200


async def test_sleeping_through_three_fires_starts_one_run(cloud, scheduled):
    live = scheduled("on_schedule('@yearly', input={'n': 7})")
    woke = datetime(YEAR + 1, 6, 1, tzinfo=UTC).timestamp()
    async with another_server(cloud) as scheduler:
        await scheduler.fire_due(woke)
        await scheduler.fire_due(woke + 1)
    [receipt] = live.receipts()
    run = live.ended(receipt["run"])
    assert (run["origin"], run["output"]) == ("schedule", 7)
    assert live.triggers()[0]["next_fire"] == datetime(YEAR + 2, 1, 1, tzinfo=UTC).timestamp()


async def test_servers_that_see_the_same_tick_start_one_run(cloud, scheduled):
    live = scheduled("on_schedule('@yearly')")
    async with another_server(cloud) as one, another_server(cloud) as other:
        for _ in range(10):
            tick = live.triggers()[0]["next_fire"]
            await asyncio.gather(one.fire_due(tick), other.fire_due(tick), one.fire_due(tick))
    assert len(live.runs()) == len(live.receipts()) == 10


async def test_nothing_fires_while_paused_or_undeployed(studio, cloud, scheduled):
    live = scheduled("on_schedule('@yearly')")
    [trigger] = live.triggers()
    async with another_server(cloud) as scheduler:
        assert live.pause(trigger)["next_fire"] is None
        await scheduler.fire_due(trigger["next_fire"])
        live.pause(trigger, False)
        live.call("DELETE", "/api/deployments")
        await scheduler.fire_due(trigger["next_fire"])
    deploy(studio, live.folder)
    assert (live.runs(), live.triggers()) == ([], [trigger])


def test_a_one_off_fires_once_and_resuming_fires_nothing_old(scheduled):
    live, soon = scheduled(), (datetime.now(UTC) + timedelta(seconds=5)).isoformat()
    live.pause(paused := live.add("once", soon))
    kept = live.add("once", soon, input={"n": 3})
    [receipt] = wait_for(live.receipts)
    assert (receipt["trigger"], live.ended(receipt["run"])["output"]) == (kept["id"], 3)
    live.pause(paused, False)
    assert [each["next_fire"] for each in live.triggers()] == [None, None]
    assert len(live.runs()) == 1


def test_a_schedule_keeps_firing_by_the_real_clock(scheduled):
    live = scheduled()
    live.add("schedule", "* * * * * *")
    wait_for(lambda: len(live.receipts()) >= 3)


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"value": "61 * * * *"}, "invalid_schedule"),
        ({"value": "0 0 31 2 *"}, "invalid_schedule"),
        ({"value": "0 9 * * *", "timezone": "Mars/Olympus"}, "invalid_schedule"),
        ({"value": "0 9 * * *", "timezone": "America"}, "invalid_schedule"),
        ({"value": "0 9 * * *", "input": {"m": 1}}, "invalid_input"),
    ],
    ids=["minute", "day", "zone", "region", "input"],
)
def test_a_bad_schedule_is_refused_everywhere_and_changes_nothing(studio, agent, scheduled, given, code):
    live = scheduled("on_schedule('@yearly')")
    before = live.triggers(), live.call("GET", "/api/revisions")
    assert live.refusal("POST", "/api/triggers", kind="schedule", **given) == (422, code)
    agent(echo(f"on_schedule({given['value']!r}, {given.get('timezone', 'UTC')!r}, {given.get('input')})"))
    [problem] = studio.call("POST", "/api/agents/check", path=str(live.folder))["problems"]
    assert (problem["code"], problem["line"]) == (code, 9)
    assert problem["message"] in refusal(studio, "/api/deployments", agent=live.folder)["message"]
    assert (live.triggers(), live.call("GET", "/api/revisions")) == before


def test_a_command_with_no_studio_fires_nothing_and_the_next_studio_does(tmp_path):
    source = echo("on_schedule('* * * * * *')").replace("NAME", "often")
    folder = write_agent(tmp_path / "project" / "often", source)
    assert run_cli(tmp_path, "deploy", folder).returncode == 0
    due = json.loads(run_cli(tmp_path, "triggers", "list", folder, "--json").stdout)[0]["next_fire"]
    wait_for(lambda: datetime.now(UTC).timestamp() > due)
    assert json.loads(run_cli(tmp_path, "triggers", "receipts", folder, "--json").stdout) == []
    with Studio(tmp_path, folder.parent) as studio:
        wait_for(lambda: studio.call("GET", "/api/receipts", agent=str(folder)))


def test_a_one_off_needs_a_time_to_come(scheduled):
    live = scheduled()
    for value in ("2001-01-01T09:00", "tomorrow"):
        assert live.refusal("POST", "/api/triggers", kind="once", value=value) == (422, "invalid_schedule")
    added = live.add("once", f"{YEAR}-01-31T09:00", timezone=ZONE)
    assert added["next_fire"] == datetime(YEAR, 1, 31, 14, tzinfo=UTC).timestamp()

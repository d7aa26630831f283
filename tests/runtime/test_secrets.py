import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.home import Home
from studio.runtime.vault import MASK, Vault
from tests.harness import TOKEN, Studio, write_agent

CERTIFICATE = (
    "-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIBAgIU\nQ2VydGlmaWNhdGUgYm9keQ==\n-----END CERTIFICATE-----"
)
DOTENV = f"""# A comment
export EXPORTED=exported-value
SPACED = "two words" # A remark
SINGLE='it is "quoted"'
HASH=abc#def
QUOTED_HASH="abc # def"
DOLLAR=pa$$word$HOME${{HOME}}
CERTIFICATE="{CERTIFICATE}"
EMPTY=
DEBUG=1
"""
EXPECTED = {
    "EXPORTED": "exported-value",
    "SPACED": "two words",
    "SINGLE": 'it is "quoted"',
    "HASH": "abc#def",
    "QUOTED_HASH": "abc # def",
    "DOLLAR": "pa$$word$HOME${HOME}",
    "CERTIFICATE": CERTIFICATE,
    "EMPTY": "",
    "DEBUG": "1",
}
DUMPS_ENVIRONMENT = """
    import json
    agent = Agent("NAME", entry="dump")

    @agent.step(terminal=True)
    def dump(file, ctx):
        Path(file).write_text(json.dumps(dict(os.environ)))
        return terminate("1 of 11 " + os.environ.get("REGION", ""))
"""


def seen_by(studio, folder, tmp_path):
    run = studio.run(folder, str(tmp_path / "environment"))
    return json.loads((tmp_path / "environment").read_text()), run["output"]


@pytest.mark.parametrize("text", [DOTENV, "\ufeff" + DOTENV.replace("\n", "\r\n")], ids=["clean", "bom_crlf"])
def test_a_dotenv_file_gives_exact_values_after_a_preview(studio, agent, tmp_path, text):
    folder = agent(DUMPS_ENVIRONMENT)
    preview = studio.call("POST", "/api/secrets/preview", agent=str(folder), text=text)
    assert [each["name"] for each in preview if each["short"]] == ["HASH", "EMPTY", "DEBUG"]
    assert studio.call("GET", "/api/secrets", agent=str(folder)) == []
    assert studio.call("POST", "/api/secrets/import", agent=str(folder), text=text) == {
        "names": list(EXPECTED)
    }
    seen, output = seen_by(studio, folder, tmp_path)
    assert {name: seen[name] for name in EXPECTED} == EXPECTED
    assert output == "1 of 11 "


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A=1\n\nnot a pair\n", "Line 3"),
        ('A=1\nB="open\n', "Line 2"),
        ("# Nothing", "no NAME=value"),
        ("A\0=\0", "UTF-8"),
    ],
    ids=["words", "open_quote", "empty", "utf16"],
)
def test_a_wrong_line_is_named_and_nothing_is_saved(studio, agent, text, words):
    folder = agent(DUMPS_ENVIRONMENT)
    response = studio.http.post("/api/secrets/import", json={"agent": str(folder), "text": text})
    assert words in response.json()["error"]["message"]
    assert studio.call("GET", "/api/secrets", agent=str(folder)) == []


def test_a_worker_gets_its_own_agents_secrets_and_nothing_of_the_studios(studio, agent, tmp_path):
    folder, other = agent(DUMPS_ENVIRONMENT), agent(DUMPS_ENVIRONMENT, "other")
    studio.call("PUT", "/api/secrets", agent=str(other), name="THEIRS", value="their-value")
    for value in ("first-value", "second-value"):
        studio.call("PUT", "/api/secrets", agent=str(folder), name="MINE", value=value)
        seen, _ = seen_by(studio, folder, tmp_path)
        assert seen["MINE"] == value
    assert not {"THEIRS", "STUDIO_TOKEN", "STUDIO_HOME", "SHELL"} & seen.keys()
    assert TOKEN not in seen.values()
    studio.call("DELETE", "/api/secrets", agent=str(folder), name="MINE")
    assert "MINE" not in seen_by(studio, folder, tmp_path)[0]


def test_plain_configuration_is_not_masked(studio, agent, tmp_path):
    folder = agent(DUMPS_ENVIRONMENT)
    for plain, shown in [([], MASK), (["REGION"], "eu-central-1")]:
        studio.call("POST", "/api/secrets/import", agent=str(folder), text="REGION=eu-central-1", plain=plain)
        assert seen_by(studio, folder, tmp_path)[1] == f"1 of 11 {shown}"


def test_a_key_is_masked_wherever_it_shows_reaches_steps_whole_and_is_nowhere_on_disk(tmp_path):
    key = "sk-live-4f9a8b7c6d5e"
    folder = write_agent(
        tmp_path / "project" / "leaky",
        """
        agent = Agent("leaky", entry="leak")

        @agent.step(pause=Pause("go", resume="use"))
        async def leak(_, ctx):
            key = os.environ["KEY"]
            print(key[:9], end="", flush=True)
            print(key[9:], os.environ["PEM"], repr(os.environ["PEM"]))
            ctx.logger.info("have", {key: [key]})
            ctx.shared["key"] = key
            await ctx.events.emit("leaked", {"key": key})
            if ctx.attempts == 0:
                raise ValueError(f"rejected {key}")
            return pause_until_signal("go")

        @agent.step(terminal=True)
        def use(_, ctx):
            return terminate([ctx.shared["key"], ctx.shared["key"][::-1]])
        """,
    )
    with Studio(tmp_path, folder.parent) as studio:
        studio.call("POST", "/api/secrets/import", agent=str(folder), text=f'KEY={key}\nPEM="{CERTIFICATE}"')
        run_id = studio.run(folder)["id"]
        studio.call("DELETE", "/api/secrets", agent=str(folder), name="KEY")
    with studio:
        studio.call("POST", "/api/signals", name="go", correlation_id=run_id)
        run = studio.wait_for_run(run_id)
        shown = json.dumps(run) + studio.cli("runs", run_id).stdout + studio.log()
        stored = b"".join(each.read_bytes() for each in studio.home.rglob("*") if each.is_file())
    assert run["output"] == [MASK, key[::-1]]
    assert run["attempts"][0]["error"]["message"] == f"ValueError: rejected {MASK}"
    for secret in (key, CERTIFICATE.splitlines()[1]):
        assert secret not in shown
        assert secret.encode() not in stored


def test_a_key_that_an_import_raises_is_masked(studio, agent):
    folder = agent('agent = Agent("NAME", entry="x")\nraise ValueError(os.environ["KEY"])')
    studio.call("PUT", "/api/secrets", agent=str(folder), name="KEY", value="raised-on-import")
    refused = studio.http.post("/api/runs", json={"agent": str(folder)}).text
    checked = studio.http.post("/api/agents/check", json={"path": str(folder)}).text
    assert all(MASK in text and "raised-on-import" not in text for text in (refused, checked))


@pytest.mark.parametrize("word", ["production", "completed", "correlation_id", "exception", "function"])
def test_a_secret_that_is_an_ordinary_word_breaks_no_run(studio, agent, word):
    folder = agent("""
        agent = Agent("NAME", entry="wait")

        @agent.step(pause=Pause("go", resume="wait"))
        def wait(_, ctx):
            ctx.logger.info("a line")
            if ctx.attempts == 0:
                raise ValueError
            return pause_until_signal("go")
    """)
    studio.call("PUT", "/api/secrets", agent=str(folder), name="WORD", value=word)
    assert studio.run(folder)["wait"]["signal"] == "go"


@settings(deadline=None)
@given(st.text(min_size=8).filter(lambda text: "•" not in text), st.text(), st.text())
def test_a_sealed_value_opens_whole_and_never_shows_its_secret(tmp_path_factory, secret, before, after):
    vault = Vault(Home(tmp_path_factory.getbasetemp()))
    vault.learn([secret])
    cell = vault.seal(value := [before + secret + after])
    assert vault.open(cell) == value
    assert secret not in vault.show(cell)[0]


@pytest.mark.parametrize(
    ("secret", "shown"),
    [
        ("wJalrXUtnFEMI/K7MDENG+bPxRfiCY=", "wJalrXUtnFEMI/K7MDENG%2BbPxRfiCY%3D"),
        ("two words here", "two+words+here"),
        ("pässwörd-123", "p\\xc3\\xa4ssw\\xc3\\xb6rd-123"),
        ("postgres://app:s3cret-pass@db/shop", "s3cret-pass"),
        ("sk-live-" + "Ab3dEf9hIj" * 6, "sk-live-Ab3dEf9hIjAb3dE"),
    ],
)
def test_the_forms_that_libraries_give_a_secret_are_masked(tmp_path, secret, shown):
    vault = Vault(Home(tmp_path))
    vault.learn([secret])
    assert vault.mask_text(f"<{shown}>") == f"<{MASK}>"

"""A first session with the Studio, from the launch link to a reload, with no call to the API."""

from playwright.sync_api import expect

NEW_STEP = """
@agent.step(next=["pay"])
def audit(_: None, ctx: Context) -> Directive:
    ctx.logger.info("audited with " + os.environ["RECEIPT_KEY"])
    return goto("pay")
"""
REROUTE = """perl -pi -e 's/"pay"/"audit"/ if /can_fail|decision.approved/' refund/agent.py"""


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def test_build_in_the_terminal_then_run_answer_and_reload(page):
    page.get_by_role("group", name="Agent Map").get_by_role("button", name="refund", exact=True).click()
    press(page.get_by_role("region", name="Picked agent"), "Open agent")
    modal = page.get_by_role("dialog", name="refund")
    steps = modal.get_by_role("group", name="Steps")
    expect(steps.get_by_role("button", name="decide", exact=True)).to_be_visible()

    press(page, "Actions for shop")
    page.get_by_role("menuitem", name="Shell").click()
    screen, rows = page.locator(".xterm-rows"), page.locator(".xterm-rows > div")
    expect(screen).to_contain_text("shop")
    page.locator(".xterm-screen").click()
    page.keyboard.type(f"cat >> refund/agent.py <<'END'\n\n{NEW_STEP}END\n{REROUTE}; echo saved' 'it\n")
    expect(screen).to_contain_text("saved it")
    expect(steps.get_by_role("button", name="audit", exact=True)).to_be_visible()

    modal.get_by_role("tab", name="Secrets").click()
    press(page, "Import .env")
    page.get_by_role("textbox", name="Text of a .env file").fill("export RECEIPT_KEY='a-signing-key'")
    press(page, "Preview")
    press(page, "Import 1 secret")
    expect(page.get_by_role("table", name="Secrets", exact=True)).to_contain_text("RECEIPT_KEY")

    press(modal, "Run locally")
    answer = page.get_by_role("form", name="Answer")
    answer.get_by_role("checkbox", name="approved").check()
    press(answer, "Send answer")
    result = page.get_by_role("region", name="Result", exact=True)
    expect(result).to_contain_text("signature")
    page.get_by_role("listbox", name="Attempts").get_by_role("option", name="audit").click()
    expect(modal).to_contain_text("audited with ••••••••")

    terminal_before, attempts_before = rows.all_inner_texts(), attempts(page)
    page.reload()
    expect(screen).to_contain_text("saved it")
    expect(modal).to_contain_text("audited with ••••••••")
    assert (rows.all_inner_texts(), attempts(page)) == (terminal_before, attempts_before)
    assert "a-signing-key" not in page.content()


def attempts(page):
    return page.get_by_role("listbox", name="Attempts").get_by_role("option").all_inner_texts()

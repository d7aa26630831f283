import pytest

from studio.templates.scaffold import scaffold
from tests.triggers.support import Live


@pytest.mark.parametrize("template", ["approval-chain", "webhook-receiver"])
def test_a_template_checks_clean_and_completes_with_no_input(studio, template):
    scaffold(folder := studio.root / template, template)
    assert studio.call("POST", "/api/agents/check", path=str(folder))["problems"] == []
    assert studio.run(folder)["status"] == "completed"


@pytest.mark.parametrize(("finance_approves", "status"), [(True, "completed"), (False, "failed")])
def test_a_large_purchase_needs_two_approvers_in_turn(studio, finance_approves, status):
    scaffold(folder := studio.root / f"buy-{status}", "approval-chain")
    run = studio.run(folder, {"amount": 5000})
    for role, approved in (("manager", True), ("finance", finance_approves)):
        assert run["wait"]["signal"] == f"{folder.name}.{role}"
        studio.call("POST", f"/api/runs/{run['id']}/answer", payload={"approved": approved, "by": role})
        run = studio.call("GET", f"/api/runs/{run['id']}", wait=True)
    assert run["status"] == status
    assert not finance_approves or [each["by"] for each in run["output"]["approvals"]] == [
        "manager",
        "finance",
    ]


def test_the_receiver_totals_a_delivered_order(studio):
    scaffold(folder := studio.root / "shop", "webhook-receiver")
    live = Live(studio, folder)
    order = {"id": "B-2", "lines": [{"sku": "pen", "quantity": 3, "cents": 200}], "paid_cents": 500}
    [run_id] = live.post(live.rotate(live.triggers()[0]), {"type": "order.placed", "data": order}).json()[
        "runs"
    ]
    assert live.ended(run_id)["output"] == {"order": "B-2", "total_cents": 600, "owed_cents": 100}

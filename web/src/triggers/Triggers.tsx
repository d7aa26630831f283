import { Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Contract, Schemas } from "../api/types";
import { moment } from "../lib/text";
import { type Scope, useDeployed } from "../production/scope";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { FormDialog } from "../ui/FormDialog";
import { Group, QueryRows, Row } from "../ui/Sheet";
import { AddTriggerDialog } from "./AddTriggerDialog";
import { KINDS } from "./kinds";
import { RotateDialog, SigningSecretDialog } from "./SecretDialogs";

type Trigger = Schemas["TriggerInfo"];
type Task =
  | { verb: "add"; contract: Contract }
  | { verb: "rotate" | "delete"; trigger: Trigger }
  | { verb: "reveal"; url: string; secret: string };

function detailOf(trigger: Trigger): string {
  const { kind, value, next_fire, paused, in_code, has_secret, old_secret_until } = trigger;
  return [
    KINDS[kind].name,
    kind === "schedule" && value,
    in_code && "declared in code",
    !paused && next_fire && `next ${moment(next_fire)}`,
    kind === "once" && !paused && !next_fire && "its time has passed",
    kind === "webhook" && !has_secret && "it refuses deliveries until it has a secret",
    old_secret_until && `the old secret works until ${moment(old_secret_until)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function Triggers({ scope }: { scope: Scope }) {
  const { at, target, whyNotLive } = scope;
  const query = useDeployed(scope, (signal) => api.get("/api/triggers", at, signal));
  const [task, setTask] = useState<Task | null>(null);
  const close = () => setTask(null);

  async function startAdding() {
    setTask({ verb: "add", contract: await api.post("/api/agents/contract", at) });
  }

  function done(made?: Schemas["NewTrigger"]) {
    setTask(made?.secret ? { verb: "reveal", url: target.url + made.path, secret: made.secret } : null);
    query.reload();
  }

  function row(trigger: Trigger) {
    const { id, kind, label, paused, path } = trigger;
    const Icon = KINDS[kind].icon;
    const small = { size: "small", variant: "ghost" } as const;
    return (
      <Row
        key={id}
        title={
          <>
            <Icon size={14} aria-hidden />
            {label}
            {paused && <Badge tone="warning">Paused</Badge>}
          </>
        }
        detail={detailOf(trigger)}
        actions={
          <>
            {kind === "webhook" &&
              (trigger.has_secret ? (
                <Button {...small} onClick={() => setTask({ verb: "rotate", trigger })}>
                  Rotate secret
                </Button>
              ) : (
                <ActionButton
                  size="small"
                  act={() => api.post("/api/triggers/{id}/rotate", { ...at, id }).then(done)}
                >
                  Make a secret
                </ActionButton>
              ))}
            <ActionButton
              {...small}
              act={() => api.put("/api/triggers/{id}", { ...at, id, paused: !paused }).then(query.reload)}
            >
              {paused ? "Resume" : "Pause"}
            </ActionButton>
            <Button
              {...small}
              disabledReason={
                trigger.in_code && "The code declares it. Take it out there and deploy, or pause it."
              }
              onClick={() => setTask({ verb: "delete", trigger })}
            >
              Delete
            </Button>
          </>
        }
      >
        {path && <Copyable name="webhook URL" text={target.url + path} />}
      </Row>
    );
  }

  return (
    <Group
      title="Triggers"
      about="What starts it, besides a call."
      actions={
        <ActionButton icon={Plus} disabledReason={whyNotLive} act={startAdding}>
          Add trigger
        </ActionButton>
      }
    >
      <QueryRows query={query} empty="Add a schedule, a one-off, an event or a webhook.">
        {row}
      </QueryRows>
      {task?.verb === "add" && (
        <AddTriggerDialog scope={scope} contract={task.contract} onDone={done} onClose={close} />
      )}
      {task?.verb === "rotate" && (
        <RotateDialog scope={scope} trigger={task.trigger} onDone={done} onClose={close} />
      )}
      {task?.verb === "reveal" && <SigningSecretDialog url={task.url} secret={task.secret} onClose={close} />}
      {task?.verb === "delete" && (
        <FormDialog
          title={`Delete ${task.trigger.label}?`}
          description={`It starts no more runs${task.trigger.path ? ", and its URL cannot be brought back" : ""}. Its receipts stay.`}
          verb="Delete"
          danger
          onSubmit={() => api.delete("/api/triggers/{id}", { ...at, id: task.trigger.id }).then(() => done())}
          onClose={close}
        />
      )}
    </Group>
  );
}

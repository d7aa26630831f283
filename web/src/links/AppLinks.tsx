import { ExternalLink, Globe } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { MACHINE } from "../api/targets";
import type { Schemas } from "../api/types";
import { count, moment } from "../lib/text";
import { type Scope, useDeployed } from "../production/scope";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { FormDialog } from "../ui/FormDialog";
import { Field, Input } from "../ui/inputs";
import { Group, QueryRows, Row } from "../ui/Sheet";
import { Hooks } from "./Hooks";
import { openLink } from "./openLink";

type Link = Schemas["Link"];

export function AppLinks({ scope }: { scope: Scope }) {
  const { at, target, whyNotLive } = scope;
  const query = useDeployed(scope, (signal) => api.get("/api/links", at, signal));
  const [task, setTask] = useState<"publish" | { revoke: Link } | null>(null);
  const close = () => setTask(null);

  function done() {
    close();
    query.reload();
  }

  return (
    <Group
      title="App Links"
      about={`A page with its form and result. Whoever has the link can run it.${target.id === MACHINE ? " Others reach this machine only through a tunnel." : ""}`}
      actions={
        <Button icon={Globe} disabledReason={whyNotLive} onClick={() => setTask("publish")}>
          Publish a link
        </Button>
      }
    >
      <QueryRows query={query} empty="Publish a link to share it, or to take GitHub, Stripe and Slack hooks.">
        {(link) => (
          <Row
            key={link.id}
            title={link.title}
            detail={`Up to ${count(link.per_minute, "run")} a minute · published ${moment(link.created_at)}`}
            actions={
              <>
                <Button
                  size="small"
                  variant="ghost"
                  icon={ExternalLink}
                  disabledReason={whyNotLive}
                  onClick={() => openLink(target.url + link.path)}
                >
                  Open
                </Button>
                <Button size="small" variant="ghost" onClick={() => setTask({ revoke: link })}>
                  Revoke
                </Button>
              </>
            }
          >
            <Copyable name="link" text={target.url + link.path} />
            <Hooks scope={scope} link={link} onChange={query.reload} />
          </Row>
        )}
      </QueryRows>
      {task === "publish" && <PublishDialog scope={scope} onDone={done} onClose={close} />}
      {task && task !== "publish" && (
        <FormDialog
          title={`Revoke ${task.revoke.title}?`}
          description="Its page, results and hooks stop working for good. Its runs and receipts stay."
          verb="Revoke"
          danger
          onSubmit={() => api.delete("/api/links/{id}", { ...at, id: task.revoke.id }).then(done)}
          onClose={close}
        />
      )}
    </Group>
  );
}

function PublishDialog({
  scope: { at, agent },
  onDone,
  onClose,
}: {
  scope: Scope;
  onDone(): void;
  onClose(): void;
}) {
  const [title, setTitle] = useState(agent.name);
  const [rate, setRate] = useState("30");
  return (
    <FormDialog
      title="Publish a link"
      description="Its address cannot be guessed, and needs no sign-in."
      verb="Publish"
      onSubmit={() =>
        api.post("/api/links", { ...at, title: title.trim(), per_minute: Number(rate) }).then(onDone)
      }
      onClose={onClose}
    >
      <Field label="Title">
        {(control) => <Input {...control} value={title} onChange={(event) => setTitle(event.target.value)} />}
      </Field>
      <Field label="Runs a minute" hint="The most that all its visitors together may start.">
        {(control) => (
          <Input
            {...control}
            type="number"
            min={1}
            value={rate}
            onChange={(event) => setRate(event.target.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}

import { Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { useStudioState } from "../api/events";
import { MACHINE } from "../api/targets";
import type { Target } from "../api/types";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/FormDialog";
import { Field, Input } from "../ui/inputs";
import { Group, Row, Rows } from "../ui/Sheet";
import { toast } from "../ui/toast";

export function Targets() {
  const { targets } = useStudioState();
  const [task, setTask] = useState<"connect" | { logOut: Target } | null>(null);
  const close = () => setTask(null);
  return (
    <Group
      title="Targets"
      about="Where deployed agents run. Production means the current one."
      actions={
        <Button icon={Plus} onClick={() => setTask("connect")}>
          Connect a server
        </Button>
      }
    >
      <Rows>
        {targets.map((target) => (
          <Row
            key={target.id}
            title={
              <>
                {target.name}
                {target.is_current && <Badge tone="accent">Current</Badge>}
                {target.problem && <Badge tone="warning">Unreachable</Badge>}
              </>
            }
            detail={
              target.problem ??
              [target.id === MACHINE && "Runs while the Studio does", target.url].filter(Boolean).join(" · ")
            }
            actions={
              <>
                {!target.is_current && (
                  <ActionButton
                    size="small"
                    variant="ghost"
                    act={() => api.put("/api/targets/current", { target: target.id })}
                  >
                    Make current
                  </ActionButton>
                )}
                {target.id !== MACHINE && (
                  <Button size="small" variant="ghost" onClick={() => setTask({ logOut: target })}>
                    Log out
                  </Button>
                )}
              </>
            }
          />
        ))}
      </Rows>
      {task === "connect" && <ConnectDialog onClose={close} />}
      {task && task !== "connect" && (
        <FormDialog
          title={`Log out of ${task.logOut.name}?`}
          description="The Studio forgets its key. What is deployed there goes on running."
          verb="Log out"
          danger
          onSubmit={() => api.delete("/api/targets", { target: task.logOut.id }).then(close)}
          onClose={close}
        />
      )}
    </Group>
  );
}

function ConnectDialog({ onClose }: { onClose(): void }) {
  const [url, setUrl] = useState("");
  const [key, setKey] = useState("");

  async function connect() {
    const { name } = await api.post("/api/targets", { url, key });
    toast(`Production is now ${name}.`);
    onClose();
  }

  return (
    <FormDialog
      title="Connect a server"
      description={
        <>
          One that runs <code>studio cloud serve</code>. It becomes the current target.
        </>
      }
      verb="Connect"
      onSubmit={connect}
      onClose={onClose}
    >
      <Field label="URL">
        {(control) => (
          <Input
            {...control}
            mono
            placeholder="https://agents.example.com"
            value={url}
            onChange={(event) => setUrl(event.target.value)}
          />
        )}
      </Field>
      <Field
        label="Deploy key"
        hint={
          <>
            Make one on the server with <code>studio cloud key create</code>. It can run any code there, so
            the Studio keeps it encrypted and never shows it.
          </>
        }
      >
        {(control) => (
          <Input
            {...control}
            mono
            type="password"
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}

import { useState } from "react";
import { api } from "../api/client";
import { count } from "../lib/text";
import { Button } from "../ui/Button";
import { LimitDialog } from "../ui/LimitDialog";
import { Group } from "../ui/Sheet";
import type { Scope } from "./scope";

export function Concurrency({ scope: { at, deployment } }: { scope: Scope }) {
  const [isEditing, setEditing] = useState(false);
  const limit = deployment.concurrency;
  return (
    <Group
      title="Concurrency"
      about={
        limit === null
          ? "It has no limit of its own on runs at once."
          : `At most ${count(limit, "run")} at once. The others stay queued.`
      }
      actions={<Button onClick={() => setEditing(true)}>Set limit</Button>}
    >
      {isEditing && (
        <LimitDialog
          title="Concurrency limit"
          description="Runs over the limit stay queued. Paused runs do not count."
          label="Runs at once"
          hint="Leave it empty for no limit."
          limit={limit}
          onSave={(next) => api.put("/api/deployments/concurrency", { ...at, limit: next })}
          onClose={() => setEditing(false)}
        />
      )}
    </Group>
  );
}

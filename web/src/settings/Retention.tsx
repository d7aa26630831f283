import { useState } from "react";
import { api } from "../api/client";
import { outOfReach } from "../api/targets";
import type { Target } from "../api/types";
import { useQuery } from "../api/useQuery";
import { count } from "../lib/text";
import { Button } from "../ui/Button";
import { LimitDialog } from "../ui/LimitDialog";
import { Group } from "../ui/Sheet";

export function Retention({ target }: { target: Target }) {
  const [wasSaved, setSaved] = useState(false);
  // This machine has no address until it is first used, and asking would start it.
  const { data, error, reload } = useQuery(target.url, async (signal) =>
    target.url || wasSaved ? api.get("/api/retention", { target: target.id }, signal) : { days: null },
  );
  const [isEditing, setEditing] = useState(false);
  const kept = data?.days
    ? `deletes ended runs and receipts after ${count(data.days, "day")}`
    : "keeps every run and receipt";
  const unknown = error?.message ?? "Loading…";

  async function save(days: number | null) {
    await api.put("/api/retention", { target: target.id, days });
    setSaved(true);
    reload();
  }

  return (
    <Group
      title="Retention"
      about={data ? `${target.name} ${kept}.` : unknown}
      actions={
        <Button disabledReason={outOfReach(target) ?? (!data && unknown)} onClick={() => setEditing(true)}>
          Set retention
        </Button>
      }
    >
      {isEditing && (
        <LimitDialog
          title={`Retention on ${target.name}`}
          description="Ended runs and receipts that are older than this are deleted for good, starting within the hour."
          label="Days to keep"
          hint="Leave it empty to keep everything."
          limit={data?.days ?? null}
          onSave={save}
          onClose={() => setEditing(false)}
        />
      )}
    </Group>
  );
}

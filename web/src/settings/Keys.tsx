import { useState } from "react";
import { api } from "../api/client";
import type { Schemas, Target } from "../api/types";
import { useQuery } from "../api/useQuery";
import { moment } from "../lib/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/FormDialog";
import { Group, QueryRows, Row } from "../ui/Sheet";

export function Keys({ target }: { target: Target }) {
  // This machine has no address, and so no keys, until it is first used. Asking would start it.
  const query = useQuery(target.url, async (signal) =>
    target.url ? api.get("/api/keys", { target: target.id }, signal) : [],
  );
  const [revoking, setRevoking] = useState<Schemas["ApiKey"] | null>(null);

  async function revoke(id: string) {
    await api.delete("/api/keys/{id}", { id, target: target.id });
    setRevoking(null);
    query.reload();
  }

  return (
    <Group
      title="Keys"
      about={`The API keys of ${target.name}. Their values are shown only when they are made.`}
    >
      <QueryRows
        query={query}
        empty="No keys yet. Make a run-only one with a deployed agent's snippets, in its Production tab."
      >
        {(key) => (
          <Row
            key={key.id}
            title={
              <>
                {key.name}
                <Badge>{key.scope === "run" ? "Run-only" : "Deploy"}</Badge>
                {key.revoked_at && <Badge tone="danger">Revoked</Badge>}
              </>
            }
            detail={`${key.id} · made ${moment(key.created_at)}${key.revoked_at ? ` · revoked ${moment(key.revoked_at)}` : ""}`}
            actions={
              !key.revoked_at && (
                <Button size="small" variant="ghost" onClick={() => setRevoking(key)}>
                  Revoke
                </Button>
              )
            }
          />
        )}
      </QueryRows>
      {revoking && (
        <FormDialog
          title={`Revoke ${revoking.name}?`}
          description={`Calls with it are refused from now on.${revoking.scope === "deploy" ? " If this Studio uses it, you must connect again with another." : ""}`}
          verb="Revoke"
          danger
          onSubmit={() => revoke(revoking.id)}
          onClose={() => setRevoking(null)}
        />
      )}
    </Group>
  );
}

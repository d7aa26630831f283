import { useMemo, useState } from "react";
import { api } from "../api/client";
import { useRunChanges } from "../api/events";
import type { Schemas } from "../api/types";
import { useQuery } from "../api/useQuery";
import { moment } from "../lib/text";
import type { Scope } from "../production/scope";
import { navigate } from "../route/route";
import { JsonSection } from "../runs/JsonSection";
import { RunStatusBadge } from "../runs/RunStatusBadge";
import { createRefresher } from "../runs/refresher";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Group, QueryRows, Row } from "../ui/Sheet";
import { KINDS, PROVIDERS } from "./kinds";

type Receipt = Schemas["Receipt"];

const PAGE = 10;
const MOST = 999;
const REST_MS = 1000;

export function Receipts({ scope }: { scope: Scope }) {
  const { at, agent } = scope;
  const [limit, setLimit] = useState(PAGE);
  const query = useQuery("receipts", (signal) =>
    api.get("/api/receipts", { ...at, limit: limit + 1 }, signal),
  );
  const { data, reload } = query;
  // A reload drops the one before it, so a busy agent would otherwise never let one finish.
  const refresh = useMemo(
    () =>
      createRefresher(async () => {
        reload();
        await new Promise((resolve) => setTimeout(resolve, REST_MS));
      }),
    [reload],
  );
  useRunChanges((run) => run.target === at.target && run.agent === agent.name && refresh());

  function showMore() {
    setLimit(Math.min(limit * 5, MOST));
    reload();
  }

  return (
    <Group
      title="Receipts"
      about="Each delivery to a trigger or a hook. A replay starts the live revision with its payload."
    >
      <QueryRows
        query={{ ...query, data: data?.slice(0, limit) ?? null }}
        empty="Nothing has been delivered yet."
      >
        {(receipt) => <ReceiptRow key={receipt.id} scope={scope} receipt={receipt} onReplay={reload} />}
      </QueryRows>
      {data && data.length > limit && limit < MOST && (
        <Button variant="ghost" size="small" onClick={showMore}>
          Show older receipts
        </Button>
      )}
    </Group>
  );
}

const kindName = (kind: Receipt["kind"]) =>
  kind === "github" || kind === "stripe" || kind === "slack" ? PROVIDERS[kind] : KINDS[kind].name;

function ReceiptRow({
  scope: { at, whyNotLive },
  receipt,
  onReplay,
}: {
  scope: Scope;
  receipt: Receipt;
  onReplay(): void;
}) {
  const { id, kind, label, run, run_status, replay_of, received_at } = receipt;
  const [isOpen, setOpen] = useState(false);
  const whole = useQuery(isOpen ? id : null, (signal) =>
    api.get("/api/receipts/{id}", { ...at, id }, signal),
  );
  const small = { size: "small", variant: "ghost" } as const;
  return (
    <Row
      title={
        <>
          {label}
          {run_status ? (
            <RunStatusBadge status={run_status} />
          ) : (
            <Badge>{run ? "Run deleted" : "Unmatched"}</Badge>
          )}
        </>
      }
      detail={`${kindName(kind)}${replay_of ? " · replayed" : ""} · ${moment(received_at)}`}
      actions={
        <>
          {run_status && (
            <Button {...small} onClick={() => navigate({ tab: "runs", run })}>
              See run
            </Button>
          )}
          <Button {...small} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            Payload
          </Button>
          <ActionButton
            {...small}
            disabledReason={whyNotLive}
            act={() => api.post("/api/receipts/{id}/replay", { ...at, id }).then(onReplay)}
          >
            Replay
          </ActionButton>
        </>
      }
    >
      {whole.error && <Notice>{whole.error.message}</Notice>}
      {whole.data && <JsonSection title="Payload" value={whole.data.payload} />}
    </Row>
  );
}

import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Call } from "../api/types";
import { Badge } from "../ui/Badge";
import styles from "./Calls.module.css";
import { JsonSection } from "./JsonSection";
import { StatusIcon, statusLabel } from "./RunStatusBadge";
import { Section } from "./Section";
import { duration } from "./time";

export function Calls({ calls }: { calls: Call[] }) {
  if (calls.length === 0) return <Section title="Calls" note="None" />;
  return (
    <Section title="Calls" note={calls.length.toLocaleString("en")}>
      <ol className={styles.calls}>
        {calls.map((call, order) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: calls have no id, and are only ever added at the end.
          <Row key={order} call={call} />
        ))}
      </ol>
    </Section>
  );
}

/** The first text among the arguments, which names the agent, event or signal. */
function subjectOf({ arguments: given }: Call): string | undefined {
  const values: unknown[] = typeof given === "object" && given !== null ? Object.values(given) : [];
  return values.find((each) => typeof each === "string")?.slice(0, 200);
}

function Row({ call }: { call: Call }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <button
        type="button"
        className={styles.summary}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <ChevronRight className={styles.chevron} size={12} aria-hidden />
        <StatusIcon status={call.status} />
        <code>{call.capability}</code>
        <span className={styles.subject}>{subjectOf(call)}</span>
        <span className="visually-hidden">{statusLabel(call.status)}</span>
        {call.reused && (
          <Badge title="An earlier attempt made this call, so it was not made again.">Reused</Badge>
        )}
        {call.ended_at !== null && (
          <span className={styles.took}>{duration(call.ended_at - call.started_at)}</span>
        )}
      </button>
      {isOpen && (
        <div className={styles.details}>
          <JsonSection title="Arguments" value={call.arguments} />
          {call.status !== "running" && <JsonSection title="Call result" value={call.result} />}
        </div>
      )}
    </li>
  );
}

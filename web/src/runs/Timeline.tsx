import { LayoutList } from "lucide-react";
import type { Attempt, Run } from "../api/types";
import { count } from "../lib/text";
import { navigate } from "../route/route";
import { PickList } from "./PickList";
import { StatusIcon, statusLabel } from "./RunStatusBadge";
import styles from "./Timeline.module.css";
import { duration, useNow } from "./time";

/** The most that one gap between attempts is drawn as, as a share of the time spent in steps. */
const LONGEST_GAP = 0.1;
/** Past this, rows are numbered, since those of a long loop all look alike. */
const MOST_UNNUMBERED = 12;

/** Where a bar starts and how long it is, as shares of the whole. */
interface Bar {
  start: number;
  length: number;
}

const lengthOf = (attempt: Attempt, now: number) =>
  Math.max(0, (attempt.ended_at ?? now) - attempt.started_at);

/** Gaps are shortened, or a pause of a day would leave every step a hairline. */
function layOut(attempts: Attempt[], now: number): Bar[] {
  const longestGap = attempts.reduce((sum, each) => sum + lengthOf(each, now), 0) * LONGEST_GAP;
  let drawn = 0;
  let lastEnd = attempts[0]?.started_at ?? 0;
  const bars = attempts.map((attempt) => {
    const start = drawn + Math.min(Math.max(0, attempt.started_at - lastEnd), longestGap);
    const length = lengthOf(attempt, now);
    drawn = start + length;
    lastEnd = attempt.started_at + length;
    return { start, length };
  });
  return bars.map(({ start, length }) => ({ start: start / (drawn || 1), length: length / (drawn || 1) }));
}

/** The first row is the run as a whole; each of the others is an attempt. */
export function Timeline({ run, picked }: { run: Run; picked: number | null }) {
  const isActive = run.status === "running" || run.status === "queued";
  const now = useNow(isActive ? 200 : null);
  const bars = layOut(run.attempts, now);
  return (
    <PickList
      label="Attempts"
      count={run.attempts.length + 1}
      rowHeight={28}
      picked={picked === null ? 0 : picked + 1}
      onPick={(row, browsing) => navigate({ attempt: row === 0 ? null : row - 1 }, { replace: browsing })}
      follows={picked === null}
    >
      {(row) => {
        const [attempt, bar] = [run.attempts[row - 1], bars[row - 1]];
        if (attempt && bar)
          return <Row attempt={attempt} bar={bar} now={now} numbered={bars.length > MOST_UNNUMBERED} />;
        return (
          <>
            <LayoutList className={styles.icon} size={14} aria-hidden />
            <span className={styles.overview}>Overview</span>
            <span className={styles.total}>{count(run.attempts.length, "attempt")}</span>
          </>
        );
      }}
    </PickList>
  );
}

interface RowProps {
  attempt: Attempt;
  bar: Bar;
  now: number;
  numbered: boolean;
}

function Row({ attempt, bar, now, numbered }: RowProps) {
  const isDelayed = attempt.ended_at === null && attempt.started_at > now;
  const status = isDelayed ? "queued" : attempt.status;
  return (
    <>
      <StatusIcon status={status} />
      {numbered && <span className={styles.order}>{attempt.index + 1}</span>}
      <span className={styles.step} title={attempt.step}>
        <span className="truncate">{attempt.step}</span>
        {attempt.number > 0 && <span className={styles.number}>try {attempt.number + 1}</span>}
        <span className="visually-hidden">{statusLabel(status)}</span>
      </span>
      <span className={styles.track}>
        <span
          className={styles.bar}
          data-status={status}
          style={{ left: `min(${bar.start * 100}%, 100% - 3px)`, width: `${bar.length * 100}%` }}
        />
      </span>
      <span className={styles.took}>
        {isDelayed ? `in ${duration(attempt.started_at - now)}` : duration(lengthOf(attempt, now))}
      </span>
    </>
  );
}

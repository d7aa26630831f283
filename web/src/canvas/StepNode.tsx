import { Ban, Check, Pause, X } from "lucide-react";
import type { Agent, Step } from "../api/types";
import graph from "../graph/Graph.module.css";
import { type Box, boxStyle } from "../graph/geometry";
import { classes } from "../lib/classes";
import { count } from "../lib/text";
import { Spinner } from "../ui/Spinner";
import type { StepProgress } from "./path";
import styles from "./StepNode.module.css";
import { traitsOf } from "./traits";

const STATE_ICONS = { completed: Check, paused: Pause, failed: X, cancelled: Ban };

interface Props {
  agent: Agent;
  step: Step;
  box: Box;
  /** Null for a step that the picked run never reached. Undefined with no run picked. */
  progress: StepProgress | null | undefined;
  picked: boolean;
  added: boolean;
  tabStop: boolean;
  onPick(): void;
  onOpen(): void;
}

export function StepNode({ agent, step, box, progress, picked, added, tabStop, onPick, onOpen }: Props) {
  const traits = traitsOf(step, agent);
  const facts = [...traits.map((trait) => trait.label), progress?.state].filter(Boolean);
  return (
    <button
      type="button"
      className={classes(graph.node, styles.step)}
      style={boxStyle(box)}
      aria-description={facts.join(", ") || undefined}
      aria-pressed={picked}
      tabIndex={tabStop ? 0 : -1}
      data-node={step.name}
      data-added={added || undefined}
      data-entry={agent.entry.includes(step.name) || undefined}
      data-ends={step.terminal || undefined}
      data-state={progress === null ? "unreached" : progress?.state}
      onClick={onPick}
      onDoubleClick={onOpen}
    >
      <span className={graph.name}>{step.name}</span>
      {traits.map(({ label, icon: Icon }) => (
        <span key={label} className={styles.trait} title={label} data-trait={label} aria-hidden>
          <Icon size={14} />
        </span>
      ))}
      {progress && <StateMark {...progress} />}
    </button>
  );
}

function StateMark({ state, attempts }: StepProgress) {
  const Icon = state !== "running" && STATE_ICONS[state];
  return (
    <span className={styles.mark} title={`${state}, ${count(attempts.length, "attempt")}`} aria-hidden>
      {Icon ? <Icon size={10} aria-hidden /> : <Spinner size={10} />}
      {attempts.length > 1 && attempts.length}
    </span>
  );
}

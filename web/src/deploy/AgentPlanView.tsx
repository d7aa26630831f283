import type { Schemas, Transition } from "../api/types";
import { count } from "../lib/text";
import { shortRevision } from "../runs/describe";
import { Badge } from "../ui/Badge";
import { Checkbox } from "../ui/inputs";
import { Notice } from "../ui/Notice";
import styles from "./AgentPlanView.module.css";

type Change = [verb: "Adds" | "Changes" | "Removes", noun: string, names: string[]];

interface Props {
  plan: Schemas["AgentPlan"];
  /** What the user has agreed to replace: AGENT for a name, AGENT/NAME for a secret. */
  agreed: string[];
  onAgree(agreed: string[]): void;
}

function changesOf(diff: Schemas["GraphDiff"]): Change[] {
  const arrow = ({ from, to }: Transition) => `${from} → ${to}`;
  const trigger = ({ kind, value }: Schemas["Trigger"]) => `${kind} ${value}`;
  const all: Change[] = [
    ["Adds", "step", diff.added_steps],
    ["Changes", "step", diff.changed_steps],
    ["Removes", "step", diff.removed_steps],
    ["Adds", "transition", diff.added_transitions.map(arrow)],
    ["Removes", "transition", diff.removed_transitions.map(arrow)],
    ["Adds", "trigger", diff.added_triggers.map(trigger)],
    ["Removes", "trigger", diff.removed_triggers.map(trigger)],
  ];
  return all.filter(([, , names]) => names.length > 0);
}

/** What deploying one agent would change, with the choices that it needs. */
export function AgentPlanView({ plan, agreed, onAgree }: Props) {
  const { name, revision, live_revision: live, diff } = plan;
  const changes = changesOf(diff);
  const choice = (key: string) => ({
    checked: agreed.includes(key),
    onChange: () => onAgree(agreed.includes(key) ? agreed.filter((each) => each !== key) : [...agreed, key]),
  });
  return (
    <section className={styles.plan} aria-label={name}>
      <div className={styles.heading}>
        <h3 className="truncate">{name}</h3>
        {live === null && <Badge tone="accent">New</Badge>}
        {live === revision && <Badge>Already live</Badge>}
        <code>
          {live && live !== revision && `${shortRevision(live)} → `}
          {shortRevision(revision)}
        </code>
      </div>
      {plan.taken_by && (
        <>
          <Notice tone="warning">
            The name {name} belongs to another agent there, from {plan.taken_by}. Rename this one, or replace
            that one and take over its runs, triggers and secrets.
          </Notice>
          <Checkbox label={`Replace the other ${name}`} {...choice(name)} />
        </>
      )}
      <dl className={styles.changes}>
        {changes.map(([verb, noun, names]) => (
          <Names key={verb + noun} title={`${verb} ${count(names.length, noun)}`} verb={verb} names={names} />
        ))}
        {plan.missing_secrets.length > 0 && (
          <Names
            title={`Copies ${count(plan.missing_secrets.length, "secret")}`}
            names={plan.missing_secrets}
          />
        )}
      </dl>
      {live && diff.entry_changed && <p className={styles.note}>It starts at another step.</p>}
      {live && live !== revision && changes.length === 0 && !diff.entry_changed && (
        <p className={styles.note}>The steps are the same. What changed is outside them.</p>
      )}
      {plan.differing_secrets.map((secret) => (
        <Checkbox
          key={secret}
          label={
            <span>
              <code>{secret}</code> differs in production. Replace it with the local value
            </span>
          }
          {...choice(`${name}/${secret}`)}
        />
      ))}
      <details className={styles.note}>
        <summary>{count(plan.files.length, "file")}</summary>
        <pre>{plan.files.join("\n")}</pre>
      </details>
    </section>
  );
}

function Names({ title, verb, names }: { title: string; verb?: Change[0]; names: string[] }) {
  return (
    <>
      <dt>{title}</dt>
      <dd data-verb={verb}>
        {[...new Set(names)].map((each) => (
          <code key={each}>{each}</code>
        ))}
      </dd>
    </>
  );
}

import { useState } from "react";
import { useMap } from "../api/maps";
import type { Project } from "../api/types";
import { classes } from "../lib/classes";
import { iconOf } from "../map/kinds";
import { openAgent } from "../route/verbs";
import styles from "./Row.module.css";

const FIRST_SHOWN = 14;
const byName = new Intl.Collator("en", { numeric: true }).compare;

export function AgentRows({ project, opened }: { project: Project; opened: string | null }) {
  const { map, error } = useMap(project.id);
  const [showsAll, setShowsAll] = useState(false);
  if (!map) return <li className={styles.note}>{error ? "Could not be scanned" : "Scanning…"}</li>;
  if (!map.agents.length) return <li className={styles.note}>No agents</li>;

  const shown = map.agents
    .toSorted((a, b) => byName(a.name, b.name))
    .filter((agent, index) => showsAll || index < FIRST_SHOWN || agent.id === opened);
  return (
    <>
      {shown.map((agent) => {
        const Icon = iconOf(agent);
        return (
          <li key={agent.id} className={styles.row}>
            <button
              type="button"
              className={styles.main}
              title={agent.id}
              aria-current={agent.id === opened ? "page" : undefined}
              onClick={() => openAgent(project.id, agent.id)}
            >
              <Icon size={14} aria-hidden />
              <span className="truncate">{agent.name}</span>
              {agent.stale && <span className={styles.aside}>stale</span>}
            </button>
          </li>
        );
      })}
      {map.agents.length > FIRST_SHOWN && (
        <li className={styles.row}>
          <button
            type="button"
            className={classes(styles.main, styles.note)}
            onClick={() => setShowsAll(!showsAll)}
          >
            {showsAll ? "Show fewer" : `Show all ${map.agents.length}`}
          </button>
        </li>
      )}
    </>
  );
}

import { useEffect, useRef } from "react";
import type { AgentMap, Project } from "../api/types";
import { navigate, route } from "../route/route";
import { Boundary } from "../ui/Boundary";
import { onDemand } from "../ui/onDemand";
import { useEscape } from "../ui/useEscape";
import { useRestoreFocus } from "../ui/useRestoreFocus";
import styles from "./AgentModal.module.css";

const AgentPanel = onDemand(async () => (await import("./AgentPanel")).AgentPanel);

const close = () => navigate({ agent: null });

/** It covers the map only, and traps no focus, so the rail and the terminal stay in use beside it. */
export function AgentModal({ project, map, id }: { project: Project; map: AgentMap; id: string }) {
  const modal = useRef<HTMLDivElement>(null);
  const agent = map.agents.find((each) => each.id === id);
  const restoreFocus = useRestoreFocus();
  useEscape(close, true, 1);

  // biome-ignore lint/correctness/useExhaustiveDependencies: another agent takes away what had focus.
  useEffect(() => modal.current?.focus(), [id]);
  useEffect(
    () => () => {
      restoreFocus();
      if (document.activeElement !== document.body) return;
      document.querySelector<HTMLElement>(`[data-node="${CSS.escape(route.get().pick ?? "")}"]`)?.focus();
    },
    [restoreFocus],
  );

  return (
    <>
      <div className={styles.scrim} aria-hidden onClick={close} />
      <div
        ref={modal}
        className={styles.modal}
        role="dialog"
        aria-label={agent?.name ?? "Agent"}
        tabIndex={-1}
      >
        <Boundary>
          <AgentPanel project={project} map={map} agent={agent} onClose={close} />
        </Boundary>
      </div>
    </>
  );
}

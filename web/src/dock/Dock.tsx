import * as Tabs from "@radix-ui/react-tabs";
import { Plus, Power, Trash2, X } from "lucide-react";
import { useEffect, useState } from "react";
import type { Project, SessionInfo } from "../api/types";
import { classes } from "../lib/classes";
import { Boundary } from "../ui/Boundary";
import { IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { onDemand } from "../ui/onDemand";
import tabs from "../ui/Tabs.module.css";
import { useRestoreFocus } from "../ui/useRestoreFocus";
import styles from "./Dock.module.css";
import { moveDock, PLACES, usePlace } from "./placement";
import { SessionKindItems } from "./SessionKindItems";
import { SessionLabel } from "./SessionLabel";
import { endSession, hideTerminal, removeSession, showSession } from "./sessions";

const TerminalView = onDemand(async () => (await import("../terminal/TerminalView")).default);

interface Props {
  project: Project;
  sessions: SessionInfo[];
  shown: SessionInfo;
}

export function Dock({ project, sessions, shown }: Props) {
  const current = usePlace();
  // A terminal that was shown stays mounted, to keep its scroll position and selection.
  const [seen, setSeen] = useState([shown.id]);
  if (!seen.includes(shown.id)) setSeen([...seen, shown.id]);
  const restoreFocus = useRestoreFocus();
  useEffect(() => restoreFocus, [restoreFocus]);

  return (
    <Tabs.Root asChild value={shown.id} activationMode="manual">
      <section className={styles.dock} aria-label="Terminal dock">
        <div className={styles.bar}>
          <Tabs.List className={classes(tabs.list, styles.tabs)} aria-label="Sessions">
            {sessions.map((session) => (
              <Tabs.Trigger
                key={session.id}
                value={session.id}
                className={classes(tabs.tab, styles.tab)}
                ref={session.id === shown.id ? scrollIntoView : undefined}
                onClick={() => showSession(session)}
              >
                <SessionLabel session={session} />
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <Menu trigger={<IconButton icon={Plus} label="New session" size="small" />}>
            <SessionKindItems project={project.id} />
          </Menu>
          <div className={styles.verbs}>
            {shown.status === "running" ? (
              <IconButton icon={Power} label="End session" size="small" onClick={() => endSession(shown)} />
            ) : (
              <IconButton
                icon={Trash2}
                label="Remove session"
                size="small"
                onClick={() => removeSession(shown)}
              />
            )}
            <span className={styles.rule} />
            {PLACES.map(({ place, label, icon }) => (
              <IconButton
                key={place}
                icon={icon}
                label={label}
                size="small"
                aria-pressed={place === current}
                onClick={() => moveDock(place)}
              />
            ))}
            <span className={styles.rule} />
            <IconButton icon={X} label="Hide the terminal" size="small" onClick={hideTerminal} />
          </div>
        </div>
        {sessions.map(({ id }) => (
          <Tabs.Content
            key={id}
            value={id}
            forceMount
            hidden={id !== shown.id}
            tabIndex={-1}
            className={styles.terminal}
            data-terminal={id}
          >
            {seen.includes(id) && (
              <Boundary>
                <TerminalView sessionId={id} active={id === shown.id} />
              </Boundary>
            )}
          </Tabs.Content>
        ))}
      </section>
    </Tabs.Root>
  );
}

function scrollIntoView(tab: HTMLElement | null) {
  tab?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

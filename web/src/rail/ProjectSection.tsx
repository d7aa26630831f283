import { Box, ChevronRight, Ellipsis, FolderMinus, X } from "lucide-react";
import { useState } from "react";
import { useStudioState } from "../api/events";
import type { Project, SessionInfo } from "../api/types";
import { openDialog } from "../app/dialogs";
import { SessionKindItems } from "../dock/SessionKindItems";
import { SessionLabel } from "../dock/SessionLabel";
import { endSession, removeSession, showSession } from "../dock/sessions";
import { classes } from "../lib/classes";
import { useRoute } from "../route/route";
import { openProject } from "../route/verbs";
import { IconButton } from "../ui/Button";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "../ui/Menu";
import { AgentRows } from "./AgentRows";
import styles from "./Row.module.css";

export function ProjectSection({ project }: { project: Project }) {
  const route = useRoute();
  const sessions = useStudioState().sessions.filter((each) => each.project === project.id);
  const isCurrent = route.project === project.id;
  const isShown = isCurrent && !route.page;
  // Listing a project's agents has it scanned, so only the one on screen unfolds by itself.
  const [chosen, setChosen] = useState<boolean>();
  const isUnfolded = chosen ?? isCurrent;

  return (
    <li>
      <div className={styles.row}>
        <button
          type="button"
          className={styles.toggle}
          aria-label={`Agents of ${project.name}`}
          aria-expanded={isUnfolded}
          onClick={() => setChosen(!isUnfolded)}
        >
          <ChevronRight size={14} aria-hidden />
        </button>
        <button
          type="button"
          className={classes(styles.main, styles.project)}
          title={project.root}
          aria-current={isShown ? (route.agent ? true : "page") : undefined}
          onClick={() => openProject(project.id)}
        >
          <span className="truncate">{project.name}</span>
        </button>
        <Menu
          trigger={
            <IconButton
              icon={Ellipsis}
              label={`Actions for ${project.name}`}
              tooltip={null}
              size="small"
              className={isCurrent ? undefined : styles.verb}
            />
          }
        >
          <MenuLabel>New session</MenuLabel>
          <SessionKindItems project={project.id} />
          <MenuSeparator />
          <MenuItem icon={Box} onSelect={() => openDialog({ name: "new-agent", project })}>
            New agent…
          </MenuItem>
          <MenuItem
            icon={FolderMinus}
            danger
            onSelect={() => openDialog({ name: "remove-project", project })}
          >
            Remove project…
          </MenuItem>
        </Menu>
      </div>
      {(isUnfolded || sessions.length > 0) && (
        <ul className={styles.children}>
          {sessions.map((session) => (
            <SessionRow key={session.id} session={session} isShown={session.id === route.session} />
          ))}
          {isUnfolded && <AgentRows project={project} opened={isShown ? route.agent : null} />}
        </ul>
      )}
    </li>
  );
}

function SessionRow({ session, isShown }: { session: SessionInfo; isShown: boolean }) {
  const [verb, act] = session.status === "running" ? ["End", endSession] : ["Remove", removeSession];
  return (
    <li className={styles.row}>
      <button
        type="button"
        className={styles.main}
        aria-current={isShown || undefined}
        onClick={() => showSession(session)}
      >
        <SessionLabel session={session} />
      </button>
      <IconButton
        icon={X}
        label={`${verb} session ${session.title}`}
        tooltip={`${verb} session`}
        size="small"
        className={styles.verb}
        onClick={() => act(session)}
      />
    </li>
  );
}

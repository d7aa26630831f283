import type { SessionInfo } from "../api/types";
import styles from "./SessionLabel.module.css";

export function SessionLabel({ session }: { session: SessionInfo }) {
  return (
    <>
      <span className={styles.dot} data-status={session.status} />
      <span className="truncate">{session.title}</span>
      {session.status === "exited" && <span className={styles.exited}>exited</span>}
    </>
  );
}

import type { ReactNode } from "react";
import styles from "./Page.module.css";

/** Fills the place of a project. */
export function Page({ title, note, children }: { title: string; note?: ReactNode; children: ReactNode }) {
  return (
    <>
      <header className={styles.header}>
        <h1>{title}</h1>
        {note}
      </header>
      <div className={styles.body}>{children}</div>
    </>
  );
}

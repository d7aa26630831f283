import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./EmptyState.module.css";

interface Props {
  icon: LucideIcon;
  title: string;
  /** Names the next step. */
  children?: ReactNode;
  action?: ReactNode;
  /** Something went wrong, rather than there being nothing to show. */
  failed?: boolean;
}

export function EmptyState({ icon: Icon, title, children, action, failed }: Props) {
  return (
    <div className={styles.empty} role={failed ? "alert" : undefined} data-failed={failed || undefined}>
      <span className={styles.icon}>
        <Icon size={18} aria-hidden />
      </span>
      <h2 className={styles.title}>{title}</h2>
      {children && <p className={styles.text}>{children}</p>}
      {action && <div className={styles.actions}>{action}</div>}
    </div>
  );
}

import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { classes } from "../lib/classes";
import styles from "./Notice.module.css";

const ICONS = { danger: CircleAlert, warning: TriangleAlert, neutral: Info };

interface Props {
  tone?: keyof typeof ICONS;
  action?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** An error or a warning, shown in the place that it is about. */
export function Notice({ tone = "danger", action, className, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div
      className={classes(styles.notice, styles[tone], className)}
      role={tone === "danger" ? "alert" : "status"}
    >
      <Icon className={styles.icon} size={14} aria-hidden />
      <div className={styles.text}>{children}</div>
      {action}
    </div>
  );
}

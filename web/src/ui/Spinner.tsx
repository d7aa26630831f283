import { LoaderCircle } from "lucide-react";
import styles from "./Spinner.module.css";

export function Spinner({ size = 14 }: { size?: number }) {
  return <LoaderCircle className={styles.spinner} size={size} aria-hidden />;
}

/** Fills its parent. It fades in late, so that a short wait shows nothing. */
export function Loading({ label }: { label: string }) {
  return (
    <div className={styles.loading} role="status">
      <Spinner />
      {label}
    </div>
  );
}

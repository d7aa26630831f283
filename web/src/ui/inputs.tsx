import { type ComponentProps, type ReactNode, useId } from "react";
import { classes } from "../lib/classes";
import styles from "./inputs.module.css";

interface Mono {
  /** For paths, names and JSON. */
  mono?: boolean;
}

export function Input({ mono, className, ...rest }: ComponentProps<"input"> & Mono) {
  const names = classes(styles.control, mono && styles.mono, className);
  return <input autoComplete="off" spellCheck={false} {...rest} className={names} />;
}

export function Textarea({ mono, className, ...rest }: ComponentProps<"textarea"> & Mono) {
  const names = classes(styles.control, styles.textarea, mono && styles.mono, className);
  return <textarea spellCheck={false} {...rest} className={names} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">) {
  return <select {...rest} className={classes(styles.control, className)} />;
}

export function Checkbox({ label, className, ...rest }: ComponentProps<"input"> & { label: ReactNode }) {
  return (
    <label className={classes(styles.checkbox, className)}>
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string | null;
  /** Spread these on the control, to tie it to the label, hint and error. */
  children(control: { id: string; "aria-describedby"?: string; "aria-invalid"?: true }): ReactNode;
}

export function Field({ label, hint, error, children }: FieldProps) {
  const id = useId();
  const note = error || hint;
  return (
    <div className={styles.field}>
      <label className={styles.label} htmlFor={id}>
        {label}
      </label>
      {children({
        id,
        "aria-describedby": note ? `${id}-note` : undefined,
        "aria-invalid": error ? true : undefined,
      })}
      {note && (
        <p
          id={`${id}-note`}
          className={error ? styles.error : styles.hint}
          role={error ? "alert" : undefined}
        >
          {note}
        </p>
      )}
    </div>
  );
}

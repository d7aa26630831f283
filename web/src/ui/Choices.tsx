import { Button } from "./Button";
import styles from "./Choices.module.css";

interface Props<T> {
  label: string;
  choices: readonly (readonly [value: T, name: string])[];
  value: NoInfer<T>;
  onChange(value: NoInfer<T>): void;
}

/** A few buttons, of which one is pressed. */
export function Choices<T>({ label, choices, value, onChange }: Props<T>) {
  return (
    <fieldset className={styles.choices} aria-label={label}>
      {choices.map(([each, name]) => (
        <Button
          key={name}
          variant="ghost"
          size="small"
          aria-pressed={each === value}
          onClick={() => onChange(each)}
        >
          {name}
        </Button>
      ))}
    </fieldset>
  );
}

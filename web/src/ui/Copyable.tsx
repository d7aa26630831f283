import { CopyButton } from "../runs/CopyButton";
import styles from "./Copyable.module.css";

/** An address or a secret, in full. `name` is a noun, such as "webhook URL". */
export function Copyable({ name, text }: { name: string; text: string }) {
  return (
    <figure className={styles.copyable} aria-label={name}>
      <code>{text}</code>
      <CopyButton label={`Copy ${name}`} text={() => text} />
    </figure>
  );
}

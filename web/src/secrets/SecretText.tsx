import type { ComponentProps } from "react";
import { classes } from "../lib/classes";
import { Textarea } from "../ui/inputs";
import styles from "./SecretText.module.css";

/**
 * Not a password field, which would lose line breaks and which browsers offer to save. The attributes keep
 * the text from spell checkers, from a restored session, and from the common extensions.
 */
export function SecretText({ concealed, ...rest }: ComponentProps<"textarea"> & { concealed?: boolean }) {
  return (
    <Textarea
      {...rest}
      mono
      className={classes(styles.text, concealed && styles.concealed)}
      autoComplete="off"
      autoCorrect="off"
      autoCapitalize="off"
      spellCheck={false}
      translate="no"
      data-1p-ignore
      data-bwignore
      data-lpignore="true"
      data-gramm="false"
    />
  );
}

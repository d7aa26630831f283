import { classes } from "../lib/classes";
import styles from "./StageText.module.css";
import { STAGES, type Stage } from "./standing";

interface Props {
  stage: Stage;
  isLastKnown: boolean;
  className?: string;
}

/** One word, for dense rows. Their description has the whole label. */
export function StageText({ stage, isLastKnown, className }: Props) {
  return (
    <span
      className={classes(styles.stage, className)}
      data-stage={isLastKnown ? "unsure" : stage}
      aria-hidden
    >
      {STAGES[stage].short}
      {isLastKnown && "?"}
    </span>
  );
}

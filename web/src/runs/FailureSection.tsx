import type { ReactNode } from "react";
import type { Failure, Project } from "../api/types";
import { SourceLink } from "../ui/SourceLink";
import { CopyButton } from "./CopyButton";
import styles from "./FailureSection.module.css";
import { Section } from "./Section";

interface Props {
  project: Project;
  failure: Failure;
  action?: ReactNode;
}

/** As Python prints it, for pasting to a coding agent. */
function asText({ frames, message }: Failure): string {
  const lines = frames.map(
    (each) => `  File "${each.file}", line ${each.line}, in ${each.function}\n    ${each.code}`,
  );
  return [...lines, message].join("\n");
}

export function FailureSection({ project, failure, action }: Props) {
  return (
    <Section
      title="Error"
      note={failure.step ? `in ${failure.step}` : null}
      actions={
        <>
          {action}
          <CopyButton label="Copy error" text={() => asText(failure)} />
        </>
      }
    >
      <div className={styles.failure}>
        <pre className={styles.message}>{failure.message}</pre>
        {failure.frames.length > 0 && (
          <ol aria-label="Traceback, most recent call last">
            {failure.frames.map((frame, depth) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: recursion repeats a frame, so only its depth is unique.
              <li key={depth} className={styles.frame}>
                <SourceLink project={project} file={frame.file} line={frame.line} />{" "}
                <span className={styles.function}>in {frame.function}</span>
                <pre>{frame.code}</pre>
              </li>
            ))}
          </ol>
        )}
      </div>
    </Section>
  );
}

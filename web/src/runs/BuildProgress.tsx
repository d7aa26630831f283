import { useState } from "react";
import { api } from "../api/client";
import type { Build } from "../api/types";
import { Button } from "../ui/Button";
import { Spinner } from "../ui/Spinner";
import { toastError } from "../ui/toast";
import { useEscape } from "../ui/useEscape";
import styles from "./BuildProgress.module.css";

/** Hangs from the header rather than blocking the page, since an install can take minutes. */
export function BuildProgress({ build }: { build: Build }) {
  const [isOpen, setOpen] = useState(true);
  useEscape(() => setOpen(false), isOpen);
  return (
    <>
      <Button variant="ghost" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Spinner /> Installing
      </Button>
      {isOpen && (
        <section className={styles.panel} aria-label="Installing the environment">
          <header className={styles.header}>
            <h2 className="truncate">Installing the environment of {build.agent}</h2>
            <Button
              size="small"
              onClick={() => api.delete("/api/builds/{id}", { id: build.id }).catch(toastError)}
            >
              Cancel
            </Button>
          </header>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
          <div className={styles.lines} role="log" aria-label="Installer output" tabIndex={0}>
            <pre>{build.lines.join("\n") || "Starting the installer…"}</pre>
          </div>
        </section>
      )}
    </>
  );
}

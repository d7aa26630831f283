import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from "react";
import { useStore } from "../lib/store";
import { shares, usePlace } from "./placement";
import styles from "./Split.module.css";

const [SMALLEST, LARGEST] = [0.15, 0.8];
const KEY_STEPS: Record<string, number> = {
  ArrowUp: 0.03,
  ArrowLeft: 0.03,
  ArrowDown: -0.03,
  ArrowRight: -0.03,
};

/** The map's area with the dock below it, beside it or over it. Neither remounts when the dock moves. */
export function Split({ dock, children }: { dock: ReactNode; children: ReactNode }) {
  const split = useRef<HTMLDivElement>(null);
  const place = usePlace();
  const isBeside = place === "beside";
  const stored = shares[isBeside ? "beside" : "below"];
  const share = useStore(stored);
  const resize = (next: number) => stored.set(Math.min(LARGEST, Math.max(SMALLEST, next)));

  function drag({ currentTarget, pointerId, clientX, clientY }: PointerEvent) {
    if (!split.current || !currentTarget.hasPointerCapture(pointerId)) return;
    const { right, bottom, width, height } = split.current.getBoundingClientRect();
    resize(isBeside ? (right - clientX) / width : (bottom - clientY) / height);
  }

  function step({ key }: KeyboardEvent) {
    resize(share + (KEY_STEPS[key] ?? 0));
  }

  return (
    <div ref={split} className={styles.split} data-place={dock ? place : undefined}>
      <div className={styles.area}>{children}</div>
      {dock && place !== "full" && (
        <hr
          className={styles.divider}
          tabIndex={0}
          aria-label="Terminal size"
          aria-orientation={isBeside ? "vertical" : "horizontal"}
          aria-valuemin={SMALLEST * 100}
          aria-valuemax={LARGEST * 100}
          aria-valuenow={Math.round(share * 100)}
          onPointerDown={(event) => {
            event.preventDefault();
            event.currentTarget.setPointerCapture(event.pointerId);
          }}
          onPointerMove={drag}
          onKeyDown={step}
        />
      )}
      {dock && (
        <div className={styles.dock} style={{ flexBasis: place === "full" ? "100%" : `${share * 100}%` }}>
          {dock}
        </div>
      )}
    </div>
  );
}

import * as Radix from "@radix-ui/react-tooltip";
import type { ReactElement, ReactNode } from "react";
import styles from "./Tooltip.module.css";

export function TooltipProvider({ children }: { children: ReactNode }) {
  return (
    <Radix.Provider delayDuration={400} disableHoverableContent>
      {children}
    </Radix.Provider>
  );
}

interface Props {
  /** With no content nothing shows, and the child keeps its focus and state. */
  content: ReactNode;
  side?: Radix.TooltipContentProps["side"];
  children: ReactElement;
}

export function Tooltip({ content, side = "bottom", children }: Props) {
  return (
    <Radix.Root>
      <Radix.Trigger
        asChild
        // Focus that a closing layer hands back opens no tooltip, which would take the next Escape.
        onFocus={(event) => event.relatedTarget || event.preventDefault()}
      >
        {children}
      </Radix.Trigger>
      {content ? (
        <Radix.Portal>
          <Radix.Content className={styles.tooltip} side={side} sideOffset={6} collisionPadding={8}>
            {content}
          </Radix.Content>
        </Radix.Portal>
      ) : null}
    </Radix.Root>
  );
}

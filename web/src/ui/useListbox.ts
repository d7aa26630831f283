import { type KeyboardEvent, type MouseEvent, useId, useState } from "react";

/** Ties a text box to a list that the arrow keys move through, while focus stays in the box. */
export function useListbox(label: string, length: number, initial: number, choose: (index: number) => void) {
  const id = useId();
  const [wanted, setActive] = useState(initial);
  const active = Math.min(wanted, length - 1);
  const activeId = active < 0 ? undefined : `${id}-${active}`;

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && active >= 0 && !event.nativeEvent.isComposing) {
      event.preventDefault();
      return choose(active);
    }
    if (!length || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
    event.preventDefault();
    const next = event.key === "ArrowDown" ? (active + 1) % length : (active > 0 ? active : length) - 1;
    setActive(next);
    document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
  }

  return {
    reset() {
      setActive(initial);
      document.getElementById(id)?.scrollTo(0, 0);
    },
    input: {
      role: "combobox",
      "aria-expanded": length > 0,
      "aria-controls": id,
      "aria-autocomplete": "list" as const,
      "aria-activedescendant": activeId,
      onKeyDown,
    },
    list: {
      id,
      role: "listbox",
      "aria-label": label,
      hidden: !length,
      tabIndex: -1,
      onMouseDown: (event: MouseEvent) => event.preventDefault(),
    },
    option: (index: number) => ({
      id: `${id}-${index}`,
      role: "option",
      "aria-selected": index === active,
      onClick: () => choose(index),
      // Where Enter always takes an option, the pointer moves the mark too.
      onPointerMove: initial < 0 ? undefined : () => setActive(index),
    }),
  };
}

import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type KeyboardEvent, type Ref, useEffect, useEffectEvent, useState } from "react";
import type { Theme } from "../theme/theme";
import { IconButton } from "../ui/Button";
import { Input } from "../ui/inputs";
import { matchColors } from "./appearance";
import styles from "./FindBar.module.css";
import { shortcutOf } from "./keys";
import { MOST_MATCHES, type Viewer } from "./viewer";

interface Props {
  viewer: Viewer;
  theme: Theme;
  inputRef: Ref<HTMLInputElement>;
  onClose(): void;
}

export function FindBar({ viewer: { search }, theme, inputRef, onClose }: Props) {
  const [query, setQuery] = useState("");
  const [{ resultIndex, resultCount }, setResults] = useState({ resultIndex: -1, resultCount: 0 });

  useEffect(() => {
    const listener = search.onDidChangeResults(setResults);
    return () => listener.dispose();
  }, [search]);

  // The newest output is at the bottom, so a search starts there and goes up.
  const findOlder = (text = query) => search.findPrevious(text, { decorations: matchColors() });
  const findNewer = () => search.findNext(query, { decorations: matchColors() });

  // Highlights keep the colours that they were made with.
  const repaint = useEffectEvent((_: Theme) => {
    search.clearDecorations();
    if (query) findOlder();
  });
  useEffect(() => repaint(theme), [theme]);

  function close() {
    search.clearDecorations();
    onClose();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target instanceof HTMLInputElement) {
      if (event.shiftKey) findNewer();
      else findOlder();
    } else if (shortcutOf(event.nativeEvent) !== "f") return;
    event.preventDefault();
  }

  const total = resultCount < MOST_MATCHES ? `${resultCount}` : `${MOST_MATCHES}+`;
  const position = resultIndex < 0 ? `${total} found` : `${resultIndex + 1} of ${total}`;
  const nothingToVisit = !(query && resultCount) && "No matches";
  return (
    <search className={styles.bar} onKeyDown={onKeyDown}>
      <Input
        ref={inputRef}
        autoFocus
        className={styles.input}
        aria-label="Text to find"
        placeholder="Find"
        value={query}
        onChange={({ target }) => {
          setQuery(target.value);
          findOlder(target.value);
        }}
      />
      <output className={styles.count}>{query && (nothingToVisit || position)}</output>
      <IconButton
        icon={ChevronUp}
        label="Older match"
        disabledReason={nothingToVisit}
        onClick={() => findOlder()}
      />
      <IconButton
        icon={ChevronDown}
        label="Newer match"
        disabledReason={nothingToVisit}
        onClick={findNewer}
      />
      <IconButton icon={X} label="Close find" onClick={close} />
    </search>
  );
}

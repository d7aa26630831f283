import { Search } from "lucide-react";
import { useState } from "react";
import { closeDialog } from "../app/dialogs";
import { classes } from "../lib/classes";
import { DialogFrame, DialogTitle } from "../ui/Dialog";
import { Kbd } from "../ui/Kbd";
import { useListbox } from "../ui/useListbox";
import styles from "./Palette.module.css";
import { type Command, search } from "./search";
import { useCommands } from "./useCommands";

function choose(command: Command | undefined) {
  if (!command || command.disabledReason) return;
  closeDialog();
  command.run();
}

export function Palette() {
  const [query, setQuery] = useState("");
  const groups = search(useCommands(), query);
  const found = [...groups.values()].flat();
  const listbox = useListbox("Results", found.length, 0, (index) => choose(found[index]));

  return (
    <DialogFrame width={620} onClose={closeDialog}>
      <DialogTitle className="visually-hidden">Command palette</DialogTitle>
      <div className={styles.search}>
        <Search size={16} aria-hidden />
        <input
          {...listbox.input}
          aria-label="Search"
          placeholder="Search agents, runs, sessions and actions"
          autoComplete="off"
          spellCheck={false}
          value={query}
          onChange={(event) => {
            setQuery(event.target.value);
            listbox.reset();
          }}
        />
        <Kbd>Esc</Kbd>
      </div>
      <div {...listbox.list} className={styles.results}>
        {[...groups].map(([group, commands]) => (
          // biome-ignore lint/a11y/useSemanticElements: a listbox may hold no fieldset.
          <div key={group} role="group" aria-label={group}>
            <p className={styles.group} aria-hidden>
              {group}
            </p>
            {commands.map((command) => (
              <div
                key={command.id}
                {...listbox.option(found.indexOf(command))}
                className={styles.option}
                aria-disabled={command.disabledReason ? true : undefined}
              >
                <command.icon size={15} aria-hidden />
                <span className={classes(styles.title, "truncate")}>{command.title}</span>
                <span className={classes(styles.detail, !command.disabledReason && "truncate")}>
                  {command.disabledReason ?? command.detail}
                </span>
                {command.keys && <Kbd>{command.keys}</Kbd>}
              </div>
            ))}
          </div>
        ))}
      </div>
      {!found.length && (
        <p className={styles.nothing} role="status">
          Nothing matches. Try the name of an agent, a project or an action.
        </p>
      )}
    </DialogFrame>
  );
}

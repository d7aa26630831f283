import { CornerLeftUp, Folder } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { adopt } from "../api/events";
import { useQuery } from "../api/useQuery";
import { closeDialog } from "../app/dialogs";
import { useAction } from "../forms/useAction";
import { openProject } from "../route/verbs";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field, Input } from "../ui/inputs";
import { useListbox } from "../ui/useListbox";
import styles from "./AddProjectDialog.module.css";

const inside = (path: string) => (path.endsWith("/") ? path : `${path}/`);

/** The folders in the typed path's last complete folder, narrowed by what is typed after it. */
function useFolders(typed: string) {
  const cut = typed.lastIndexOf("/") + 1;
  const [path, partial] = [typed.slice(0, cut), typed.slice(cut).toLowerCase()];
  const { data, error } = useQuery(path || null, (signal) => api.get("/api/folders", { path }, signal));
  const choices = (data?.folders ?? [])
    .filter((name) => name.toLowerCase().includes(partial))
    .map((name) => ({ name, icon: Folder, path: `${path}${name}/` }));

  let note = error?.message;
  if (!path) note = "Start the path with / or ~/.";
  else if (data?.truncated) note = "This folder holds more than can be listed. Type the rest of the path.";
  else if (data && !choices.length)
    note = partial ? "No folder here has that name." : "There are no folders in here.";
  if (data?.parent && !partial)
    choices.unshift({ name: "Parent folder", icon: CornerLeftUp, path: inside(data.parent) });
  return { choices, note };
}

export function AddProjectDialog() {
  const [typed, setTyped] = useState("~/");
  const { choices, note } = useFolders(typed);
  const listbox = useListbox("Folders", choices.length, -1, (index) => type(choices[index]?.path ?? typed));
  const add = useAction(async () => {
    const project = await api.post("/api/projects", { root: typed.trim() });
    adopt("projects", project);
    openProject(project.id);
    closeDialog();
  });

  function type(path: string) {
    setTyped(path);
    listbox.reset();
    add.clearError();
  }

  return (
    <Dialog
      title="Add a project"
      description="Browse to its folder, or type the path."
      width={520}
      onClose={closeDialog}
      onSubmit={add.run}
      footer={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" variant="primary" busy={add.busy}>
            Add project
          </Button>
        </>
      }
    >
      <Field label="Folder" error={add.error?.message}>
        {(control) => (
          <Input
            {...control}
            {...listbox.input}
            mono
            value={typed}
            onChange={(event) => type(event.target.value)}
          />
        )}
      </Field>
      <div className={styles.browser}>
        <ul {...listbox.list} className={styles.folders}>
          {choices.map(({ name, icon: Icon, path }, index) => (
            <li key={path} {...listbox.option(index)} className={styles.folder}>
              <Icon size={14} aria-hidden />
              <span className="truncate">{name}</span>
            </li>
          ))}
        </ul>
        {note && <p className={styles.note}>{note}</p>}
      </div>
    </Dialog>
  );
}

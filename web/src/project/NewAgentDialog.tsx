import { useState } from "react";
import { api } from "../api/client";
import { liveMap, refreshMap } from "../api/maps";
import type { Project } from "../api/types";
import { useQuery } from "../api/useQuery";
import { closeDialog } from "../app/dialogs";
import { useAction } from "../forms/useAction";
import { openProject, pickAgent } from "../route/verbs";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field, Input } from "../ui/inputs";
import { Notice } from "../ui/Notice";
import styles from "./NewAgentDialog.module.css";

export function NewAgentDialog({ project }: { project: Project }) {
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState<string>();
  const templates = useQuery("templates", (signal) => api.get("/api/templates", {}, signal));
  const template = chosen ?? templates.data?.[0]?.name;
  const name = typed.trim();

  const create = useAction(async () => {
    if (!name) throw new Error("Give the agent a name.");
    if (name.split("/").some((part) => !part || part.startsWith("."))) {
      throw new Error("Give a name, such as refund, or a path within the project, such as billing/refund.");
    }
    const made = await api.post("/api/agents", { path: `${project.root}/${name}`, template });
    await refreshMap(project.id);
    const { map } = liveMap(project.id).get();
    const agent = map?.agents.find((each) => `${project.root}/${each.file}`.startsWith(`${made.path}/`));
    if (agent) pickAgent(project.id, agent.id);
    else openProject(project.id);
    closeDialog();
  });

  return (
    <Dialog
      title="New agent"
      onClose={closeDialog}
      onSubmit={create.run}
      footer={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" variant="primary" busy={create.busy}>
            Create agent
          </Button>
        </>
      }
    >
      <Field
        label="Name"
        hint={`It gets a folder of this name in ${project.name}.`}
        error={create.error?.message}
      >
        {(control) => (
          <Input
            {...control}
            value={typed}
            onChange={(event) => {
              setTyped(event.target.value);
              create.clearError();
            }}
          />
        )}
      </Field>
      <fieldset className={styles.templates}>
        <legend>Template</legend>
        {templates.error && <Notice>{templates.error.message}</Notice>}
        {templates.data?.map((each) => (
          <label key={each.name} className={styles.template}>
            <input
              type="radio"
              name="template"
              checked={each.name === template}
              onChange={() => setChosen(each.name)}
            />
            <strong>{each.name}</strong>
            <span>{each.description}</span>
          </label>
        ))}
      </fieldset>
    </Dialog>
  );
}

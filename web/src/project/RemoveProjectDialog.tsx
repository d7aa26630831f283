import { api } from "../api/client";
import { useStudioState } from "../api/events";
import type { Project } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { useAction } from "../forms/useAction";
import { count } from "../lib/text";
import { navigate, route } from "../route/route";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";

export function RemoveProjectDialog({ project }: { project: Project }) {
  const { projects, sessions } = useStudioState();
  const running = sessions.filter((each) => each.project === project.id && each.status === "running").length;
  const remove = useAction(async () => {
    await api.delete("/api/projects/{id}", { id: project.id });
    const other = projects.find((each) => each.id !== project.id);
    if (route.get().project === project.id) navigate({ project: other?.id ?? null }, { replace: true });
    closeDialog();
  });

  return (
    <Dialog
      title={`Remove ${project.name}?`}
      description={`Its files, runs and secrets stay.${running ? ` This ends ${count(running, "running session")}.` : ""}`}
      width={420}
      onClose={closeDialog}
      onSubmit={remove.run}
      footer={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" variant="danger" busy={remove.busy}>
            Remove project
          </Button>
        </>
      }
    >
      {remove.error && <Notice>{remove.error.message}</Notice>}
    </Dialog>
  );
}

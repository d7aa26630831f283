import { useMap } from "../api/maps";
import type { Project } from "../api/types";
import { closeDialog } from "../app/dialogs";
import { Dialog } from "../ui/Dialog";
import { ProblemList } from "./ProblemList";

export function ProblemsDialog({ project }: { project: Project }) {
  const problems = useMap(project.id).map?.problems ?? [];
  const description = problems.length
    ? "Found by reading the code. The list follows your saves."
    : "Reading the code found none.";
  return (
    <Dialog title="Problems" description={description} width={600} onClose={closeDialog}>
      {problems.length > 0 && <ProblemList project={project} problems={problems} />}
    </Dialog>
  );
}

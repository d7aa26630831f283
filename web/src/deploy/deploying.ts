import { type ApiError, api, asApiError } from "../api/client";
import { useStudioState } from "../api/events";
import { refreshStandings } from "../api/standings";
import { targetName } from "../api/targets";
import { type Agent, addressOf, type Project, type Schemas } from "../api/types";
import { closeDialog, shownDialog } from "../app/dialogs";
import { createChannel, createStore } from "../lib/store";
import { count } from "../lib/text";
import { route } from "../route/route";
import { openAgent } from "../route/verbs";
import { toast } from "../ui/toast";

/** The last failure of each agent, by its address. It outlives the dialog, which may be closed by then. */
export const failures = createStore<ReadonlyMap<string, ApiError>>(new Map());
/** A draft changes no stamp, so the list of revisions hears of it here. */
export const uploads = createChannel();

export function setFailure(address: string, error: ApiError | null): void {
  const next = new Map(failures.get());
  if (error) next.set(address, error);
  else next.delete(address);
  failures.set(next);
}

export function useProgress(project: Project, agent: Agent) {
  return useStudioState().deploys.find((each) => each.project === project.id && each.agent === agent.name);
}

export async function deploy(project: Project, agent: Agent, choices: Omit<Schemas["Deploy"], "agent">) {
  const address = addressOf(project, agent);
  const isWatched = () => {
    const dialog = shownDialog.get();
    return dialog?.name === "deploy" && addressOf(dialog.project, dialog.agent) === address;
  };
  setFailure(address, null);
  try {
    const { agents, target } = await api.post("/api/deployments", { ...choices, agent: address });
    const what = agents.length > 1 ? count(agents.length, "agent") : agent.name;
    const where = targetName(target);
    toast(choices.draft ? `Saved a draft of ${what} on ${where}.` : `Deployed ${what} to ${where}.`);
    if (!isWatched()) return;
    closeDialog();
    if (choices.draft) openAgent(project.id, agent.id, { tab: "production", via: route.get().via });
  } catch (caught) {
    const error = asApiError(caught);
    if (error.code === "deploy_cancelled") return toast(error.message);
    setFailure(address, error);
    if (!isWatched()) toast(`${agent.name} was not deployed. Press Deploy to see why.`, "danger");
  } finally {
    refreshStandings(project.id);
    uploads.emit();
  }
}

import { api } from "../api/client";
import { type Agent, addressOf, type Project } from "../api/types";
import { toastError } from "../ui/toast";

export function revealAgent(project: Project, agent: Agent): void {
  api.post("/api/agents/reveal", { agent: addressOf(project, agent) }).catch(toastError);
}

import { Play, SlidersHorizontal } from "lucide-react";
import { useStudioState } from "../api/events";
import type { Agent, Project, Run } from "../api/types";
import { navigate, useRoute } from "../route/route";
import { Button, IconButton } from "../ui/Button";
import { BuildProgress } from "./BuildProgress";
import { awaitedChild, shownStatus } from "./describe";
import { useRun } from "./hooks";
import { InputDialog } from "./InputDialog";
import { LaunchFailure } from "./LaunchFailure";
import styles from "./RunButton.module.css";
import { RunStatusBadge } from "./RunStatusBadge";
import { useRunRequests } from "./requests";
import { useLaunch } from "./useLaunch";

interface Props {
  project: Project;
  agent: Agent;
}

export function RunButton({ project, agent }: Props) {
  return (
    <div className={styles.controls}>
      <PickedRun agent={agent} />
      <Launcher key={`${project.id}/${agent.id}`} project={project} agent={agent} />
    </div>
  );
}

function Launcher({ project, agent }: Props) {
  const { launch, press, start, dismiss } = useLaunch(project, agent);
  const build = useStudioState().builds.find(
    (each) => each.project === project.id && each.agent === agent.name,
  );
  useRunRequests(agent.id, () => press("run"));
  const reason = !agent.runnable && "The Studio can map this kind of agent, but cannot run it.";
  const loading = launch.stage === "loading" ? launch.intent : null;
  return (
    <>
      {build && <BuildProgress key={build.id} build={build} />}
      <div className={styles.split}>
        <Button
          variant="primary"
          icon={Play}
          busy={loading === "run"}
          disabledReason={reason}
          onClick={() => press("run")}
        >
          Run locally
        </Button>
        <IconButton
          variant="primary"
          icon={SlidersHorizontal}
          label="Run with input"
          busy={loading === "form"}
          disabledReason={reason}
          onClick={() => press("form")}
        />
      </div>
      {launch.stage === "form" && (
        <InputDialog agent={agent} contract={launch.contract} onStart={start} onClose={dismiss} />
      )}
      {launch.stage === "failed" && (
        <LaunchFailure
          project={project}
          agent={agent}
          error={launch.error}
          onRetry={() => press(launch.intent)}
          onClose={dismiss}
        />
      )}
    </>
  );
}

function nextMove(run: Run): string {
  if (run.status === "failed") return "See error";
  if (run.status === "completed") return "See result";
  return run.status === "paused" && run.wait && !awaitedChild(run) ? "Answer" : "See run";
}

/** Leads from any view to the picked run's form, error or result. */
function PickedRun({ agent }: { agent: Agent }) {
  const { run: id, tab } = useRoute();
  const { run } = useRun(id);
  if (!run || run.agent !== agent.name || tab === "runs") return null;
  const needsUser = run.status === "failed" || run.status === "paused";
  return (
    <Button
      className={styles.picked}
      variant={needsUser ? "secondary" : "ghost"}
      onClick={() => navigate({ tab: "runs", attempt: null })}
    >
      <RunStatusBadge status={shownStatus(run)} /> {nextMove(run)}
    </Button>
  );
}

import { Play, Undo2 } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { moment } from "../lib/text";
import { shortRevision } from "../runs/describe";
import { LaunchDialogs } from "../runs/LaunchDialogs";
import { useLaunch } from "../runs/useLaunch";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Group, QueryRows, Row } from "../ui/Sheet";
import { toast } from "../ui/toast";
import { type Scope, useDeployed } from "./scope";

type Revision = Schemas["Revision"];

const FIRST_SHOWN = 4;
const LOOKS = {
  draft: ["Draft", "accent"],
  deployed: ["Deployed", "success"],
  archived: ["Archived", "neutral"],
} as const;

export function Revisions({ scope, about }: { scope: Scope; about: string }) {
  const { at, agent, whyNotLive } = scope;
  const query = useDeployed(scope, (signal) => api.get("/api/revisions", at, signal));
  const [showsAll, setShowsAll] = useState(false);
  const all = query.data ?? [];
  const shown = all.filter((each, index) => showsAll || index < FIRST_SHOWN || each.status === "deployed");
  const since = all.find((each) => each.status === "deployed")?.deployed_at ?? 0;
  const earlier = all.find((each) => each.deployed_at !== null && each.deployed_at < since);

  async function rollBack() {
    const { revision } = await api.post("/api/deployments/rollback", at);
    toast(`Rolled ${agent.name} back to ${shortRevision(revision)}.`);
  }
  async function undeploy() {
    await api.delete("/api/deployments", at);
    toast(`Undeployed ${agent.name}. Its revisions, runs and secrets stay.`);
  }

  return (
    <Group
      title="Revisions"
      about={about}
      actions={
        <>
          <ActionButton
            icon={Undo2}
            act={rollBack}
            tooltip={earlier && `Make ${shortRevision(earlier.id)} live again`}
            disabledReason={whyNotLive ?? (!earlier && "No revision was deployed before the live one.")}
          >
            Roll back
          </ActionButton>
          <ActionButton
            act={undeploy}
            tooltip="Nothing starts it any more. Its runs go on."
            disabledReason={whyNotLive && "No revision is live."}
          >
            Undeploy
          </ActionButton>
        </>
      }
    >
      <QueryRows query={{ ...query, data: query.data && shown }} empty="Deploy it to make a revision.">
        {(revision) => <RevisionRow key={revision.id} scope={scope} revision={revision} />}
      </QueryRows>
      {shown.length < all.length && (
        <Button variant="ghost" size="small" onClick={() => setShowsAll(true)}>
          Show all {all.length}
        </Button>
      )}
    </Group>
  );
}

function RevisionRow({ scope: { project, agent, at }, revision }: { scope: Scope; revision: Revision }) {
  const { id, status, created_at, deployed_at } = revision;
  const launcher = useLaunch(project, agent, { target: at.target, revision: id });
  const [label, tone] = LOOKS[status];

  async function makeLive() {
    await api.post("/api/deployments/switch", { ...at, revision: id });
    toast(`${shortRevision(id)} is now live.`);
  }

  return (
    <Row
      title={
        <>
          <code title={id}>{shortRevision(id)}</code>
          <Badge tone={tone}>{label}</Badge>
        </>
      }
      detail={deployed_at ? `Deployed ${moment(deployed_at)}` : `Saved ${moment(created_at)}`}
      actions={
        <>
          {status === "draft" && (
            <Button
              size="small"
              variant="ghost"
              icon={Play}
              busy={launcher.launch.stage === "loading"}
              tooltip="Its secrets, children and events are the live ones."
              onClick={() => launcher.press("form")}
            >
              Test run
            </Button>
          )}
          {status !== "deployed" && (
            <ActionButton size="small" variant="ghost" act={makeLive}>
              Make live
            </ActionButton>
          )}
        </>
      }
    >
      <LaunchDialogs project={project} agent={agent} launcher={launcher} />
    </Row>
  );
}

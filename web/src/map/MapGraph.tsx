import { useCallback, useMemo, useRef } from "react";
import { useStandings } from "../api/standings";
import { useTarget } from "../api/targets";
import type { AgentMap, Problem, Project } from "../api/types";
import { boxStyle } from "../graph/geometry";
import { LayoutFailure } from "../graph/LayoutFailure";
import { Links } from "../graph/Links";
import type { Link } from "../graph/mergeLinks";
import { useAdditions } from "../graph/useAdditions";
import { useLayout } from "../graph/useLayout";
import { Viewport } from "../graph/Viewport";
import { count } from "../lib/text";
import { useSize } from "../lib/useSize";
import { stageOf } from "../production/standing";
import { navigate } from "../route/route";
import { Loading } from "../ui/Spinner";
import { AgentNode } from "./AgentNode";
import { arrangeMap, type MapLayout } from "./arrange";
import styles from "./MapGraph.module.css";
import { schedulesOf } from "./schedules";

const CARD = { width: 332, height: 190 };
const NARROW = 720;

interface Props {
  project: Project;
  map: AgentMap;
  picked: string | null;
}

export function MapGraph(props: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  return (
    <div ref={frame} className={styles.frame}>
      {size && <Arranged {...props} isUpright={size.width < Math.min(NARROW, size.height)} />}
    </div>
  );
}

function Arranged({ project, map, picked, isUpright }: Props & { isUpright: boolean }) {
  const arrange = useCallback((model: AgentMap) => arrangeMap(model, isUpright), [isUpright]);
  const { arranged, error, retry } = useLayout(map, arrange);
  if (error) return <LayoutFailure message={error} onRetry={retry} />;
  if (!arranged) return <Loading label={`Laying out ${count(map.agents.length, "agent")}…`} />;
  return <Drawing project={project} map={arranged.model} layout={arranged.layout} picked={picked} />;
}

function worstProblems(problems: Problem[]): Map<string | null, Problem["severity"]> {
  const worst = new Map<string | null, Problem["severity"]>();
  for (const { agent, severity } of problems) if (worst.get(agent) !== "error") worst.set(agent, severity);
  return worst;
}

function Drawing({ project, map, layout, picked }: Props & { layout: MapLayout }) {
  const agents = useMemo(() => new Map(map.agents.map((agent) => [agent.id, agent])), [map]);
  const added = useAdditions(useMemo(() => [...layout.nodes.keys(), ...layout.links.keys()], [layout]));
  const standings = useStandings(project.id).agents;
  const isLastKnown = useTarget().problem !== null;
  const problems = worstProblems(map.problems);
  const [first = ""] = layout.nodes.keys();
  // A large map opens as an overview, unless it is so tall that an overview would be a smear.
  const isSliver = layout.height > 4 * layout.width;
  const tabStop = picked && agents.has(picked) ? picked : first;
  const toneOf = (link: Link) => {
    if (added.has(link.id)) return "added";
    return link.from === picked || link.to === picked ? "picked" : undefined;
  };

  return (
    <Viewport
      label="Agent Map"
      card={CARD}
      layout={layout}
      start={isSliver ? layout.nodes.get(first) : undefined}
      picked={picked}
      onClear={() => navigate({ pick: null })}
    >
      {layout.systems.map(({ key, name, size, box }) => (
        <div key={key} className={styles.system} style={boxStyle(box)}>
          <h2 className={styles.title}>
            {name} <span className={styles.size}>{count(size, "agent")}</span>
          </h2>
        </div>
      ))}
      {[...layout.nodes].map(([id, box]) => {
        const agent = agents.get(id);
        return (
          agent && (
            <AgentNode
              key={id}
              project={project.id}
              agent={agent}
              box={box}
              problem={problems.get(id)}
              stage={stageOf(agent, standings)}
              schedules={schedulesOf(agent, standings?.get(id)).join("; ")}
              isLastKnown={isLastKnown}
              picked={id === picked}
              added={added.has(id)}
              tabStop={id === tabStop}
            />
          )
        );
      })}
      <div className={styles.links}>
        <Links
          project={project}
          links={layout.arrows}
          layout={layout}
          picked={picked}
          nameOf={(id) => agents.get(id)?.name ?? id}
          toneOf={toneOf}
        />
      </div>
    </Viewport>
  );
}

import { useEffect, useEffectEvent, useRef } from "react";
import { useChannel } from "../api/events";
import type { Agent, Deployment, Project, Target } from "../api/types";
import { type Query, useQuery } from "../api/useQuery";
import { uploads } from "../deploy/deploying";

/** One agent on one target: what every part of the Production tab is about. */
export interface Scope {
  project: Project;
  agent: Agent;
  target: Target;
  deployment: Deployment;
  /** The fields that name it in a call. */
  at: { agent: string; target: string };
  /** Why a verb that needs a live revision is disabled, if it is. */
  whyNotLive: string | null;
}

/** Fetches again whenever the agent's deployment changes, wherever that was done. */
export function useDeployed<T>(scope: Scope, load: (signal: AbortSignal) => Promise<T>, key = ""): Query<T> {
  const query = useQuery(key, load);
  const stamp = JSON.stringify(scope.deployment);
  const seen = useRef(stamp);
  const reload = useEffectEvent(query.reload);
  useChannel(uploads, query.reload);
  useEffect(() => {
    if (seen.current !== stamp) reload();
    seen.current = stamp;
  }, [stamp]);
  return query;
}

import { LOCAL, targetName } from "../api/targets";
import type { RunSummary } from "../api/types";
import { Badge } from "../ui/Badge";

/** Marks a production run. A local one has no mark. */
export function PlaceBadge({ run, named }: { run: RunSummary; named?: boolean }) {
  if (run.target === LOCAL) return null;
  const name = targetName(run.target);
  return (
    <Badge tone="accent" title={`On ${name}`}>
      {named ? `Production · ${name}` : "Production"}
    </Badge>
  );
}

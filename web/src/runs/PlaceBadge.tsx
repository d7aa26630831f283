import { LOCAL, targetName } from "../api/targets";
import type { RunSummary } from "../api/types";
import { Badge } from "../ui/Badge";

/** Marks a production run. A local one has no mark. */
export function PlaceBadge({ run }: { run: RunSummary }) {
  if (run.target === LOCAL) return null;
  return (
    <Badge tone="accent" title={`On ${targetName(run.target)}`}>
      Production
    </Badge>
  );
}

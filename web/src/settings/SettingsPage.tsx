import { useTarget } from "../api/targets";
import { Page } from "../ui/Page";
import { Sheet } from "../ui/Sheet";
import { Keys } from "./Keys";
import { Targets } from "./Targets";

export function SettingsPage() {
  const target = useTarget();
  return (
    <Page title="Settings">
      <Sheet>
        <Targets />
        <Keys key={target.id} target={target} />
      </Sheet>
    </Page>
  );
}

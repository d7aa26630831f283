import { Fragment } from "react";
import { useTarget } from "../api/targets";
import { Page } from "../ui/Page";
import { Sheet } from "../ui/Sheet";
import { Keys } from "./Keys";
import { Retention } from "./Retention";
import { Targets } from "./Targets";

export function SettingsPage() {
  const target = useTarget();
  return (
    <Page title="Settings">
      <Sheet>
        <Targets />
        <Fragment key={target.id}>
          <Keys target={target} />
          <Retention target={target} />
        </Fragment>
      </Sheet>
    </Page>
  );
}

import { useState } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import type { Scope } from "../production/scope";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { Dialog } from "../ui/Dialog";
import { FormDialog } from "../ui/FormDialog";
import { Field, Select } from "../ui/inputs";

const DAY = 86_400;
const OVERLAPS = [
  [0, "Now"],
  [3600, "In an hour"],
  [DAY, "In a day"],
  [7 * DAY, "In a week"],
] as const;

export function SigningSecretDialog({
  url,
  secret,
  onClose,
}: {
  url: string;
  secret: string;
  onClose(): void;
}) {
  return (
    <Dialog
      title="Copy the signing secret"
      description="It is not shown again. The sender signs each delivery with it, as Standard Webhooks specifies."
      width={600}
      onClose={onClose}
      footer={
        <Button variant="primary" autoFocus onClick={onClose}>
          Done
        </Button>
      }
    >
      <Copyable name="signing secret" text={secret} />
      <p>Deliveries go to:</p>
      <Copyable name="webhook URL" text={url} />
    </Dialog>
  );
}

interface RotateProps {
  scope: Scope;
  trigger: Schemas["TriggerInfo"];
  onDone(made: Schemas["NewTrigger"]): void;
  onClose(): void;
}

export function RotateDialog({ scope: { at }, trigger: { id, label }, onDone, onClose }: RotateProps) {
  const [overlap, setOverlap] = useState(DAY);
  return (
    <FormDialog
      title={`Rotate the secret of ${label}`}
      verb="Rotate"
      onSubmit={() => api.post("/api/triggers/{id}/rotate", { ...at, id, overlap }).then(onDone)}
      onClose={onClose}
    >
      <Field label="The old secret stops working" hint="Until then, both are accepted.">
        {(control) => (
          <Select {...control} value={overlap} onChange={(event) => setOverlap(Number(event.target.value))}>
            {OVERLAPS.map(([seconds, name]) => (
              <option key={name} value={seconds}>
                {name}
              </option>
            ))}
          </Select>
        )}
      </Field>
    </FormDialog>
  );
}

import { useState } from "react";
import { FormDialog } from "./FormDialog";
import { Field, Input } from "./inputs";

interface Props {
  title: string;
  description: string;
  label: string;
  /** Says what leaving the field empty does. */
  hint: string;
  limit: number | null;
  onSave(limit: number | null): Promise<unknown>;
  onClose(): void;
}

/** Edits a number that may be absent. */
export function LimitDialog({ label, hint, limit, onSave, ...dialog }: Props) {
  const [text, setText] = useState(String(limit ?? ""));

  async function save() {
    const given = text.trim() ? Number(text) : null;
    // A typing mistake would be sent as null, and lift the limit.
    if (given !== null && !(Number.isFinite(given) && given > 0)) {
      throw new Error("Enter a number above 0, or leave it empty.");
    }
    await onSave(given);
    dialog.onClose();
  }

  return (
    <FormDialog {...dialog} verb="Save" onSubmit={save}>
      <Field label={label} hint={hint}>
        {(control) => (
          <Input
            {...control}
            inputMode="numeric"
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}

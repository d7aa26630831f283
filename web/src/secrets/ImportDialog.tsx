import { FileUp } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { api } from "../api/client";
import type { PreviewedSecret } from "../api/types";
import { SubmitShortcut } from "../forms/SubmitShortcut";
import { useAction } from "../forms/useAction";
import { count } from "../lib/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Checkbox, Field } from "../ui/inputs";
import { Notice } from "../ui/Notice";
import styles from "./ImportDialog.module.css";
import { SecretText } from "./SecretText";

const LARGEST_FILE_MB = 4;

interface Props {
  address: string;
  target: string;
  onDone(message: string): void;
  onClose(): void;
}

interface Preview {
  text: string;
  secrets: PreviewedSecret[];
}

export function ImportDialog({ address, target, onDone, onClose }: Props) {
  const [pasted, setPasted] = useState("");
  const [preview, setPreview] = useState<Preview | null>(null);
  const [plain, setPlain] = useState<string[]>([]);
  const picker = useRef<HTMLInputElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const submit = useRef<HTMLButtonElement>(null);

  // Each stage replaces the control that had focus.
  useEffect(() => (preview ? submit : box).current?.focus(), [preview]);

  // A file's text is never put on the page.
  const read = useAction(async (file?: File) => {
    if (file && file.size > LARGEST_FILE_MB * 2 ** 20) {
      throw new Error(`${file.name} is over ${LARGEST_FILE_MB} MB. Choose a .env file.`);
    }
    const text = file ? await file.text() : pasted;
    setPreview({ text, secrets: await api.post("/api/secrets/preview", { agent: address, target, text }) });
    setPlain([]);
  });
  const save = useAction(async (text: string) => {
    const { names } = await api.post("/api/secrets/import", { agent: address, target, text, plain });
    onDone(`Imported ${count(names.length, "secret")}.`);
  });
  const error = preview ? save.error : read.error;

  return (
    <Dialog
      title="Import .env"
      description={preview ? summary(preview.secrets) : "You will see the names before anything is saved."}
      width={600}
      onClose={onClose}
      onSubmit={() => (preview ? save.run(preview.text) : read.run())}
      footer={
        <>
          <SubmitShortcut />
          <Button onClick={preview ? () => setPreview(null) : onClose}>{preview ? "Back" : "Cancel"}</Button>
          <Button ref={submit} type="submit" variant="primary" busy={read.busy || save.busy}>
            {preview ? `Import ${count(preview.secrets.length, "secret")}` : "Preview"}
          </Button>
        </>
      }
    >
      {error && <Notice>{error.message}</Notice>}
      {preview ? (
        <PreviewTable secrets={preview.secrets} plain={plain} onPlain={setPlain} />
      ) : (
        <>
          <Field label="Text of a .env file">
            {(control) => (
              <SecretText
                {...control}
                ref={box}
                rows={8}
                placeholder={"API_KEY=…\nREGION=eu-west-1"}
                value={pasted}
                onChange={(event) => setPasted(event.target.value)}
              />
            )}
          </Field>
          <Button className={styles.choose} icon={FileUp} onClick={() => picker.current?.click()}>
            Choose a file
          </Button>
          <input
            ref={picker}
            type="file"
            hidden
            onChange={({ target: input }) => {
              if (input.files?.[0]) void read.run(input.files[0]);
              // Otherwise the same file, once corrected, could not be chosen again.
              input.value = "";
            }}
          />
        </>
      )}
    </Dialog>
  );
}

function summary(secrets: PreviewedSecret[]): string {
  const replaced = secrets.filter((each) => each.replaces).length;
  return `${secrets.length - replaced} to add, ${replaced} to replace. Plain configuration is not masked in runs and logs.`;
}

interface TableProps {
  secrets: PreviewedSecret[];
  plain: string[];
  onPlain(names: string[]): void;
}

function PreviewTable({ secrets, plain, onPlain }: TableProps) {
  const toggle = (name: string) =>
    onPlain(plain.includes(name) ? plain.filter((each) => each !== name) : [...plain, name]);
  return (
    <table className={styles.table} aria-label="Secrets to import">
      <tbody>
        {secrets.map(({ name, replaces, short }) => (
          <tr key={name}>
            <th scope="row">
              <code>{name}</code>
            </th>
            <td>{replaces ? <Badge tone="warning">Replaces</Badge> : <Badge>New</Badge>}</td>
            <td>
              {short ? (
                "Too short to mask"
              ) : (
                <Checkbox
                  label="Plain configuration"
                  aria-label={`Plain configuration: ${name}`}
                  checked={plain.includes(name)}
                  onChange={() => toggle(name)}
                />
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

import { useState } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import type { Scope } from "../production/scope";
import { SecretText } from "../secrets/SecretText";
import { PROVIDERS } from "../triggers/kinds";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { FormDialog } from "../ui/FormDialog";
import { Field } from "../ui/inputs";
import { Row, Rows } from "../ui/Sheet";
import styles from "./Hooks.module.css";

type Provider = keyof typeof PROVIDERS;

const WHERE: Record<Provider, string> = {
  github: "Choose one, and give GitHub the same in the webhook's settings.",
  stripe: "Stripe shows it on the endpoint's page. It starts with whsec_.",
  slack: "Slack shows it under the app's Basic Information.",
};

/** A link's addresses for the providers whose signatures it can check. */
export function Hooks({
  scope: { at, target },
  link,
  onChange,
}: {
  scope: Scope;
  link: Schemas["Link"];
  onChange(): void;
}) {
  const [editing, setEditing] = useState<Provider | null>(null);
  const on = link.hooks.filter((each) => each.has_secret).map((each) => PROVIDERS[each.provider]);
  const which = (provider: Provider) => ({ ...at, id: link.id, provider });

  async function save(provider: Provider, secret: string) {
    await api.put("/api/links/{id}/hooks", { ...which(provider), secret });
    setEditing(null);
    onChange();
  }

  return (
    <details className={styles.hooks}>
      <summary>Hooks: {on.length ? `${on.join(", ")} on` : "none on"}</summary>
      <Rows>
        {link.hooks.map(({ provider, path, has_secret }) => (
          <Row
            key={provider}
            title={
              <>
                {PROVIDERS[provider]}
                <Badge tone={has_secret ? "success" : "neutral"}>{has_secret ? "On" : "Off"}</Badge>
              </>
            }
            actions={
              <>
                <Button size="small" variant="ghost" onClick={() => setEditing(provider)}>
                  {has_secret ? "Replace" : "Set"} {PROVIDERS[provider]} secret
                </Button>
                {has_secret && (
                  <ActionButton
                    size="small"
                    variant="ghost"
                    tooltip="Its secret is forgotten."
                    act={() => api.delete("/api/links/{id}/hooks", which(provider)).then(onChange)}
                  >
                    Turn off
                  </ActionButton>
                )}
              </>
            }
          >
            <Copyable name={`${PROVIDERS[provider]} hook URL`} text={target.url + path} />
          </Row>
        ))}
      </Rows>
      {editing && (
        <HookDialog
          provider={editing}
          onSave={(secret) => save(editing, secret)}
          onClose={() => setEditing(null)}
        />
      )}
    </details>
  );
}

function HookDialog({
  provider,
  onSave,
  onClose,
}: {
  provider: Provider;
  onSave(secret: string): Promise<void>;
  onClose(): void;
}) {
  const [secret, setSecret] = useState("");
  return (
    <FormDialog
      title={`${PROVIDERS[provider]} hook`}
      description="It takes only deliveries that are signed with this secret, which is never shown again."
      verb="Save"
      onSubmit={() => onSave(secret)}
      onClose={onClose}
    >
      <Field label="Signing secret" hint={WHERE[provider]}>
        {(control) => (
          <SecretText
            {...control}
            rows={2}
            concealed
            value={secret}
            onChange={(event) => setSecret(event.target.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}

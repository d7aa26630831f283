import { CodeXml, KeyRound } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { MACHINE } from "../api/targets";
import { useQuery } from "../api/useQuery";
import type { Scope } from "../production/scope";
import { CopyButton } from "../runs/CopyButton";
import { ActionButton } from "../ui/ActionButton";
import { Button } from "../ui/Button";
import { Choices } from "../ui/Choices";
import { Notice } from "../ui/Notice";
import { Blank, Group } from "../ui/Sheet";
import { KEY_VARIABLE, LANGUAGES } from "./code";
import { exampleInput } from "./example";
import styles from "./Snippets.module.css";

type Language = keyof typeof LANGUAGES;

const CHOICES = (Object.keys(LANGUAGES) as Language[]).map((name) => [name, name] as const);

export function Snippets({ scope }: { scope: Scope }) {
  const { agent, target, deployment, whyNotLive } = scope;
  const [language, setLanguage] = useState<Language>("cURL");
  const [key, setKey] = useState<string | null>(null);
  const example = useQuery(deployment.revision, (signal) => exampleInput(scope, signal));
  const body = { agent: agent.name, input: example.data?.input, wait: true } as const;
  const code = LANGUAGES[language]({ url: `${target.url}/api/runs`, key, body });

  async function makeKey() {
    setKey((await api.post("/api/keys", { name: `${agent.name} snippet`, target: target.id })).key);
  }

  return (
    <Group
      title="Snippets"
      about={`Call it from your own code. The answer comes once the run ends or pauses.${target.id === MACHINE ? " This machine answers while the Studio runs." : ""}`}
      actions={
        <ActionButton
          icon={KeyRound}
          act={makeKey}
          disabledReason={whyNotLive ?? (key && "The key is in the snippet.")}
        >
          Make a run-only key
        </ActionButton>
      }
    >
      {example.error && (
        <Notice
          action={
            <Button size="small" onClick={example.reload}>
              Try again
            </Button>
          }
        >
          {example.error.message}
        </Notice>
      )}
      {!example.data && !example.error && <Blank>{whyNotLive ?? "Loading…"}</Blank>}
      {example.data && (
        <div className={styles.snippet}>
          <div className={styles.bar}>
            <CodeXml size={14} aria-hidden />
            <Choices label="Language" choices={CHOICES} value={language} onChange={setLanguage} />
            <CopyButton label="Copy snippet" text={() => code} />
          </div>
          <figure aria-label={`${language} snippet`}>
            <pre>{code}</pre>
          </figure>
          <p className={styles.note} role="status">
            {key ? (
              "Copy it now: the key is not shown again. You can revoke it in Settings."
            ) : (
              <>
                It reads a key from <code>{KEY_VARIABLE}</code>. Make one, and it is filled in.
              </>
            )}
            {example.data.isGuess &&
              " The input is made up, since this agent has no defaults and no run to take it from."}
          </p>
        </div>
      )}
    </Group>
  );
}

import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "../ui/Button";
import { toast } from "../ui/toast";

const CONFIRMED_MS = 1500;

/** `text` is called on the click, since it may be large. */
export function CopyButton({ label, text }: { label: string; text(): string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRMED_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text());
      setCopied(true);
    } catch {
      toast(
        "The browser refused to copy. Allow this page to use the clipboard, or select the text.",
        "danger",
      );
    }
  }

  return (
    <IconButton size="small" icon={copied ? Check : Copy} label={copied ? "Copied" : label} onClick={copy} />
  );
}

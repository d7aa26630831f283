import { KeyRound } from "lucide-react";
import { useEffect } from "react";
import { connectEvents, connection, studioState } from "../api/events";
import { token } from "../api/token";
import { useStore } from "../lib/store";
import { EmptyState } from "../ui/EmptyState";
import { Loading } from "../ui/Spinner";
import { Toaster } from "../ui/Toaster";
import { TooltipProvider } from "../ui/Tooltip";
import { Shell } from "./Shell";

export function App() {
  const currentToken = useStore(token);
  const hasState = useStore(studioState) !== null;
  const isLost = useStore(connection) === "lost";
  useEffect(() => (currentToken ? connectEvents() : undefined), [currentToken]);

  if (!currentToken) {
    return (
      <EmptyState icon={KeyRound} title="This page needs a new link">
        Run <code>studio</code> in a terminal and open the link that it prints. Each link works once.
      </EmptyState>
    );
  }
  if (!hasState)
    return <Loading label={isLost ? "The Studio is not answering. Trying again…" : "Connecting…"} />;
  return (
    <TooltipProvider>
      <Shell />
      <Toaster />
    </TooltipProvider>
  );
}

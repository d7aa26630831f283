import { CircleAlert } from "lucide-react";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";

export function LayoutFailure({ message, onRetry }: { message: string; onRetry(): void }) {
  const action = <Button onClick={onRetry}>Try again</Button>;
  return (
    <EmptyState failed icon={CircleAlert} title="The graph could not be laid out" action={action}>
      {message}
    </EmptyState>
  );
}

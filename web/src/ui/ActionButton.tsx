import { useAction } from "../forms/useAction";
import { Button, type ButtonProps } from "./Button";
import { toastError } from "./toast";

/** A button that is busy while its request is under way, and tells of a failure in a toast. */
export function ActionButton({ act, ...rest }: ButtonProps & { act(): Promise<unknown> }) {
  const action = useAction(() => act().catch(toastError));
  return <Button {...rest} busy={action.busy} onClick={() => action.run()} />;
}

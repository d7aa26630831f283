import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { asApiError } from "../api/client";
import { Button } from "./Button";
import { EmptyState } from "./EmptyState";

/** Holds a part that may fail to load or to draw, so that the rest of the page goes on. */
export class Boundary extends Component<{ children: ReactNode }, { failure: string | null }> {
  state = { failure: null };

  static getDerivedStateFromError(error: unknown) {
    return { failure: asApiError(error).message };
  }

  render() {
    if (this.state.failure === null) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload the page</Button>;
    return (
      <EmptyState failed icon={CircleAlert} title="This part could not be shown" action={reload}>
        {this.state.failure}
      </EmptyState>
    );
  }
}

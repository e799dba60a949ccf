import { logError } from "./messages";

/** A trigger for `work`. Calls that come close together, or while it runs, share one further run. */
export function coalesced(work: () => unknown, pauseMs = 50): () => void {
  let wanted = false;
  let running = false;
  const run = async () => {
    running = true;
    while (wanted) {
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
      wanted = false;
      await Promise.resolve().then(work).catch(logError);
    }
    running = false;
  };
  return () => {
    wanted = true;
    if (!running) void run();
  };
}

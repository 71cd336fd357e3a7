// Waiting and repeating.

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Passes over a request's failure, which the connection's badge or the camera's state shows anyway. */
export function ignoreRefusal(error) {
  if (error.status === undefined) throw error;
}

/** Repeats `step`, with a rest between, until `signal` is aborted; but never while the tab is hidden. */
export async function whileShown(restMs, signal, step) {
  for (await pause(restMs); !signal.aborted; await pause(restMs)) {
    if (!document.hidden) await step().catch(ignoreRefusal);
  }
}

// Long work that shares its thread with the page, and that newer work may replace.

/** A long job, which starting it again or cancelling it stops. */
export class Job {
  #controller = new AbortController();

  /** Stops the job if it is running, and returns the signal for its next run. */
  restart() {
    this.cancel();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  cancel() {
    this.#controller.abort();
  }
}

/** Lets the browser draw and take input. It uses a message because browsers slow timers down. */
export function yieldToBrowser() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(0);
  });
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

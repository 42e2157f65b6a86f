// Calls to the builder's API. A failure is thrown as the API's problem: {error, kind, field}.
import { say } from "./builder-dom.js";

export class BuilderError extends Error {
  constructor(answer) {
    super(answer.error);
    Object.assign(this, answer);
  }
}

let waiting = null;

export async function ask(action, body, signal) {
  let response, answer;
  try {
    response = await fetch(`/api/builder/${action}`, { method: "POST", body: JSON.stringify(body), signal });
    answer = await response.json();
  } catch {
    const kind = signal?.aborted ? "cancelled" : "unanswered";
    throw new BuilderError({ kind, error: say(kind) });
  }
  if (!response.ok) throw new BuilderError(answer);
  return answer;
}

// A call that may fetch from a site, and that `cancel` ends.
export function askSlowly(action, body) {
  waiting = { ticket: String(Math.random()), controller: new AbortController() };
  return ask(action, { ...body, ticket: waiting.ticket }, waiting.controller.signal);
}

export function cancel() {
  waiting.controller.abort();
  ask("cancel", { ticket: waiting.ticket }).catch(() => {}); // a server that is gone fetches nothing
}

// Asks what the engine is doing, and says so.

import { getJson } from "../dom.js";
import { mindOf, say } from "./words.js";

const POLL_MS = { running: 1000, waiting: 1000, stopped: 2000, lost: 3000 };
const PATIENCE_MS = 10_000;
const TITLES = { running: "Running", waiting: "Waiting for the model", stopped: "Stopped" };

const part = (id) => document.getElementById(id);

function show(state, title, why) {
  part("engine-state").className = `state ${state}`;
  say(part("engine-state"), title);
  say(part("engine-why"), why);
}

export function showStatus({ engine, mind, step }) {
  show(engine.state, TITLES[engine.state], engine.why || `Saved up to step ${step}.`);
  say(part("mind"), mindOf(mind));
  part("trouble").hidden = true;
}

/** The server's own refusals are plain errors. Any other kind comes from the network. */
export function showTrouble(error) {
  const isRefusal = error.name === "Error";
  show("lost", "Unknown", isRefusal ? "The run cannot be read." : "The site does not answer.");
  say(part("trouble"), `${error.message} Trying again…`);
  part("trouble").hidden = false;
}

export async function untilLoaded(load) {
  for (;;) {
    try {
      return await load();
    } catch (error) {
      showTrouble(error);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS.lost));
    }
  }
}

/** One request at a time, and none from a hidden tab. */
export async function watchEngine(url, first, onStatus) {
  let [known, state] = [first, first.engine.state];
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS[state]));
    await untilVisible();
    try {
      const status = await getJson(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
      // Another run has taken this one's name, so nothing that was fetched still holds.
      if (status.identity !== known.identity || status.step < known.step) return location.reload();
      [known, state] = [status, status.engine.state];
      onStatus(status);
    } catch (error) {
      state = "lost";
      showTrouble(error);
    }
  }
}

async function untilVisible() {
  if (!document.hidden) return;
  await new Promise((resolve) => {
    document.addEventListener("visibilitychange", resolve, { once: true });
  });
}

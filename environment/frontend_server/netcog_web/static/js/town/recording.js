// The hours of a run that have been fetched. The last one grows while the run is stepped.

import { getJson } from "../dom.js";
import { Hour } from "./hour.js";

const HOURS_KEPT = 24;
const MOST_AT_ONCE = 2;

export class Recording {
  #hours = new Map();
  #asked = new Set();
  #failed = new Set();
  #status = { step: 0, last_event: 0 };

  constructor(url, spanSteps, { onLoad, onError }) {
    Object.assign(this, { url, spanSteps, onLoad, onError });
  }

  get hasFailed() {
    return this.#failed.size > 0;
  }

  /** Whatever failed is tried again after each status, and so no faster than the polling. */
  learn(status) {
    this.#status = status;
    this.#failed.clear();
  }

  /** The hour that holds a step, if it is here. One that is missing or stale is sent for. */
  hourAt(step) {
    if (step < 0 || step > this.#status.step) return null;
    const start = step - (step % this.spanSteps);
    const hour = this.#hours.get(start);
    if (!hour || this.#isStale(hour)) this.#fetch(start);
    return hour && step <= hour.end ? hour : null;
  }

  add(span) {
    this.#hours.delete(span.start);
    this.#hours.set(span.start, new Hour(span));
    if (this.#hours.size > HOURS_KEPT) this.#hours.delete(this.#hours.keys().next().value);
  }

  /** A shock adds events to the last step, so an hour is final only once the run is past it. */
  #isStale({ end, head, lastEvent }) {
    return end === head && (this.#status.step > head || this.#status.last_event > lastEvent);
  }

  async #fetch(start) {
    // While the slider is dragged, most hours are passed before they could be drawn.
    if (this.#asked.has(start) || this.#failed.has(start) || this.#asked.size >= MOST_AT_ONCE) {
      return;
    }
    this.#asked.add(start);
    try {
      this.add(await getJson(`${this.url}?step=${start}`));
    } catch (error) {
      this.#failed.add(start);
      this.onError(error);
    }
    this.#asked.delete(start);
    this.onLoad();
  }
}

// What the acts and stories of a run mean for any step: who is gone, what is closed or being held.

export class Affairs {
  #acts = [];
  #arrivals = {};
  #venues = [];
  /** The acts, and the protests that were called, as events for the feed and the timeline. */
  events = [];

  constructor(words) {
    this.words = words;
  }

  learn({ acts, arrivals, stories }) {
    this.#acts = acts;
    this.#arrivals = arrivals;
    this.#venues = stories
      .filter((story) => story.room)
      .map((story) => {
        const [start, end] = [story.start, story.end].map(this.words.stepAt);
        return { ...story, start, end, isClosed: this.closedAt(start).has(story.room) };
      });
    const calls = this.#venues.filter((venue) => venue.type === "protest");
    this.events = [
      ...acts,
      ...calls.map((venue) => ({ ...venue, kind: "protest" })),
      // An id of its own, that sorts after any of the log's in its step.
      ...this.#venues.map((one) => ({ ...one, kind: "held", step: one.start, id: 1e12 + one.id })),
    ];
  }

  removedBy(step) {
    const removals = this.#acts.filter((act) => act.kind === "remove" && act.step <= step);
    const toCome = Object.keys(this.#arrivals).filter(
      (name) => step < (this.#arrivals[name] ?? Infinity),
    );
    return new Set([...removals.map((act) => act.agent), ...toCome]);
  }

  /** From each closed room to its sign. */
  closedAt(step) {
    const closed = new Map();
    for (const { kind, rooms = [], sign } of this.#acts.filter((act) => act.step <= step)) {
      for (const room of rooms)
        closed[kind === "reopen" ? "delete" : "set"](room, sign ?? "Closed");
    }
    return closed;
  }

  heldAt(step) {
    const closed = this.closedAt(step);
    const due = this.#venues.filter(({ start, end }) => start <= step && step < end);
    return due.filter(({ room }) => !closed.has(room));
  }
}

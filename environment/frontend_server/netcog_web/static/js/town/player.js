// The viewer's own clock, in steps. It reads the run and never drives it.

import { clamp } from "./geometry.js";

// A little over the time between the engine's saves, so that people do not stop between them.
const CATCH_UP_SECONDS = 3.5;
const FASTEST_LIVE = 40;
const FAR_BEHIND = 360;
const SECONDS_BETWEEN_LEAPS = 4;

export class Player {
  #livePace = 1;
  #sinceLeap = Infinity;

  /** `mode` is "paused", "playing" or "live"; `speed` is in steps a second. */
  constructor({ time, mode, speed }, onChange) {
    Object.assign(this, { time, mode, speed, onChange, head: time, isStepping: false });
  }

  get step() {
    return Math.floor(this.time);
  }

  get isMoving() {
    return this.mode !== "paused" && this.time < this.head;
  }

  /** Whether there is anything for Pause to stop. */
  get isGoing() {
    return this.isMoving || (this.mode === "live" && this.isStepping);
  }

  learn({ step, engine }) {
    const hasGrown = step !== this.head;
    this.head = step;
    this.isStepping = engine.state !== "stopped";
    if (this.mode === "live") this.#keepUp(hasGrown);
    else if (!this.isMoving) this.mode = "paused";
  }

  /** A `rules` run outpaces any walk, so it is shown in stretches with leaps between them. */
  #keepUp(hasGrown) {
    const behind = this.head - this.time;
    if (!this.isStepping && behind > FASTEST_LIVE) this.time = this.head;
    else if (behind > FAR_BEHIND && this.#sinceLeap > SECONDS_BETWEEN_LEAPS) {
      this.time = this.head - FASTEST_LIVE * (SECONDS_BETWEEN_LEAPS + 1);
      this.#sinceLeap = 0;
    }
    const pace = (this.head - this.time) / (this.isStepping ? CATCH_UP_SECONDS : 1);
    if (hasGrown || pace > this.#livePace) this.#livePace = clamp(pace, 1, FASTEST_LIVE);
  }

  advance(seconds) {
    if (!this.isMoving) return;
    const pace = this.mode === "live" ? this.#livePace : this.speed;
    this.time = Math.min(this.time + pace * seconds, this.head);
    this.#sinceLeap += seconds;
    if (this.mode === "playing" && !this.isMoving) this.mode = this.isStepping ? "live" : "paused";
  }

  seek(step) {
    this.#set("paused", clamp(Math.round(step), 0, this.head));
  }

  toggle() {
    if (this.isGoing) this.#set("paused", this.step);
    else if (this.time < this.head) this.#set("playing", this.time);
    else if (this.isStepping || !this.head) this.goLive();
    else this.#set("playing", 0);
  }

  goLive() {
    this.#set("live", this.head);
  }

  #set(mode, time) {
    Object.assign(this, { mode, time });
    this.onChange();
  }
}

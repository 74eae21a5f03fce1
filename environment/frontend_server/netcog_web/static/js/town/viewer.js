// Joins the run, the clock and the camera, and draws a frame whenever one of them has changed.

import { makeCast } from "../art/characters.js";
import { el, refill } from "../dom.js";
import { Lenses } from "../lenses.js";
import { carry } from "../tabs.js";
import { addressOf, keepInAddress } from "./address.js";
import { Affairs } from "./affairs.js";
import { Camera } from "./camera.js";
import { showStatus, showTrouble } from "./engine.js";
import { Feed } from "./feed.js";
import { placed } from "./figures.js";
import { People } from "./people.js";
import { Player } from "./player.js";
import { Recording } from "./recording.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { makeWords, mindOf, placeOf } from "./words.js";

const FOLLOWING_ZOOM = 2;
const CHEST = 0.7;
// Words change no faster than they can be glanced at.
const WORDS_MS = 250;
const STRIDE_MS = 130;
// Time in a hidden tab is not played.
const LONGEST_FRAME_MS = 500;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

const part = (id) => document.getElementById(id);

export class Viewer {
  followed = null;
  #isDue = false;
  #isDrawing = false;
  #isChanged = true;
  #lastFrame = null;
  #lastWords = 0;
  #drawn = {};
  #news = "";

  constructor(layout, asked, data) {
    const changed = () => this.redraw();
    const words = makeWords(layout);
    this.words = words;
    this.affairs = new Affairs(words);
    const choice = { asked: asked.show, usual: "mood", canBeOff: true, onChange: changed };
    this.lenses = new Lenses(part("lens"), part("lens-key"), choice);
    this.names = layout.agents.map((agent) => agent.name).sort();
    const cast = makeCast(layout.agents.map((agent) => agent.name));
    this.canvas = part("map");
    this.player = new Player(asked, changed);
    this.camera = new Camera(layout.map, changed);
    this.stage = new Stage(this.canvas, this.camera, cast, this.names);
    const handlers = { onLoad: changed, onError: showTrouble };
    this.recording = new Recording(data.span, layout.span_steps, handlers);
    this.timeline = new Timeline(this.player, words, data.perception);
    this.feed = new Feed(part("feed"), words, changed);
    const follow = (name) => this.follow(name);
    this.people = new People(this.names, { cast, words, agentUrl: data.agent, follow });
    this.writeAddress = keepInAddress(() => addressOf(this));
    this.follow(asked.follow);
    if (asked.view) this.camera.show(...asked.view);
    else if (asked.room) this.lookAt(asked.room);
  }

  learn(status) {
    showStatus(status);
    // A poll that brings no news draws nothing.
    const news = String([status.step, status.last_event, status.engine.state]);
    if (news !== this.#news || this.recording.hasFailed) this.redraw();
    this.#news = news;
    this.mind = mindOf(status.mind);
    for (const one of [this.recording, this.player, this.affairs, this.lenses]) one.learn(status);
    this.timeline.learn(status, this.affairs.events);
    part("legend").hidden = !this.lenses.hasAny;
    part("only-news").parentElement.hidden = !this.affairs.events.length;
  }

  follow(name) {
    const { camera } = this;
    if (name && !this.followed) {
      camera.show(camera.x, camera.y, Math.max(camera.zoom, FOLLOWING_ZOOM));
    }
    this.followed = name;
    this.redraw();
  }

  lookAt(room) {
    const middle = this.stage.places.middleOf(room);
    if (!middle) return;
    this.follow(null);
    this.camera.show(...middle, FOLLOWING_ZOOM);
  }

  redraw() {
    if (this.#isDrawing) return;
    this.#isChanged = true;
    this.#schedule();
  }

  /** Browsers give a hidden tab no frames. */
  #schedule() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame((now) => {
      [this.#isDue, this.#isDrawing] = [false, true];
      try {
        this.#frame(now);
      } finally {
        this.#isDrawing = false;
      }
    });
  }

  #frame(now) {
    const { player, recording } = this;
    player.advance(Math.min(now - (this.#lastFrame ?? now), LONGEST_FRAME_MS) / 1000);
    const { step } = player;
    const hour = recording.hourAt(step);
    const isMoving = Boolean(hour) && player.isMoving;
    this.#lastFrame = isMoving ? now : null;
    if (this.#isChanged || !isMoving || now - this.#lastWords > WORDS_MS) {
      this.#lastWords = now;
      this.timeline.show();
      if (hour) this.#tell(hour, step);
    }
    if (hour) this.#draw(hour, now);
    else this.#drawn = {};
    this.#isChanged = false;
    this.writeAddress();
    if (isMoving) this.#schedule();
  }

  #tell(hour, step) {
    const { recording, player, affairs, lenses } = this;
    if (player.isMoving)
      recording.hourAt(Math.min(step + 2 * Math.ceil(player.speed), player.head));
    const people = hour.peopleAt(step, affairs.removedBy(step));
    this.people.show(people, this.followed, player, lenses.chosen);
    lenses.showKey([...people.values()]);
    carry({ step: player.mode === "live" ? null : step, agent: this.followed, show: lenses.asked });
    const hours = [recording.hourAt(hour.start - 1), hour].filter(Boolean);
    this.feed.show(hours, affairs.events, step);
    const held = ({ label, room, end }) =>
      `Now: ${label} at ${placeOf(room)}, until ${this.words.time(end)}`;
    const notices = [
      ...affairs.heldAt(step).map((venue) => el("li", { class: "held" }, held(venue))),
      ...[...affairs.closedAt(step)].map(([room, sign]) =>
        el("li", {}, `${sign}: ${placeOf(room)}`),
      ),
    ];
    refill(part("notices"), notices);
  }

  #draw(hour, now) {
    const { player, followed, affairs } = this;
    const { step } = player;
    const before = this.#drawn;
    const isSameStep = before.hour === hour && before.step === step;
    const isKept = isSameStep && !this.#isChanged;
    const people = isKept ? before.people : hour.peopleAt(step, affairs.removedBy(step));
    const glides = !calm.matches && [...people.values()].some((person) => person.isWalking);
    const time = glides ? player.time : step;
    this.#drawn = { hour, step, people, time };
    if (isKept && time === before.time) return;

    const everyone = placed(people, time - step, this.camera.zoom);
    const target = everyone.find((person) => person.name === followed);
    if (target) this.camera.show(target.x, target.y - CHEST);
    const beat = player.isMoving ? Math.floor(now / STRIDE_MS) : step;
    this.stage.draw({
      people: everyone,
      followed,
      stride: calm.matches ? 0 : 1 + (beat % 4),
      lens: this.lenses.chosen,
      closed: affairs.closedAt(step),
      held: affairs.heldAt(step),
      mind: this.mind,
    });
    this.canvas.dataset.step = step;
  }
}

// One span of the event log, indexed so that any moment in it is quick to read.

const MOVES = { N: [0, -1], S: [0, 1], W: [-1, 0], E: [1, 0] };
const FACINGS = { N: "up", S: "down", W: "left", E: "right" };
// A conversation ends at the step of its last line, which would otherwise never be seen.
const LAST_LINE_STEPS = 4;

export class Hour {
  talks = new Map();
  shocks = [];
  /** Reflections, changes of plan and fallbacks. */
  notes = [];
  /** First hearings, answers to invitations and arrivals. */
  ripples = [];
  #tracks = new Map();

  constructor({ start, end, head, last_event, start_tiles, known, events }) {
    Object.assign(this, { start, end, head, lastEvent: last_event });
    for (const [name, tile] of Object.entries(start_tiles)) {
      const walks = [{ step: 0, moves: "", tiles: [tile] }];
      const knowledge = [{ step: 0, labels: known[name] ?? [] }];
      this.#tracks.set(name, { walks, knowledge, actions: [], opinions: [] });
    }
    for (const event of events) this.#file(event);
  }

  #file(event) {
    const { kind, step } = event;
    const track = this.#tracks.get(event.agent);
    const talk = this.talks.get(event.conversation);
    if (kind === "walk") track.walks.push({ step, moves: event.moves, tiles: tilesOf(event) });
    else if (kind === "action") track.actions.push(event);
    else if (kind === "opinion") track.opinions.push(event);
    else if (event.story) this.#ripple(event, track);
    else if (kind === "talk_start") {
      const speakers = [event.agent, event.partner, ...(event.others ?? [])];
      this.talks.set(event.conversation, { ...event, speakers, lines: [], end: Infinity });
    } else if (kind === "utterance") talk.lines.push(event);
    else if (kind === "talk_end") talk.end = step;
    else if (kind === "isolate" || kind === "release") this.shocks.push(event);
    else this.notes.push(event);
  }

  #ripple(event, { knowledge }) {
    this.ripples.push(event);
    if (event.kind !== "heard") return;
    knowledge.push({ step: event.step, labels: [...knowledge.at(-1).labels, event.story] });
  }

  /** All but the `removed`, by name: where they are and will be next, what they do, say and think. */
  peopleAt(step, removed) {
    const shock = latest(this.shocks, step);
    const people = new Map();
    for (const [name, track] of this.#tracks) {
      const action = latest(track.actions, step);
      const pose = poseOf(latest(track.walks, step), step);
      const { mood, stance } = latest(track.opinions, step) ?? {};
      people.set(name, {
        name,
        ...pose,
        mood,
        stance,
        know: latest(track.knowledge, step).labels,
        doing: action?.text ?? "",
        goal: action?.address ?? "",
        isAsleep: !pose.isWalking && /^sleeping\b/.test(action?.text),
        isIsolated: shock?.kind === "isolate" && shock.agent === name,
        partner: null,
        company: [],
        overhears: null,
        saying: null,
      });
    }
    for (const talk of this.talks.values()) {
      if (talk.step <= step && step < talk.end + LAST_LINE_STEPS) join(people, talk, step);
    }
    for (const name of removed) people.delete(name);
    return people;
  }
}

const latest = (events, step) => events.findLast((event) => event.step <= step);

function tilesOf({ start, moves }) {
  const tiles = [start];
  for (const letter of moves) {
    const [x, y] = tiles.at(-1);
    tiles.push([x + MOVES[letter][0], y + MOVES[letter][1]]);
  }
  return tiles;
}

function poseOf({ step: began, moves, tiles }, step) {
  const taken = Math.min(step - began, moves.length);
  const isWalking = taken < moves.length;
  return {
    tile: tiles[taken],
    nextTile: tiles[taken + isWalking],
    isWalking,
    facing: isWalking ? FACINGS[moves[taken]] : "down",
  };
}

function join(people, talk, step) {
  const line = latest(talk.lines, step);
  const group = talk.speakers.map((name) => people.get(name));
  for (const person of group) {
    person.saying = line?.agent === person.name ? line.text : null;
    if (step > talk.end) continue;
    const others = group.filter((one) => one !== person);
    person.company = others.map((one) => one.name);
    person.partner = others[0].name;
    if (!person.isWalking) person.facing = towards(person, others[0]);
  }
  for (const name of line?.overheard_by ?? []) people.get(name).overhears = line.agent;
}

function towards(person, other) {
  const [across, down] = [0, 1].map((axis) => other.tile[axis] - person.tile[axis]);
  // People on one tile stand from left to right in the order of their names.
  if (!across && !down) return person.name < other.name ? "right" : "left";
  if (Math.abs(across) >= Math.abs(down)) return across > 0 ? "right" : "left";
  return down > 0 ? "down" : "up";
}

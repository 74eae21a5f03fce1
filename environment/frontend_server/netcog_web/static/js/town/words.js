// Times, places and doings as they are said.

/** Without a `map`, only the times can be said. */
export function makeWords({ map, start, step_seconds }) {
  // Simulated time has no zone. Reading it as UTC keeps the viewer's own from shifting it.
  const parsed = (text) => Date.parse(`${text.slice(0, 19)}Z`);
  const began = parsed(start);
  const stepAt = (text) => Math.ceil((parsed(text) - began) / (step_seconds * 1000));
  const dateAt = (step) => new Date(began + step * step_seconds * 1000);
  const midnight = stepAt(`${start.slice(0, 10)}T00:00:00`);
  const day = (step) => dateAt(step).toUTCString().slice(0, 11).replace(/, 0?/, " ");
  const time = (step) => dateAt(step).toISOString().slice(11, 16);
  const clock = (step) => `${day(step)}, ${time(step)}`;
  const dayAndTime = (step) => `${day(step).slice(0, 3)} ${time(step)}`;
  const whereIs = ({ tile: [x, y] }) => placeOf(map.addresses[map.address_ids[y * map.width + x]]);
  return {
    day,
    time,
    clock,
    dayAndTime,
    stepAt,
    midnight,
    whereIs,
    stepsAnHour: 3600 / step_seconds,
  };
}

export function placeOf(address) {
  const [, building, room] = address.split(":");
  if (!building) return "outside";
  const isImplied = !room || building.toLowerCase().includes(room.toLowerCase());
  return isImplied ? building : `${building}, ${room}`;
}

export const allOf = (names) => new Intl.ListFormat("en-GB").format(names);

export function doingOf({ company, overhears, isWalking, doing, goal }) {
  if (company.length) return `talking with ${allOf(company)}`;
  if (overhears) return `${doing}, and overhearing ${overhears}`;
  if (isWalking && goal.includes(":")) return `walking to ${placeOf(goal)}, for ${doing}`;
  return doing || "starting the day";
}

/** The first few, and how many more there are. */
export function someOf(names, total = names.length) {
  const named = names.slice(0, total > 3 ? 2 : 3);
  const rest = total > named.length ? [`${total - named.length} others`] : [];
  return allOf([...named, ...rest]);
}

const closed = ({ rooms }) => (rooms.length > 1 ? rooms[0].split(":")[1] : placeOf(rooms[0]));
const TURNS = {
  isolate: ({ agent, initiate_only, released }) => [
    "isolation",
    `${agent} is isolated${initiate_only ? ", but can still be approached" : ""}${released ? `, and ${released} is released` : ""}`,
  ],
  release: ({ agent }) => ["release", `${agent} is released`],
  remove: ({ agent }) => ["removal", `${agent} is removed from the town`],
  close: (act) => ["closure", `${closed(act)} is closed`],
  shut: (act) => [act.sign.toLowerCase(), `${act.sign}: ${act.rooms[0].split(":")[1]}`],
  reopen: (act) => ["reopening", `${closed(act)} is reopened`],
  tell: ({ label, to, n_told }) => [label, `‘${label}’ is told to ${someOf(to, n_told)}`],
  announce: ({ title, to, n_told }) => ["policy", `Announced to ${someOf(to, n_told)}: ${title}`],
  gather: ({ label, host, what }) => [`${label} planned`, `${host} plans ${what}`],
  act: ({ act, says }) => [act.replaceAll("_", " "), says],
  protest: ({ label, count }) =>
    count > 1
      ? [`${count} protests called`, `The first of ${count} protests is called`]
      : [`${label} called`, "A protest is called"],
  held: ({ label, room, count, isClosed }) => {
    if (count > 1) return [`${count} protests held`, `${count} protests begin`];
    return isClosed
      ? [`${label} due`, `‘${label}’ is due at ${placeOf(room)}, which is closed`]
      : [`${label} held`, `‘${label}’ begins at ${placeOf(room)}`];
  },
};

/** A shock, an act, or the call or start of a gathering: in a word or two, and in a sentence. */
export const turnOf = (event) => TURNS[event.kind](event);

/** Whom to follow at an event. There is no following someone who has just been removed. */
export const whoseIs = ({ kind, agent, host }) =>
  kind === "remove" ? null : agent || host || null;

/** Where to look, at an event that is nobody's own. */
export const roomOf = ({ room, rooms }) => room ?? rooms?.[0];

export function mindOf(mind) {
  if (mind === "rules") return "Mind: rules, not a language model";
  return `Mind: ${mind}${mind.includes(":") ? "" : ", a plug-in over the rules"}`;
}

/** Leaves the node alone if it says so already, which keeps a selection and a screen reader calm. */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

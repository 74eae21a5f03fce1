// Times, places and doings as they are said.

export function makeWords({ map, start, step_seconds }) {
  // Simulated time has no zone. Reading it as UTC keeps the viewer's own from shifting it.
  const began = Date.parse(`${start.slice(0, 19)}Z`);
  const dateAt = (step) => new Date(began + step * step_seconds * 1000);
  const day = (step) => dateAt(step).toUTCString().slice(0, 11).replace(/, 0?/, " ");
  const time = (step) => dateAt(step).toISOString().slice(11, 16);
  const clock = (step) => `${day(step)}, ${time(step)}`;
  const whereIs = ({ tile: [x, y] }) => placeOf(map.addresses[map.address_ids[y * map.width + x]]);
  return { time, clock, whereIs };
}

export function placeOf(address) {
  const [, building, room] = address.split(":");
  if (!building) return "outside";
  const isImplied = !room || building.toLowerCase().includes(room.toLowerCase());
  return isImplied ? building : `${building}, ${room}`;
}

export function doingOf({ partner, isWalking, doing, goal }) {
  if (partner) return `talking with ${partner}`;
  if (isWalking && goal.includes(":")) return `walking to ${placeOf(goal)}, for ${doing}`;
  return doing || "starting the day";
}

export function shockOf({ kind, agent, initiate_only }) {
  if (kind === "release") return `${agent} is released`;
  return `${agent} is isolated${initiate_only ? ", but can still be approached" : ""}`;
}

/** Leaves the node alone if it says so already, which keeps a selection and a screen reader calm. */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

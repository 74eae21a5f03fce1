// The page's address, which names the moment and the view, and the addresses that it links to.

const THROTTLE_MS = 400;
const USUAL_SPEED = 4;
const FASTEST = 3600;

/** The server has checked the step and the name, and gives them in `data`. */
export function askedFor(data) {
  const query = new URLSearchParams(location.search);
  const speed = Number(query.get("speed"));
  const view = (query.get("view") ?? "").split(",").map(Number);
  const fixed = query.get("play") === "1" ? "playing" : "paused";
  return {
    time: Number(data.step),
    mode: query.get("step") ? fixed : "live",
    speed: speed > 0 ? Math.min(speed, FASTEST) : USUAL_SPEED,
    follow: data.follow || null,
    show: query.get("show"),
    room: query.get("room"),
    view: view.length === 3 && view.every(Number.isFinite) ? view : null,
  };
}

export function linkTo(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? null) !== null);
  const query = String(new URLSearchParams(given)).replaceAll("%2C", ",");
  return query ? `${path}?${query}` : path;
}

export const momentLink = (step, follow, room) => linkTo(location.pathname, { step, follow, room });

/** A link for someone else always has its step, and starts paused. */
export function addressOf({ player, camera, followed, lenses }, { isToShare = false } = {}) {
  const view = [camera.x, camera.y, camera.zoom].map((value) => Number(value.toFixed(2)));
  return linkTo(location.pathname, {
    step: player.mode === "live" && !isToShare ? null : player.step,
    follow: followed,
    show: lenses.asked,
    play: player.mode === "playing" && !isToShare ? 1 : null,
    speed: player.speed === USUAL_SPEED ? null : player.speed,
    view: camera.isFitted ? null : view,
  });
}

/** Returns what to call after a change. Browsers refuse a history that changes too often. */
export function keepInAddress(current) {
  let isResting = false;
  function write() {
    if (isResting || current() === location.pathname + location.search) return;
    history.replaceState(null, "", current());
    isResting = true;
    setTimeout(() => {
      isResting = false;
      write();
    }, THROTTLE_MS);
  }
  return write;
}

/** A plain click on a link to a moment goes there without loading the page again. */
export function catchMomentLinks(root, go) {
  root.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (!isPlain || link?.pathname !== location.pathname) return;
    event.preventDefault();
    const query = new URLSearchParams(link.search);
    history.pushState(null, "", link.href);
    go(Number(query.get("step")), query.get("follow"), query.get("room"));
  });
  // Each address holds its whole view. A jump to a part of this page changes only the fragment.
  addEventListener("popstate", () => location.hash || location.reload());
}

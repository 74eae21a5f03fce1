// The keys of the map. The page's help lists them.

const PAN_PIXELS = 80;

/** They act only while the map has the focus, so none is taken from a field or a screen reader. */
export function listenToKeys(canvas, { player, camera, pan, follow, followNext, stepsAnHour }) {
  const skip = (steps) => () => player.seek(player.step + steps);
  const actions = new Map(
    Object.entries({
      ArrowLeft: () => pan(-PAN_PIXELS, 0),
      ArrowRight: () => pan(PAN_PIXELS, 0),
      ArrowUp: () => pan(0, -PAN_PIXELS),
      ArrowDown: () => pan(0, PAN_PIXELS),
      "+": () => camera.zoomStep(1),
      "=": () => camera.zoomStep(1),
      "-": () => camera.zoomStep(-1),
      0: () => document.getElementById("fit").click(),
      " ": () => player.toggle(),
      ",": skip(-1),
      ".": skip(1),
      PageUp: skip(-stepsAnHour),
      PageDown: skip(stepsAnHour),
      Home: () => player.seek(0),
      End: () => player.seek(player.head),
      l: () => player.goLive(),
      n: () => followNext(1),
      p: () => followNext(-1),
      Enter: () => document.querySelector("#card:not([hidden]) a")?.click(),
      Escape: () => follow(null),
    }),
  );
  canvas.addEventListener("keydown", (event) => {
    const action = actions.get(event.key) ?? actions.get(event.key.toLowerCase());
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

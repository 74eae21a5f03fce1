// Loads the town, and gives the viewer its controls.

import { getJson } from "../dom.js";
import { addressOf, askedFor, catchMomentLinks } from "./address.js";
import { untilLoaded, watchEngine } from "./engine.js";
import { listenToPointers } from "./gestures.js";
import { listenToKeys } from "./keys.js";
import { copyLink, savePicture } from "./sharing.js";
import { Viewer } from "./viewer.js";

const root = document.getElementById("town");
const data = root.dataset;

function connect(viewer) {
  const { canvas, camera, player, stage, names } = viewer;
  const { stepsAnHour } = viewer.words;
  const follow = (name) => viewer.follow(name);
  function pan(across, down, { isPinch = false } = {}) {
    if (isPinch && viewer.followed) return;
    follow(null);
    camera.pan(across, down);
  }
  function followNext(direction) {
    const index = viewer.followed ? names.indexOf(viewer.followed) : direction > 0 ? -1 : 0;
    follow(names.at((index + direction) % names.length));
  }
  listenToKeys(canvas, { player, camera, pan, follow, followNext, stepsAnHour });
  listenToPointers(canvas, {
    pan,
    zoom: (factor, x, y) => camera.zoomBy(factor, x, y),
    pick: (x, y) => follow(stage.nameAt(x, y) ?? viewer.followed),
    isOverSomeone: (x, y) => Boolean(stage.nameAt(x, y)),
  });
  catchMomentLinks(root, (step, name, room) => {
    player.seek(step);
    if (name) follow(name);
    else if (room) viewer.lookAt(room);
  });
  const buttons = {
    "zoom-in": () => camera.zoomStep(1),
    "zoom-out": () => camera.zoomStep(-1),
    fit: () => {
      follow(null);
      camera.fit();
    },
    copy: ({ target }) => copyLink(target, addressOf(viewer, { isToShare: true })),
    save: () => {
      const title = `${data.run}: ${viewer.words.clock(player.step)}, step ${player.step}`;
      savePicture(stage, `${data.run}-step-${player.step}`, title);
    },
  };
  for (const [id, action] of Object.entries(buttons)) {
    document.getElementById(id).addEventListener("click", action);
  }
}

const urls = [data.layout, data.status, `${data.span}?step=${data.step}`];
const loading = () => Promise.all(urls.map((url) => getJson(url)));
const [layout, status, span] = await untilLoaded(loading);
const viewer = new Viewer(layout, askedFor(data), data);
viewer.recording.add(span);
viewer.learn(status);
connect(viewer);
watchEngine(data.status, status, (news) => viewer.learn(news));

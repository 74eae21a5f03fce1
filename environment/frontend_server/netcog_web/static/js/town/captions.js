// People's names and icons on the map, and what they say.

import { iconFor, namedIcon } from "../art/icons.js";
import { FOLLOWED, ISOLATED } from "./figures.js";
import { clamp } from "./geometry.js";
import { font, plate, Room, widthOf, wrapped } from "./lettering.js";

const INK = "#1d2329";
const CLOSE_ZOOM = 1.4;
const ICON = 12;
// From the speaker, best first. Those below zero are overhead.
const BUBBLE_GAPS = [-9, -30, 9, 22, 32, -44];
// Better to cover a sign than a person or their name.
const SIGN_WORTH = 0.12;
// With more people in view, their names would hide the town. Those singled out keep theirs.
const MOST_NAMES = 60;
const FAR = { name: 10, tag: 16, speech: 10, wrap: 150, lines: 3, bubbles: 4 };
const NEAR = { name: 12, tag: 20, speech: 13, wrap: 230, lines: 6, bubbles: 12 };

export class Captions {
  #room = null;

  constructor(names) {
    this.shortNames = shortened(names);
  }

  /** `clear` are boxes that should not be covered, such as the page's own controls. */
  draw(pen, figures, { camera, followed, clear, signs, snap }) {
    const isClose = camera.zoom >= CLOSE_ZOOM;
    const sizes = isClose ? NEAR : FAR;
    const room = new Room(camera, this.#room);
    this.#room = room;
    for (const box of [...clear, ...figures.map((figure) => figure.box)]) room.take(box);
    for (const { box } of signs) room.take(box, SIGN_WORTH);

    const weight = (one) =>
      4 * (one.name === followed) +
      3 * (Boolean(followed) && one.company.includes(followed)) +
      2 * one.isIsolated;
    const ranked = figures
      .filter((figure) => figures.length <= MOST_NAMES || weight(figure))
      .sort((one, other) => weight(other) - weight(one) || (one.name < other.name ? -1 : 1));
    const tags = ranked.map((figure) => {
      const text = isClose ? figure.name : this.shortNames.get(figure.name);
      return tagFor(figure, text, figure.name === followed, room, sizes);
    });
    const bubbles = ranked
      .map((figure, index) => ({ ...figure, tag: tags[index]?.box }))
      .filter((figure) => figure.saying)
      .slice(0, sizes.bubbles)
      .map((figure) => bubbleFor(figure, room, sizes, isClose || weight(figure) ? Infinity : 0.07))
      .filter(Boolean);

    for (const bubble of bubbles) drawBubble(pen, bubble);
    for (const tag of tags.filter(Boolean).reverse()) drawTag(pen, tag, snap);
  }
}

/** First names, where they tell people apart. */
function shortened(names) {
  const first = (name) => name.split(" ")[0];
  const counts = new Map();
  for (const name of names) counts.set(first(name), (counts.get(first(name)) ?? 0) + 1);
  const isEnough = (word) => counts.get(word) === 1 && /^\p{L}[\p{L}'-]+$/u.test(word);
  return new Map(names.map((name) => [name, isEnough(first(name)) ? first(name) : name]));
}

function iconOf(person) {
  if (person.isIsolated) return namedIcon("isolated");
  if (person.partner) return namedIcon("talk");
  if (person.isWalking) return namedIcon("walk");
  return person.isAsleep ? namedIcon("sleep") : iconFor(person.doing);
}

function tagFor(figure, name, isFollowed, room, sizes) {
  const face = font(sizes.name, 600);
  const text = wrapped(name, face, 220, 1)[0] + (figure.isIsolated ? " · isolated" : "");
  const [width, height] = [widthOf(text, face) + ICON + sizes.tag / 2 + 3, sizes.tag];
  const { x, y, width: across, height: tall } = figure.box;
  const middle = x + (across - width) / 2;
  const ring = isFollowed || figure.isIsolated ? 4 * figure.scale : 0;
  const [below, above, beside] = [y + tall + 2 + ring, y - height - 1, y + (tall - height) / 2];
  // Two who talk side by side each have their name on their own side.
  const outward = { right: x + across - width, left: x }[figure.partner && figure.facing];
  const corners = [
    [outward ?? middle, below],
    [middle, below],
    [middle, above],
    [x - width - 1, beside],
    [x + across + 1, beside],
    ...[below, above].flatMap((top) => [x + across - width, x].map((left) => [left, top])),
  ];
  const tolerance = isFollowed || figure.isIsolated ? Infinity : 0.2;
  const box = room.claim(`name ${figure.name}`, { width, height }, corners, tolerance);
  const plain = isFollowed ? [FOLLOWED, INK] : ["#ffffffe8", INK];
  const [fill, ink] = figure.isIsolated ? [ISOLATED, "#fff"] : plain;
  return box && { box, text, face, fill, ink, icon: iconOf(figure) };
}

function drawTag(pen, { box, text, face, fill, ink, icon }, snap) {
  const [inset, middle] = [(box.height - ICON) / 2, box.y + box.height / 2];
  plate(pen, box, 4, fill, "#1d232966");
  pen.drawImage(icon, snap(box.x + inset), snap(box.y + inset), ICON, ICON);
  Object.assign(pen, { font: face, fillStyle: ink, textAlign: "left" });
  pen.fillText(text, snap(box.x + inset + ICON + 3), snap(middle + 0.5));
}

function bubbleFor(figure, room, sizes, tolerance) {
  const face = font(sizes.speech);
  const lines = wrapped(figure.saying, face, sizes.wrap, sizes.lines);
  const leading = sizes.speech + 3;
  // In a crowd, the tail alone would not tell who is speaking.
  const bold = font(sizes.speech - 1, 600);
  const [speaker] = wrapped(figure.name, bold, sizes.wrap, 1);
  const width = Math.max(widthOf(speaker, bold), ...lines.map((line) => widthOf(line, face))) + 16;
  const height = (lines.length + 1) * leading + 10;
  const { x, y, width: across, height: tall } = figure.box;
  const middle = x + across / 2;
  const lefts = [middle - width / 2, middle - width + 16, middle - 16];
  const tops = BUBBLE_GAPS.map((gap) => (gap < 0 ? y - height + gap : y + tall + gap));
  const corners = tops.flatMap((top) => lefts.map((left) => [left, top]));
  const box = room.claim(`speech ${figure.name}`, { width, height }, corners, tolerance);
  return box && { box, lines, face, leading, speaker, bold, tip: tipOf(box, figure) };
}

/** A bubble points at the speaker, or at their name if that is in the way. */
function tipOf(bubble, { box, tag }) {
  const x = box.x + box.width / 2;
  const boxes = tag && tag.x < x && x < tag.x + tag.width ? [box, tag] : [box];
  if (bubble.y < box.y) return [x, Math.min(...boxes.map((one) => one.y))];
  return [x, Math.max(...boxes.map((one) => one.y + one.height))];
}

function drawBubble(pen, { box, lines, face, leading, speaker, bold, tip }) {
  const isAbove = box.y < tip[1];
  const root = clamp(tip[0], box.x + 14, box.x + box.width - 14);
  const edge = isAbove ? box.y + box.height - 1 : box.y + 1;
  plate(pen, box, 7, "#fffdf5", INK);
  pen.beginPath();
  pen.moveTo(root - 5, edge);
  pen.lineTo(...tip);
  pen.lineTo(root + 5, edge);
  pen.fill();
  pen.stroke();
  Object.assign(pen, { font: bold, fillStyle: "#0072b2", textAlign: "left" });
  pen.fillText(speaker, box.x + 8, box.y + 5.5 + leading / 2);
  Object.assign(pen, { font: face, fillStyle: INK });
  lines.forEach((line, index) => {
    pen.fillText(line, box.x + 8, box.y + 5.5 + leading * (index + 1.5));
  });
}

// Puts the run's layout on a canvas, and each name where it covers no other name or person.

const CLEARANCE = 10;
const LINE_HEIGHT = 13;
const MARGIN = { x: 44, y: 26 };

export function placed(people) {
  const width = 460 * Math.max(1, Math.sqrt(people.length / 25));
  const height = width * (people.length > 16 ? 0.92 : 0.7);
  const spots = people.map((person) => ({
    ...person,
    x: MARGIN.x + ((person.x + 1) / 2) * (width - 2 * MARGIN.x),
    y: MARGIN.y + ((1 - person.y) / 2) * (height - 2 * MARGIN.y),
  }));
  const canvas = { x: width / 2, y: height / 2, width, height };
  const dots = spots.map(({ x, y }) => ({ x, y, width: 2 * CLEARANCE, height: 2 * CLEARANCE }));
  // Later rounds let early names give way to those that came after.
  for (let round = 0; round < 3; round++) {
    for (const spot of spots) {
      const names = spots.filter((other) => other !== spot && other.box).map((one) => one.box);
      spot.box = bestBox(spot, [...dots, ...names], canvas);
    }
  }
  return { width, height, spots };
}

function bestBox(spot, obstacles, canvas) {
  const [width, height] = [textWidth(spot.label) + 4, LINE_HEIGHT];
  const [across, down] = [width / 2 + CLEARANCE, height / 2 + CLEARANCE];
  const offsets = [-1, 1].flatMap((sign) => [
    [0, sign * down],
    [sign * across, 0],
    [sign * (width / 2 - 4), down],
    [sign * (width / 2 - 4), -down],
  ]);
  const boxes = offsets.map(([x, y]) => ({ x: spot.x + x, y: spot.y + y, width, height }));
  const cost = (box) => {
    const covered = obstacles.reduce((sum, other) => sum + overlap(box, other), 0);
    const cutOff = width * height - overlap(box, canvas);
    // Fewer ties run on the side that faces away from the middle.
    const outward = (box.x - spot.x) * (spot.x - canvas.x) + (box.y - spot.y) * (spot.y - canvas.y);
    const offset = Math.hypot(box.x - spot.x, box.y - spot.y);
    return 1000 * (covered + cutOff) - outward / offset + offset;
  };
  return boxes.reduce((best, box) => (cost(box) < cost(best) ? box : best));
}

function overlap(one, other) {
  const shared = (at, size) =>
    Math.max(
      0,
      Math.min(one[at] + one[size] / 2, other[at] + other[size] / 2) -
        Math.max(one[at] - one[size] / 2, other[at] - other[size] / 2),
    );
  return shared("x", "width") * shared("y", "height");
}

const ruler = document.createElement("canvas").getContext("2d");

/** In bold, which a name becomes when it is lit. */
export function textWidth(text, size = 11) {
  ruler.font = `700 ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

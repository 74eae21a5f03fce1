export function makeCast(names) {
  const colour = (name) => `hsl(${names.indexOf(name) * 137} 55% 50%)`;
  function frame(name) {
    const canvas = Object.assign(document.createElement("canvas"), { width: 16, height: 24 });
    const pen = canvas.getContext("2d");
    pen.fillStyle = colour(name);
    pen.fillRect(3, 4, 10, 20);
    return canvas;
  }
  const frames = new Map(names.map((name) => [name, frame(name)]));
  return { frame: (name) => frames.get(name), asleep: (name) => frames.get(name), colour };
}

export const TILE = 16;
export const CHUNK = 32;

const COLOURS = { ".": "#7db356", "=": "#dcc08a", _: "#d2a56d", "#": "#6b4f46", "^": "#3f7d46" };

export function makeTerrain(map) {
  const overview = document.createElement("canvas");
  Object.assign(overview, { width: map.width, height: map.height });
  const pen = overview.getContext("2d");
  [...map.ground].forEach((kind, index) => {
    pen.fillStyle = COLOURS[kind] ?? "#58a6c9";
    pen.fillRect(index % map.width, Math.floor(index / map.width), 1, 1);
  });
  const chunks = new Map();
  function chunk(cx, cy) {
    const key = `${cx},${cy}`;
    if (!chunks.has(key)) {
      const canvas = document.createElement("canvas");
      canvas.width = canvas.height = CHUNK * TILE;
      const context = canvas.getContext("2d");
      context.imageSmoothingEnabled = false;
      context.scale(TILE, TILE);
      context.drawImage(overview, -cx * CHUNK, -cy * CHUNK);
      chunks.set(key, canvas);
    }
    return chunks.get(key);
  }
  return { chunk, background: "#2c5a3c", labels: [], overview: () => overview };
}

// What pieces of furniture share.
//
// A piece is a function of a pen and `{width, height, tint, back}`: its size in pixels, its room's
// fabric, and the side that it turns its back to. Its outline and shadow are added afterwards.

import { darker, lighter, OAK, WALNUT } from "../palette.js";
import { sheet, TILE } from "../pixels.js";

export const PROPS = {
  ...sheet(`
    cup    plate   book    papers  mug    vase  cake   flask  bottle lamp
    ...... .wwww.. wwwswww .wwwww. .www.. r.y.n ..r... ..ee.. ..G... .yyy.
    .www.. wwogww. wewswew .wsssw. .yyyw. .grg. .nnnn. ..cc.. ..G... yywyy
    .wBwe. wwroww. wwwswww .wwwww. .ooo.w ..g.. .wwww. .cccc. .GGG.. yyyyy
    .wwwe. ewwwwe. wewswew .wssww. .ooow. .uuu. .bbbb. cggggc .GwG.. ..B..
    eeeee. .eeee.. rrrrrrr .wwwww. .bbb.. .uuu. eeeeee cggggc .GGG.. .BBB.
  `),
  ...sheet(`
    till     monitor    hammer  jars     tap   microscope
    .iiiii.. iiiiiiiiii ....... ........ .kkk. ..ii..
    .igggi.. icccuuuuui .sss... .e...... .kyk. ..iw..
    eeeeeeee icuuuuuuui .sssBBB rrr..e.. .yyy. ..iwi.
    ewewewee iuuwwwuuui .sss... rwr.uuu. ..y.. ..e.i.
    eeeeeeee iiiiiiiiii ....... rrr.uwu. ..y.. .ww.i.
    ssssssss ....ii.... .eeeeB. ....uuu. .iii. iiiii.
  `),
};

/** A piece that is repeated on each of its tiles. `draw` is also given the tile's number. */
export const onEachTile = (draw) => (pen, piece) => {
  let count = 0;
  for (let y = 0; y < piece.height; y += TILE) {
    for (let x = 0; x < piece.width; x += TILE) pen.at(x, y, () => draw(pen, piece, count++));
  }
};

/** A piece that is drawn with its back to the north, then turned to where its back belongs. */
export const turning = (draw) => (pen, piece) => {
  const { width, height, back } = piece;
  const matrix = {
    north: [1, 0, 0, 1, 0, 0],
    south: [1, 0, 0, -1, 0, height],
    west: [0, 1, 1, 0, 0, 0],
    east: [0, 1, -1, 0, width, 0],
  }[back];
  const size = back === "west" || back === "east" ? { width: height, height: width } : {};
  pen.through(matrix, () => draw(pen, { ...piece, ...size }));
};

/** Puts one of the props on each tile, in turn. An empty name leaves its tile bare. */
export function layOut(pen, piece, props, y) {
  onEachTile((_, __, count) => {
    const rows = PROPS[props[count % props.length]];
    if (rows) pen.sprite(rows, 8 - (rows[0].length >> 1), y);
  })(pen, piece);
}

export function tableTop(pen, colour, x, y, width, height) {
  pen.rect(WALNUT, x + 1, y + height, 2, 2).rect(WALNUT, x + width - 3, y + height, 2, 2);
  pen.block(colour, x, y, width, height);
  for (let row = y + 4; row < y + height - 3; row += 4) {
    pen.rect(darker(colour, 0.08), x + 1, row, width - 2);
  }
}

/** A chair 8 pixels square, with its back to the north or the south. */
export function smallChair(pen, tint, x, y, back) {
  pen.block(lighter(tint, 0.15), x, y + 1, 8, 6, 1);
  pen.block(WALNUT, x, back === "north" ? y - 1 : y + 5, 8, 3, 1);
}

/** A waist-high unit with doors, across the whole piece. */
export function unit(pen, { width, height }, top, front = OAK) {
  pen.rect(front, 1, height - 8, width - 2, 7).rect(darker(front), 1, height - 2, width - 2);
  for (let x = 2; x < width - 2; x += 8) {
    pen.rect(darker(front, 0.16), x + (x % TILE > 8 ? -1 : 1), height - 6, 4, 3);
  }
  pen.block(top, 0, -1, width, height - 6, 1);
}

/** Shelves on each row of tiles. `stock(x, y, count)` fills a space 4 wide and 6 high. */
export function shelving(pen, { width, height }, wood, stock) {
  for (let top = 0; top < height; top += TILE) {
    pen.block(wood, 1, top - 5, width - 2, 20, 1);
    for (const y of [top - 2, top + 6]) {
      pen.rect(darker(wood, 0.6), 2, y, width - 4, 7);
      for (let x = 2; x < width - 4; x += 4) stock(x, y + 1, (x >> 2) + (y + 2) * 3);
    }
  }
}

// Hair and hats, from the front, from the left and from behind.
//
// h, H and l are hair, its shade and its shine; c and C the colour of the clothes; a their trim;
// t and T straw. There is a prime number of styles, so that they fall differently on each outfit.

import { sheet } from "./pixels.js";

export const HATS = new Set(["cap", "strawHat", "beanie", "beret"]);

export const HEADWEAR = {
  short: sheet(`
    front          side           back
    .............. .............. ..............
    .............. .............. ..............
    ....hhhhhh.... ....hhhhhh.... ....hhhhhh....
    ...hllhhhhh... ...hllhhhhh... ...hllhhhhh...
    ..hlhhhhhhhh.. ..hlhhhhhhhh.. ..hlhhhhhhhh..
    ..hhhhhhhhhH.. ..hhhhhhhhhH.. ..hhhhhhhhhH..
    ..hhH..hhhhH.. ..hH..hhhhhH.. ..hhhhhhhhhH..
    ..hH......HH.. ......HhhhhH.. ..hhhhhhhhhH..
    ..H........H.. ........hhhH.. ..hhhhhhhhHH..
    .............. ........HhhH.. ..HhhhhhhhHH..
    .............. .........HH... ...HHHHHHHH...
  `),
  long: sheet(`
    front          side           back
    .............. .............. ..............
    .............. .............. ..............
    ....hhhhhh.... ....hhhhhh.... ....hhhhhh....
    ...hllhhhhh... ...hllhhhhh... ...hllhhhhh...
    ..hlhhhhhhhh.. ..hlhhhhhhhh.. ..hlhhhhhhhh..
    ..hhhhhhhhhH.. ..hhhhhhhhhH.. ..hhhhhhhhhH..
    .hhhH..hhhhhH. ..hH..hhhhhhH. .hhhhhhhhhhhH.
    .hhH......HhH. ......HhhhhhH. .hhhhhhhhhhhH.
    .hh........hH. ........hhhhH. .hhhhhhhhhhhH.
    .hh........hH. ........hhhhH. .hhhhhhhhhhhH.
    .hh........hH. ........hhhhH. .hhhhhhhhhhhH.
    .hh........hH. ........hhhhH. .hhhhhhhhhhhH.
    .hh........hH. ........hhhhH. .hhhhhhhhhhhH.
    .hhH......HhH. ........HhhH.. ..hhhhhhhhhH..
    ..H........H.. .........HH... ...HHHHHHHH...
  `),
  cap: sheet(`
    front          side           back
    .............. .............. ..............
    .............. .............. ..............
    ....cccccc.... ....cccccc.... ....cccccc....
    ...cccccccc... ...cccccccc... ...cccccccc...
    ..ccccaacccC.. ..cccccccccC.. ..cccccccccC..
    ..cccccccccC.. ..cccccccccC.. ..cccccccccC..
    ..CCCCCCCCCC.. CCCCCCCChhhH.. ..CCCChhCCCC..
    ..hH......HH.. ......HhhhhH.. ..hhhhhhhhhH..
    ..H........H.. ........hhhH.. ..hhhhhhhhHH..
    .............. ........HhhH.. ..HhhhhhhhHH..
    .............. .........HH... ...HHHHHHHH...
  `),
  bun: sheet(`
    front          side           back
    .....hlhh..... .....hlhh..... .....hlhh.....
    .....hhhH..... .....hhhH..... .....hhhH.....
    ....haaaah.... ....haaaah.... ....haaaah....
    ...hllhhhhh... ...hllhhhhh... ...hllhhhhh...
    ..hlhhhhhhhh.. ..hlhhhhhhhh.. ..hlhhhhhhhh..
    ..hhhhhhhhhH.. ..hhhhhhhhhH.. ..hhhhhhhhhH..
    ..hhH..hhhhH.. ..hH..hhhhhH.. ..hhhhhhhhhH..
    ..hH......HH.. ......HhhhhH.. ..hhhhhhhhhH..
    ..H........H.. ........hhhH.. ..hhhhhhhhHH..
    .............. ........HhhH.. ..HhhhhhhhHH..
    .............. .........HH... ...HHHHHHHH...
  `),
  curls: sheet(`
    front          side           back
    ....hh.hhh.... ....hh.hhh.... ....hh.hhh....
    ..hhlhhhlhhh.. ..hhlhhhlhhh.. ..hhlhhhlhhh..
    .hhlhhhhhhhhH. .hhlhhhhhhhhH. .hhlhhhhhhhhH.
    hhhhhhlhhhHhhH hhhhhhlhhhHhhH hhhhhhlhhhHhhH
    hlhhhhhhhhhhhH hlhhhhhhhhhhhH hlhhhhhhhhhhhH
    hhhHhhhHhhhhHH hhhHhhhHhhhhHH hhhHhhhHhhhhHH
    .hhhhHhhhHhhH. .hhhhHhhhHhhH. .hhhhHhhhHhhH.
    hhhH......HHHH ......HhhhhHHH hhhhhhhhhhhHHH
    .HH........HH. ........hhhHH. .HhhhhhhhhHHH.
    .............. ........HhhHH. ..HhhhhhhhHH..
    .............. .........HH... ...HHHHHHHH...
  `),
  spikes: sheet(`
    front          side           back
    ....h...h..... ....h...h..... ....h...h.....
    ..h.lh.hh..h.. ..h.lh.hh..h.. ..h.lh.hh..h..
    ..hhlhhhhhhh.. ..hhlhhhhhhh.. ..hhlhhhhhhh..
    .hhlllhhhhhhh. .hhlllhhhhhhh. .hhlllhhhhhhh.
    ..hlhhhhhhhh.. ..hlhhhhhhhh.. ..hlhhhhhhhh..
    .hhhhhhhhhhHH. .hhhhhhhhhhHH. .hhhhhhhhhhHH.
    ..hhH..hhhhH.. ..hH..hhhhhH.. ..hhhhhhhhhH..
    ..hH......HH.. ......HhhhhH.. ..hhhhhhhhhH..
    ..H........H.. ........hhhH.. ..hhhhhhhhHH..
    .............. ........HhhH.. ..HhhhhhhhHH..
    .............. .........HH... ...HHHHHHHH...
  `),
  bunches: sheet(`
    front          side           back
    .............. .............. ..............
    .............. .............. ..............
    ....hhhhhh.... ....hhhhhh.... ....hhhhhh....
    ...hllhhhhh... ...hllhhhhh... ...hllhhhhh...
    ..hlhhhhhhhh.. ..hlhhhhhhhh.. ..hlhhhhhhhh..
    ..hhhhhhhhhH.. ..hhhhhhhhhH.. ..hhhhhhhhhH..
    .ahhH..hhhhHa. ..hH..hhhhha.. .ahhhhhhhhhHa.
    hhhH......HHhH ......HhhhhhhH hhhhhhhhhhhHhH
    hhH........HhH ........hhhhhH hhhhhhhhhhHHhH
    hh..........hH ........HhhhhH hhHhhhhhhhHHhH
    H............H .........HH.H. H..HHHHHHHH..H
  `),
  strawHat: sheet(`
    front          side           back
    .............. .............. ..............
    ....tttttt.... ....tttttt.... ....tttttt....
    ...tttttttT... ...tttttttT... ...tttttttT...
    ...tttttttT... ...tttttttT... ...tttttttT...
    ..hcccccccCh.. ..hcccccccCh.. ..hcccccccCh..
    tttttttttttttT tttttttttttttT tttttttttttttT
    .TTTTTTTTTTTT. .TTTTTTTTTTTT. .TTTTTTTTTTTT.
    ..hH......HH.. ......HhhhhH.. ..hhhhhhhhhH..
    ..H........H.. ........hhhH.. ..hhhhhhhhHH..
    .............. ........HhhH.. ..HhhhhhhhHH..
    .............. .........HH... ...HHHHHHHH...
  `),
  bob: sheet(`
    front          side           back
    .............. .............. ..............
    .............. .............. ..............
    ....hhhhhh.... ....hhhhhh.... ....hhhhhh....
    ...hllhhhhh... ...hllhhhhh... ...hllhhhhh...
    ..hlhhhhhhhh.. ..hlhhhhhhhh.. ..hlhhhhhhhh..
    ..hhhhhhhhhH.. ..hhhhhhhhhH.. ..hhhhhhhhhH..
    .hhhhhhhhhhhH. ..hhhhhhhhhhH. .hhhhhhhhhhhH.
    .hhHHHHHHHHhH. ......HhhhhhH. .hhhhhhhhhhhH.
    .hh........hH. .......hhhhhH. .hhhhhhhhhhhH.
    .hh........hH. .......hhhhhH. .hhhhhhhhhhhH.
    .hh........hH. .......hhhhhH. .hhhhhhhhhhhH.
    ..HH......HH.. .......HHHHH.. ..HHHHHHHHHH..
  `),
  cropped: sheet(`
    front          side           back
    .............. .............. ..............
    .............. .............. ..............
    .............. .............. ..............
    ....hhhhhh.... ....hhhhhh.... ....hhhhhh....
    ...hlhhhhhh... ...hlhhhhhh... ...hlhhhhhh...
    ..hhhhhhhhhH.. ..hhhhhhhhhH.. ..hhhhhhhhhH..
    ..H........H.. ......hhhhhH.. ..hhhhhhhhhH..
    ..h........H.. ......HhhhhH.. ..hhhhhhhhhH..
    ..H........H.. ........hhhH.. ..hhhhhhhhHH..
    .............. ........HhhH.. ..HhhhhhhhHH..
    .............. .........HH... ...HHHHHHHH...
  `),
  beanie: sheet(`
    front          side           back
    ......aa...... ......aa...... ......aa......
    .....cccc..... .....cccc..... .....cccc.....
    ....cccccc.... ....cccccc.... ....cccccc....
    ...cccccccC... ...cccccccC... ...cccccccC...
    ..cccccccccC.. ..cccccccccC.. ..cccccccccC..
    ..aaaaaaaaaa.. ..aaaaaaaaaa.. ..aaaaaaaaaa..
    ..CCCCCCCCCC.. ..CCCCCCCCCC.. ..CCCCCCCCCC..
    ..hH......HH.. ......HhhhhH.. ..hhhhhhhhhH..
    ..H........H.. ........hhhH.. ..hhhhhhhhHH..
    .............. ........HhhH.. ..HhhhhhhhHH..
    .............. .........HH... ...HHHHHHHH...
  `),
  ponytail: sheet(`
    front          side           back
    .............. .............. ..............
    .............. .............. ..............
    ....hhhhhh.... ....hhhhhh.... ....hhhhhh....
    ...hllhhhhh... ...hllhhhhh... ...hllhhhhh...
    ..hlhhhhhhhh.. ..hlhhhhhhhh.. ..hlhhhhhhhh..
    ..aaaaaaaaaa.. ..aaaaaaaaaahh ..aaaaaaaaaa..
    ..hhH..hhhhH.. ..hH..hhhhhHhH ..hhhhhhhhhH..
    ..hH......HH.. ......HhhhhHhH ..hhhhhhhhhH..
    ..H........HhH ........hhhHhH ..hhhhaahhHH..
    ............hH ........HhhHhH ..HhhhlhHhHH..
    ............hH .........HH.H. ...HHhlhHHH...
    ............H. .............. .....hlhH.....
    .............. .............. .....hlhH.....
    .............. .............. ......hH......
  `),
  beret: sheet(`
    front          side           back
    .............. .............. ..............
    .......C...... .......C...... .......C......
    ...cccccccc... ...cccccccc... ...cccccccc...
    .ccccccccccc.. .ccccccccccc.. .ccccccccccc..
    cccccccccccC.. cccccccccccC.. cccccccccccC..
    .CCCCCCCCChH.. .CCCCCCCCChH.. .CCCCCCCCChH..
    ..hhH..hhhhH.. ..hH..hhhhhH.. ..hhhhhhhhhH..
    ..hH......HH.. ......HhhhhH.. ..hhhhhhhhhH..
    ..H........H.. ........hhhH.. ..hhhhhhhhHH..
    .............. ........HhhH.. ..HhhhhhhhHH..
    .............. .........HH... ...HHHHHHHH...
  `),
};

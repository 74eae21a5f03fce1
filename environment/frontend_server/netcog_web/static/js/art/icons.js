// A small picture for whatever someone is doing, chosen by the words that describe it.

import { drawn } from "./picture.js";
import { cached, firstMatch, sheet } from "./pixels.js";

const SIZE = 12;

const SPRITES = {
  ...sheet(`
    eat        coffee     cook       sleep      read       write      study
    .......... ..e..e.... ..e..e.... ...yyy.... .......... .......nn. ..........
    ...tttt... .e..e..... ...e..e... .yyyy..... .www..www. ......ynnn ....uu....
    .ttwttwtt. .......... .......... .yyy...ccc wwwwsswwww .....yyon. ..uuuuuu..
    tttttttttt wwwwwww... ....ii.... yyyy....c. wsswsswssw ....yyoo.. uuuuuyuuuu
    gggggggggg wBBBBBwww. .eeeeeeee. yyyy...ccc wwwwsswwww ...yyoo... ..uuuuyy..
    .rrryyrrr. wwwwwww.w. irrrrrrrri yyyy...... wsswsswssw ..yyoo.... ..iiuuiiy.
    BBBBByBBBB wrrrrrwww. .rnrrrrrr. yyyyy...y. wwwwsswwww .tyoo..... ..iiiiiiy.
    .tttttttt. wwwwwwe... .rnrrrrrr. .yyyyyyyy. rwwwsswwwr .tto...... ...iiii.y.
    .bbbbbbbb. .wwwwe.... .rrrrrrrr. .oyyyyyo.. rrrrrrrrrr itt....... ........o.
    .......... eeeeeeee.. ..oy.oyo.. ...ooo.... ....rr.... ii........ ..........
  `),
  ...sheet(`
    art        music      computer   shop       work       sport      clean
    ...tttt... ....pppppp .......... ...bbbb... .......... .......... ........b.
    .tttrrttt. ...ppppppp .eeeeeeee. ..b....b.. ...BBBB... ...oooo... .......b..
    .uutrrtyyt ...pp...pp .eccuuuue. ..b.gg.b.. ...B..B... ..oowooo.. ......b...
    tuuttttyyt ...p.....p .ecuuuuue. .rbrggybt. bbbbbbbbbb .oowooBoo. .....b....
    tttttttttt ...p.....p .euuwwuue. oooooooooo bttttttttb .BBBBBBBB. ...rb.....
    tggtt..tt. ...p.....p .euuuuuue. oyoyoyoyoo bbbbyybbbb .ooBooBoo. ..yyrr....
    tggtt..t.. .ppp...ppp .eeeeeeee. .oooooooo. BBBByyBBBB .ooBooBoo. .yyyyy..c.
    tttttttt.. pnpp..pnpp wwwwwwwwww .oyoyoyoo. bbbbbbbbbb ..oBooBo.. yyoyyy.cwc
    .ttwwttb.. pppp..pppp wswswswsww .oooooooo. bbbbbbbbbb ...oooo... yoyoy...c.
    ..bbbbb... .pp....pp. ssssssssss .......... .......... .......... .yoy......
  `),
  ...sheet(`
    wash       drink      screen     plant      walk       talk       isolated
    ....c..... .wwwww.... ..s....s.. .......ggg .......... .wwwwwwww. ...rrrr...
    ....cc.... wwwwwww... ...s..s... ggg...gggg .ww....... wwwwwwwwww .rrrrrrrr.
    ...ccc.... wywwyyw... bbbbbbbbbb gggg.gggG. .uuuw..... wwwwwwwwww .rrrrrrrr.
    ...cccc... .yyyyyeee. bccuuuubyb .gggGgGG.. .uuuuw.... wwuwuwuwww rrrrrrrrrr
    ..ccccuc.. .ywyyoy.e. bcuuuuubbb ..GGG..... .uuuwuw... wwuwuwuwww rwwwwwwwwr
    .cwccccuu. .ywyyoy.e. buuuuuubBb ....G..... .uuuuuuuu. wwwwwwwwww rwwwwwwwwr
    .cwccccuu. .ywyyoyeee buuggggbbb .oooooooo. .uuuuuuuww .wwwwwwwe. rrrrrrrrrr
    .ccwccuuu. .yyyyoy... bggggggbBb ..bbbbbB.. wwwwwwwwww ..www..... .rrrrrrrr.
    ..ccuuuu.. .yyyooy... bbbbbbbbbb ..bbbbbB.. eee.eeeee. ..ww...... .rrrrrrrr.
    ...uuuu... .eeeeee... .B......B. ...bbbB... .......... ..w....... ...rrrr...
  `),
  ...sheet(`
    game       science    photo      mend       think      rest       neutral
    .......... ...eeee... .......... .....ee... ...yyyy... .......... ..........
    .......... ....cc.... ..sss..r.. ....ee...e ..ywyyyy.. ..rrrrrr.. ....yy....
    .eeeeeeee. ....cc.... ssssssssss ....ee..ee .ywyyyyyy. .rnnnnnnr. ....yy....
    eeieeeeree ....cc.... iiieeeeiii ....eeeeee .yyyyyyyy. .rnnnnnnr. ...ywyy...
    eiiieeueye ...cccc... iieuuuueii ...eeeeee. .yyyooyyy. .rnnnnnnr. .yyywyyyy.
    eeieeeegee ..cwcccc.. iieucuueii ..rres.... ..yyooyy.. rrrrrrrrrr .yyyyyyoo.
    eeeeeeeeee .cgggwggc. iieuuuueii .rrrr..... ...yyyy... rrnnnnnnrr ...yyyo...
    eees..seee cggwgggggc iiieeeeiii rrrr...... ...eeee... rrrrrrrrrr ....yo....
    .ss....ss. cGGGGGGGGc iiiiiiiiii rrr....... ...ssss... rrrrrrrrrr ....oo....
    .......... .cccccccc. .......... .r........ ....ii.... .B......B. ..........
  `),
};

/** Each word is the start of one, unless it ends in `\b`. Earlier rows are the more telling. */
const KEYWORDS = Object.entries({
  sleep: "sleep|asleep|nap(s|ping)?\\b|doz(e|ing)|(to|in|for) bed\\b",
  cook: "cook|bak(e|ing)|(prepar|mak)\\w* (\\w+ )?(breakfast|lunch|dinner|meal|jam)|ingredient|pan\\b",
  shop: "shopping|buy|brows|purchas|groceries|prices|errand",
  work: "serving|serve|customer|checkout|tending the bar|orders|(re)?stocking|prescription",
  clean: "clean|tidy|sweep|washing up|dishes|laundry|chores|vacuum|dusting",
  wash: "shower|bath|wash|teeth|toilet|shaving|morning routine|getting (ready|dressed)",
  read: "read(s|ing)?\\b",
  coffee: "coffee|tea\\b|espresso|latte|cappuccino",
  eat: "eat|breakfast|lunch|dinner|supper|brunch|meal|snack|dining|sandwich",
  drink: "drink|pint|beer|wine|cocktail|barrels",
  game: "games?\\b|gaming|chess|darts|crossword|puzzle|playing (pool|cards)",
  computer:
    "computer|laptop|cod(e|ing)|programming|bugs|app\\b|e-?mail|online|software|video meeting",
  photo: "photo|camera|portraits|filming",
  art: "paint|draw|sketch|art\\b|artwork|canvas|mural|illustrat|animat|sculpt|knit|design|framing|prints",
  music:
    "music|piano|guitar|sing(s|ing)?\\b|song|compos|opera\\b|harp|violin|recording|scores|danc|rehears",
  science: "experiment|titration|laboratory|telescope|microscope",
  write:
    "writ|draft|journal|notes|edit|annotat|marking|translat|poem|letters|plotting|crossing things|revising (a|pages)",
  study:
    "stud(y|ies)|class|lesson|seminar|lectur|homework|exam|research|learn|revis|teach|problem|proof|referee|references|passage",
  sport:
    "jog|run(s|ning)?\\b|laps?\\b|exercis|work(ing)? ?out|yoga|tai chi|stretch|gym|swim|weights|sport|ball\\b|cycling",
  screen: "tv\\b|television|movie|film|cartoon|stream",
  plant: "garden|plant|weed|prun|seed|flower|watering|bonsai|pine cones|birds|fishing",
  mend: "repair|fix|mend|building|wiring|tools|parts",
  talk: "talk|chat|convers|discuss|meeting|calling|phone|interview|advis|jokes|party|sociali",
  walk: "walk|stroll|wander|heading|going (to|home)|commut|hik(e|ing)|rounds|fresh air",
  think: "think|idea|plan(s|ning)?\\b|reflect|ponder|brainstorm|meditat",
  rest: "relax|rest(s|ing)?\\b|unwind|winding down|break\\b|sitting|paus|loung|pottering|settling",
});

const RULES = [...KEYWORDS, ["work", "work|tending|office|accounts|shift"]].map(([name, words]) => [
  new RegExp(`\\b(${words})`, "i"),
  name,
]);

/** Such as "talk", "walk", "sleep" or "isolated". An unknown name gets the neutral icon. */
export const namedIcon = cached((name) =>
  drawn(SIZE, SIZE, (pen) =>
    pen.sprite(SPRITES[name] ?? SPRITES.neutral, 1, 1).outline(),
  ).toCanvas(),
);

/** In "working (making coffee)", the part in brackets is what is happening now. */
export const iconFor = cached((activityText) => {
  const text = activityText ?? "";
  const detail = text.match(/\(([^()]*)\)\s*$/)?.[1] ?? "";
  return namedIcon(firstMatch(RULES, detail) ?? firstMatch(RULES, text) ?? "neutral");
});

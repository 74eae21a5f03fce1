"""The town's art, drawn in a real browser."""

_LOOK_AT_THE_ART = """async () => {
  const art = (name) => import(`/static/js/art/${name}.js`);
  const [{ makeTerrain }, { makeCast }, { iconFor, namedIcon }, { GENERIC_PIECE, pieceFor }] =
    await Promise.all(["terrain", "characters", "icons", "furniture"].map(art));
  const { map } = await (await fetch("/api/runs/study/town/")).json();
  const objects = map.addresses.flatMap((address) => address.split(":").slice(3));
  const names = Array.from({ length: 25 }, (_, place) => `Person ${place}`);
  const cast = makeCast(names);
  const afterAnother = makeTerrain(map);
  afterAnother.chunk(0, 0);
  return {
    objects: objects.length,
    generic: [...objects, "orrery"].filter((name) => pieceFor(name) === GENERIC_PIECE),
    looks: new Set(names.map((name) => cast.frame(name, "down", 0).toDataURL())).size,
    repeats: makeTerrain(map).chunk(1, 0).toDataURL() === afterAnother.chunk(1, 0).toDataURL(),
    detail_wins: iconFor("working (having coffee)") === namedIcon("coffee"),
  };
}"""


def test_the_art_knows_the_ville_tells_people_apart_and_repeats(page):
    page.goto("/")
    seen = page.evaluate(_LOOK_AT_THE_ART)
    assert seen["objects"] > 100
    assert seen["generic"] == ["orrery"]
    assert seen["looks"] == 25
    assert seen["repeats"]
    assert seen["detail_wins"]

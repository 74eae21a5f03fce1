"""Small survey folders whose scores can be worked out by hand."""

import csv
import html
import json
import re
from collections import Counter
from datetime import datetime, timedelta
from itertools import combinations, permutations

from netcog_analysis import analyze
from netcog_analysis.base import formats
from netcog_analysis.base.output import write_csv, write_json
from netcog_analysis.base.vocabulary import TIE_QUESTIONS
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.measures.truths import Scoring

ROSTER = ANN, BOB, CAT, DAN = ("Ann Ash", "Bob Birch", "Cat Cedar", "Dan Dale")
# A path: Ann - Bob - Cat - Dan. Bob and Cat each have degree 2 and betweenness 2/3.
PATH = ((ANN, BOB), (BOB, CAT), (CAT, DAN))
PATH_ORDER = (BOB, CAT, ANN, DAN)


def time_at(step):
    return datetime(2026, 2, 13, 8) + timedelta(seconds=10 * step)


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def row_where(path, **cells):
    [row] = [row for row in read_rows(path) if cells.items() <= row.items()]
    return row


def computed(tables, stem, **cells):
    """The one row of a computed table that has these cells, with None where it is empty."""
    [table] = [table for table in tables if table.stem == stem]
    rows = [{name: row.get(name) for name in table.columns} for row in table.rows]
    [row] = [row for row in rows if cells.items() <= row.items()]
    return row


def cells_of(row, names):
    return [row[name] for name in names.split()]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def text_of(survey):
    return text_of_page(survey / "report.html")


def text_of_page(path):
    page = path.read_text(encoding="utf-8")
    return " ".join(
        html.unescape(re.sub(r"<style>.*</style>|<[^>]+>", " ", page, flags=re.S)).split()
    )


def report_of(folder, permutations=0):
    analyze(folder.path, permutations=permutations)
    return text_of(folder.path)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


class Folder:
    def __init__(self, run_dir, roster=ROSTER):
        self.path = run_dir / "survey"
        self.path.mkdir(parents=True)
        self.roster = sorted(roster)

    def __truediv__(self, name):
        return self.path / name

    def truth(self, step, chats):
        """The chat and edge files of `step`. `chats` are (step, pair); later ones are ignored."""
        chats = sorted((at, tuple(sorted(pair))) for at, pair in chats if at <= step)
        now = time_at(step)
        rows = [("run", step, now, time_at(at), *pair, 2, "news, mostly") for at, pair in chats]
        write_csv(formats.chats_path(self.path, step), formats.CHAT_COLUMNS, rows)
        ever = Counter(pair for _, pair in chats)
        recent = Counter(pair for at, pair in chats if at >= step - 2880)
        rows = [
            (
                "w",
                step,
                now,
                *pair,
                int(pair in ever),
                int(pair in recent),
                ever[pair],
                recent[pair],
            )
            for pair in combinations(self.roster, 2)
        ]
        write_csv(formats.edges_path(self.path, step), formats.EDGE_COLUMNS, rows)

    def background(self, ties):
        tied = {tuple(sorted(pair)) for pair in ties}
        rows = [(*pair, int(pair in tied), *[""] * 7) for pair in combinations(self.roster, 2)]
        write_csv(formats.background_path(self.path), formats.BACKGROUND_COLUMNS, rows)

    def wave(self, wave, step, answers, mind=None):
        """`answers` maps respondents to rows of (question, j, target, value, is_fail_safe)."""
        rows = [(wave, step, time_at(step), who, *row) for who in answers for row in answers[who]]
        write_csv(formats.wave_path(self.path, wave), formats.WAVE_COLUMNS, rows)
        if mind:
            write_json(formats.provenance_path(self.path, wave), {"mind": mind, "town_mind": mind})

    def provenance(self, wave, **record):
        write_json(formats.provenance_path(self.path, wave), record)

    def evidence(self, wave, step, exposures, memories):
        """Both are (respondent, pair, fact, talk step, last): the route, or what retrieved it."""

        def start(who, pair, fact, talk_step):
            return wave, step, who, *sorted(pair), fact, talk_step

        rows = [(*start(*one[:4]), one[4], one[3], 1, "log") for one in exposures]
        write_csv(formats.exposure_path(self.path, wave), formats.EXPOSURE_COLUMNS, rows)
        rows = [(*start(*one[:4]), number, one[4]) for number, one in enumerate(memories)]
        write_csv(formats.tie_memories_path(self.path, wave), formats.TIE_MEMORY_COLUMNS, rows)

    def scorer(self, **choices):
        return Scorer(SurveyFolder(self.path), Scoring(**choices))

    def shock(self, step, target, command="shock_isolate_hub", **more):
        entry = {"command": command, "step": step, "target_agent": target, **more}
        with formats.shock_log_path(self.path).open("a", encoding="utf-8") as log:
            log.write(json.dumps(entry) + "\n")

    def diagnostics(self, wave, calls):
        """`calls` are (person asked about, candidates, [(score, mentions the person)])."""
        keys = ("recency_score", "relevance_score", "importance_score", "final_score")
        lines = [
            {
                "query_target_person": person,
                "n_candidates": candidates,
                "n_returned": len(nodes),
                "nodes": [
                    {**dict.fromkeys(keys, score), "mentions_query_target": mentions}
                    for score, mentions in nodes
                ],
            }
            for person, candidates, nodes in calls
        ]
        text = "".join(json.dumps(line) + "\n" for line in lines)
        formats.diagnostics_path(self.path, wave).write_text(text, encoding="utf-8")

    def ties(self, tied, question="micro_tie"):
        return [
            (question, j, k, int((j, k) in tied or (k, j) in tied), 0)
            for j, k in permutations(self.roster, 2)
        ]

    def everything(self, tied, order, rating):
        """Answers to all eight instruments. The groups are the two halves of the roster."""
        half = len(self.roster) // 2
        return [
            *(row for question in TIE_QUESTIONS for row in self.ties(tied, question)),
            *ranking("centrality_rank", order),
            *ranking("bridge_rank", order),
            ("self_position", "", "", rating, 0),
            *groups(self.roster[:half], self.roster[half:]),
        ]


def ranking(question, order):
    return [(question, "", name, rank, 0) for rank, name in enumerate(order, start=1)]


def groups(*members):
    rows = [
        ("community_group", "", name, number, 0)
        for number, names in enumerate(members, start=1)
        for name in names
    ]
    return [*rows, ("community_group_n_groups", "", "", len(members), 0)]


def failed(rows):
    """As netcog writes a failed answer."""
    return [(*row[:3], None, 1) for row in rows]


def filled_in(rows):
    """As the reference study writes one."""
    return [(*row[:4], 1) for row in rows]


def study(run_dir, *, shocked=True, roster=ROSTER):
    """Bob is isolated at step 100 of the path, and by step 160 only Ann and Dan have talked.

    Before, everyone is right. After, everyone believes that Bob has no ties and comes last.
    In the control, Bob also talks to Cat again and everyone is still right.
    """
    folder = Folder(run_dir, roster)
    ann, bob, cat, dan = roster
    chats = [(10, (ann, bob)), (100, (bob, cat)), (50, (bob, cat)), (60, (cat, dan))]
    path = [pair for _, pair in chats]
    chats += [(130, (ann, dan))] + ([] if shocked else [(101, (bob, cat))])
    ratings = {ann: 2, bob: 4, cat: 4, dan: 2}
    before = {who: folder.everything(path, (bob, cat, ann, dan), ratings[who]) for who in roster}
    ties = [(cat, dan), (ann, dan)] + ([] if shocked else path)
    order = (cat, ann, dan, bob) if shocked else roster
    after = {who: folder.everything(ties, order, ratings[who]) for who in roster}
    folder.background([(ann, bob), (ann, cat)])
    for wave, step, answers in (("pre", 100, before), ("post", 160, after)):
        folder.truth(step, chats)
        folder.wave(wave, step, answers, mind="rules")
    folder.diagnostics(
        "pre", [(bob, 10, [(1, True), (0.5, False)]), (cat, 20, []), (None, 60, [(0, None)])]
    )
    folder.diagnostics("post", [(bob, 40, [(0.2, True)])])
    if shocked:
        folder.shock(100, bob, selection_criterion="degree", tied_candidates=[bob, cat])
    return folder

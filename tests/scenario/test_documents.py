"""Documents give their provisions and places, or a clear refusal."""

import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.lib.pdfencrypt import StandardEncryption

from netcog.scenario import pdf
from netcog.scenario.documents import read_document
from netcog.scenario.passages import LONGEST_PASSAGE, Line, passages_in, tidy
from netcog.scenario.reading import EXAMPLE_FILES, read_material
from netcog_analysis.base.errors import NetcogError
from support.pdfs import SCAN, write_pdf
from support.runs import ROOT

ACT = [
    [
        "# Fair Rents Act",
        "",
        "# Background",
        "Rents have risen for years, and many low-income tenants will have to move away.",
        "",
        "# 1. Rents",
        "1.1 Landlords shall not raise the rent of a \ufb02at by more than 2.5% without the agree-",
        "ment of the housing of\ufb01ce. The office was set up by Dr. Smith in 1990.",
        "1.2 The council must pay a grant towards the moving costs of all of those low-",
        "income tenants who are asked to leave their homes within twelve months of",
    ],
    [
        "the day on which this Act begins.",
        "",
        "Landlords must:",
        "(a) register each tenancy; and",
        "(b) return deposits within 14 days.",
        "",
        "\u2022 Free legal advice for every tenant",
        "\u2022 A public register of all landlords",
    ],
    SCAN,
]


def found_in(path):
    reading = read_material([path]).read_plainly()
    return reading, [(one.text, one.source) for one in reading.scenario.provision]


def test_a_typeset_act_gives_its_provisions_with_their_pages(tmp_path):
    chapters = ["Rents", "Duties", "Maps"]
    path = write_pdf(tmp_path / "act.pdf", ACT, header=lambda n: f"{chapters[n - 1]} {n + 10}")
    reading, provisions = found_in(path)
    assert provisions == [
        (
            "Landlords shall not raise the rent of a flat by more than 2.5% without the "
            "agreement of the housing office.",
            "act.pdf, page 1",
        ),
        (
            "The council must pay a grant towards the moving costs of all of those low-income "
            "tenants who are asked to leave their homes within twelve months of the day on which "
            "this Act begins.",
            "act.pdf, pages 1-2",
        ),
        ("Landlords must: register each tenancy.", "act.pdf, page 2"),
        ("Landlords must: return deposits within 14 days.", "act.pdf, page 2"),
        ("Free legal advice for every tenant.", "act.pdf, page 2"),
        ("A public register of all landlords.", "act.pdf, page 2"),
    ]
    scenario = reading.scenario
    assert scenario.title == "Fair Rents Act"
    assert scenario.provision[2].passage == "(a) register each tenancy; and"
    assert [one.name for one in scenario.group] == ["Landlords", "Low income tenants", "Tenants"]
    assert scenario.policy.stakes == {}
    assert [note[:38] for note in reading.notes] == ["act.pdf, page 3: scanned, and not read"]


def test_the_example_pdf_says_what_its_source_says_and_can_be_rebuilt(tmp_path):
    source = EXAMPLE_FILES[0].with_suffix(".md")
    runpy.run_path(ROOT / "docs/examples/build_policy_pdf.py")["build"](source, tmp_path / "a.pdf")
    written, *typeset = (
        [(one.role, one.text) for one in read_document(path).passages]
        for path in (source, EXAMPLE_FILES[0], tmp_path / "a.pdf")
    )
    assert typeset == [written, written]
    assert "invented" in written[1][1]


def test_markdown_is_read_without_its_markup(tmp_path):
    (path := tmp_path / "plan.md").write_text(
        "---\nauthor: nobody shall read this line\n---\n# The *Bus* Plan\n\n"
        "Fares are high. Drivers **must** pay\na [levy](http://a.b) of ~~$9~~ $5.\n\n"
        "```\nthis code shall not be read\n```\n\n1. Buses run all night long\n"
    )
    reading, provisions = found_in(path)
    assert reading.scenario.title == "The Bus Plan"
    assert provisions == [
        ("Drivers must pay a levy of $5.", "plan.md, lines 6-7"),
        ("Buses run all night long.", "plan.md, line 13"),
    ]


def test_plain_text_tells_a_numbered_heading_from_a_numbered_list(tmp_path):
    (path := tmp_path / "a.txt").write_text(
        "Homes Plan\n\n1. New measures\nEmpty homes lose their discount.\n\n2. Next year\n"
        "The town has changed a great deal. A fee of $5 is charged on each let.\n"
        "1) Cap rents\n2) Fund new homes\n"
    )
    assert [text for text, _ in found_in(path)[1]] == [
        "Empty homes lose their discount.",
        "A fee of $5 is charged on each let.",
        "Cap rents.",
        "Fund new homes.",
    ]


def test_text_with_no_cue_gives_each_paragraph_s_opening(tmp_path):
    text = "Mietgesetz\r\n\r\nDie Miete steigt nicht. Das ist neu.\r\n\r\nK\xfcndigen ist verboten."
    (path := tmp_path / "gesetz.TXT").write_bytes(text.encode("cp1252"))
    assert found_in(path)[1] == [
        ("Die Miete steigt nicht.", "gesetz.TXT, line 3"),
        ("K\xfcndigen ist verboten.", "gesetz.TXT, line 5"),
    ]


ONE_PAGE = [["Landlords shall not raise the rent."]]
NO_COPYING = StandardEncryption("", "owner", canCopy=0)


@pytest.mark.parametrize(
    ("make", "limits", "message"),
    [
        (lambda p: write_pdf(p, [SCAN] * 2, header=lambda n: "Scanned by a phone"), {}, "scanned"),
        (lambda p: write_pdf(p, ONE_PAGE, encrypt="secret"), {}, "encrypted"),
        (lambda p: write_pdf(p, ONE_PAGE, encrypt=NO_COPYING), {}, "encrypted"),
        (lambda p: p.write_bytes(write_pdf(p, ONE_PAGE).read_bytes()[:400]), {}, "damaged"),
        (lambda p: p.write_bytes(b"%PDF-" + bytes(21 * 2**20)), {}, "larger than 20 MB"),
        (lambda p: write_pdf(p, [[]] * 301), {}, "more than 300 pages"),
        (lambda p: write_pdf(p, ONE_PAGE), {"MOST_CHARACTERS": 20}, "characters"),
        (lambda p: write_pdf(p, ONE_PAGE), {"MOST_SECONDS": 0}, "could not be read in"),
    ],
)
def test_a_pdf_that_cannot_be_read_is_refused(tmp_path, monkeypatch, make, limits, message):
    make(path := tmp_path / "bad.pdf")
    for name, value in limits.items():
        monkeypatch.setattr(pdf, name, value)
    with pytest.raises(NetcogError, match=rf"bad\.pdf .*{message}"):
        read_document(path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.docx", "PK", "Save a document as .pdf"),
        ("a.txt", " \n---\n", "has no text"),
        ("a.md", "word " * 200_001, "1,000,005 characters"),
    ],
    ids=["kind", "empty", "long"],
)
def test_other_documents_are_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(NetcogError, match=message):
        read_document(tmp_path / name)


@given(st.lists(st.tuples(st.text("aB1.-:( )\u2022", max_size=30), st.booleans()), max_size=12))
def test_no_letter_is_lost_or_repeated_on_the_way_to_passages(drawn):
    lines = [Line(f"{tidy(text)}x", n, apart) for n, (text, apart) in enumerate(drawn)]
    passages = passages_in(lines)
    before, after = ("".join(one.text for one in lines), "".join(p.as_written for p in passages))
    assert list(filter(str.isalnum, after)) == list(filter(str.isalnum, before))
    assert all(one.first <= one.last and len(one.text) <= LONGEST_PASSAGE for one in passages)

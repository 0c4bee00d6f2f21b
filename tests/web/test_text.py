"""What people and models write stays text, and figures read well."""

from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarms.web import markdown
from swarms.web.mission_views import PARTS
from swarms.web.templatetags import hydra
from tests.support.simulator import call, say

MARKUP = '"><img src=x onerror=alert(1)><script>alert(2)</script> ![p](http://127.0.0.1/p.png)'
PIECES = [
    MARKUP,
    "[a](",
    "javascript:x",
    "/logout/",
    "http://127.0.0.1",
    ")",
    "\n",
    "# ",
    "```",
    "|a|\n|:-|\n",
    "<",
    "*",
]


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join))
def test_markdown_runs_nothing_and_loads_nothing(text):
    for tag, attributes in Elements(markdown.to_html(text)).found:
        assert tag in markdown.TAGS.split()
        assert attributes.keys() <= {"href", "rel", "start"}
        assert attributes.get("href", "http:").lower().startswith(("http:", "https:", "mailto:"))


def test_markdown_keeps_its_structure_below_the_pages_headings():
    html = markdown.to_html("# Risks\n- **high** <b>\n\n|a|\n|-|\n|1|")

    assert html.startswith("<h3>Risks</h3>")
    assert "<strong>high</strong> &lt;b&gt;" in html
    assert "<td>1</td>" in html


def test_a_very_long_text_is_shown_plain():
    assert Elements(markdown.to_html("<b>**a**" * markdown.LONGEST)).found == [("pre", {})]


def test_markup_stays_text_on_every_page(engine, simulator, admin_client):
    def model(asked):
        if asked.is_micro:
            leads = [{"claim": MARKUP, "confidence": 0.9}]
            return [say(MARKUP), call("report", summary=MARKUP, leads=leads, fields={"items": MARKUP})]
        deploy = call("deploy_micro_agents", objective=MARKUP, sub_missions=[{"target": MARKUP}])
        return say(MARKUP) if asked.step else [say(MARKUP), call("nonsense", text=MARKUP), deploy]

    simulator.play(model)
    mission = engine.run(f"{MARKUP} and more. " * 3, fields=["items:text"])
    views = ["", "agents/1/0/", f"runs/{mission.pk}/", *(f"parts/{name}/" for name in set(PARTS) - {"tree"})]

    for path in ["/", "/missions/", *(mission.get_absolute_url() + view for view in views)]:
        html = admin_client.get(path).text
        assert "onerror" in html or "figures" in path, path
        for tag, attributes in Elements(html).found:
            assert "onerror" not in attributes, path
            if tag in ("img", "script") and attributes.get("type") != "application/json":
                assert attributes["src"].startswith("/static/"), path


@pytest.mark.parametrize(
    ("show", "examples"),
    [
        (hydra.money, {None: "unknown", 0: "$0.00", 0.00001: "<$0.0001", 0.0123: "$0.0123", 1234.5: "$1,234.50"}),
        (hydra.tokens, {950: "950", 9999: "9,999", 12_340: "12.3k", 999_999: "1.0M"}),
        (hydra.duration, {None: "–", 0.25: "250 ms", 7.14: "7.1 s", 119.7: "2 min 0 s", 7500: "2 h 5 min"}),
    ],
)
def test_figures(show, examples):
    assert {value: show(value) for value in examples} == examples

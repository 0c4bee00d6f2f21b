"""Which sites a text names. Nothing here is looked up."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.errors import Refusal
from agents.internet.sites import site_of, sites_in, web_url


@pytest.mark.parametrize(
    ("text", "sites"),
    [
        ("Compare Acme.com, www.globex.co.uk and (initech.de).", ["acme.com", "globex.co.uk", "initech.de"]),
        ("See https://WWW.acme.com:443/a?next=other.com and http://wiki:8080.", ["acme.com", "wiki:8080"]),
        ("[a](https://a.example),https://b.example/x;c.org", ["a.example", "b.example", "c.org"]),
        ("münchen.de", ["xn--mnchen-3ya.de"]),
        ("docs.rs/serde, www.notes.md, banco.com.py", ["docs.rs", "notes.md", "banco.com.py"]),
        ("notes.md setup.py run.sh a.pdf a.tar.gz src/acme.com main.rs:12 acme.com.txt", []),
        ("ada@mail.acme.com, first.name@acme.com, e.g. 3.14, v1.2.3, logger.info(x)", []),
        ("https://me:pw@acme.com ftp://acme.com", []),
    ],
)
def test_sites_in_text(text, sites):
    assert list(sites_in(text)) == sites


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["http://", "www.", "a", ".com", "é", "\0", "xn--", *":/@[]%#?.\\ 80"])).map("".join))
def test_any_text_gives_a_stable_address_or_a_refusal(text):
    list(sites_in(text))
    url = None
    with suppress(Refusal):
        url = web_url(text)
    if url:
        assert site_of(web_url(str(url))) == site_of(url)

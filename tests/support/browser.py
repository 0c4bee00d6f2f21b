"""The dashboard on real daphne, and Chromium to look at it."""

import asyncio
import functools
import inspect

import pytest

from tests.support.services import program

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def daphne():
    """One for the whole session, because Twisted's reactor cannot be restarted."""
    from hydra_site.server import Dashboard

    dashboard = Dashboard("127.0.0.1", 0)
    dashboard.start()
    return dashboard.url


@pytest.fixture
def server(transactional_db, daphne):
    """The URL of the dashboard, served from this process on the test database."""
    return daphne


def within(loop, function):
    @functools.wraps(function)
    def call(*args, **kwargs):
        __tracebackhide__ = True
        before = asyncio._get_running_loop()
        asyncio._set_running_loop(loop)
        try:
            return function(*args, **kwargs)
        finally:
            asyncio._set_running_loop(before)

    return call


def confine_loop(loop):
    """Playwright leaves its loop marked as running between calls. That would make the ORM refuse to work and
    later async tests fail, so the mark is made to last only as long as each call."""
    from playwright._impl import _sync_base
    from playwright.sync_api import _generated

    asyncio._set_running_loop(None)
    for module in (_sync_base, _generated):
        for _, owner in inspect.getmembers(module, inspect.isclass):
            if owner.__module__ == module.__name__:
                for name, member in list(vars(owner).items()):
                    if inspect.isfunction(member):
                        setattr(owner, name, within(loop, member))
                    elif isinstance(member, property):
                        setattr(owner, name, member.getter(within(loop, member.fget)))


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    executable = program("chromium")
    playwright = sync_playwright().start()
    loop = asyncio.get_running_loop()
    confine_loop(loop)
    expect.set_options(timeout=20_000)
    browser = playwright.chromium.launch(executable_path=executable, args=QUIET)
    yield browser
    browser.close()
    within(loop, playwright.stop)()


@pytest.fixture
def console_errors():
    """What the page complained of, policy violations included. A test that expects a complaint clears it."""
    errors = []
    yield errors
    assert not errors


@pytest.fixture
def visitor(chromium, server, console_errors):
    """A page on which nobody is signed in. `goto` takes a path."""
    with chromium.new_context(base_url=server) as context:
        context.on("weberror", lambda event: console_errors.append(str(event.error)))
        context.on("console", lambda line: line.type == "error" and console_errors.append((line.text, line.location)))
        yield context.new_page()


@pytest.fixture
def page(visitor, server, admin_client):
    """A page on which `admin_user` is signed in."""
    cookies = [{"name": name, "value": cookie.value, "url": server} for name, cookie in admin_client.cookies.items()]
    visitor.context.add_cookies(cookies)
    return visitor


def assert_accessible(page):
    from axe_playwright_python.sync_playwright import Axe

    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()

"""What the indexes offer, beside what is installed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from agents.errors import Refusal
from agents.heads.fields import NAME
from agents.registry.index import Index, fetch_index
from agents.registry.installed import drift_of, sync_packages
from agents.registry.manifest import one_line
from agents.registry.models import Package, index_urls


@dataclass(frozen=True, slots=True)
class Offer:
    name: str
    title: str
    type: str
    version: str
    maturity: str
    description: str
    requires: list[str]
    index: str
    state: str  # available, installed or upgradable

    def __str__(self) -> str:
        facts = ", ".join(filter(None, (self.type, self.version, self.maturity, self.state)))
        requires = f" Requires {', '.join(self.requires)}." if self.requires else ""
        return f"{self.name} ({facts})\n  {self.description}{requires}"


def catalogue(index_url: str = "") -> tuple[list[Offer], list[str]]:
    """The offers, and what is wrong with each index that gave none. Of two with one name, the first counts."""
    installed, offers, problems = Package.objects.defer("digests").in_bulk(), dict[str, Offer](), []
    with ThreadPoolExecutor(8) as pool:
        fetches = [pool.submit(fetch_index, url) for url in ([index_url] if index_url else index_urls())]
    for fetch in fetches:
        try:
            offers |= {offer.name: offer for offer in _offers(fetch.result(), installed) if offer.name not in offers}
        except Refusal as refusal:
            problems.append(str(refusal))
    return list(offers.values()), problems


def _offers(index: Index, installed: dict[str, Package]) -> list[Offer]:
    offers = []
    for entry in index.agents:
        state = "available"
        if package := installed.get(entry.name):
            # By the hash, because a version can stay put while the content changes.
            state = "upgradable" if package.index_url == index.url and package.sha256 != entry.sha256 else "installed"
        offer = Offer(
            name=entry.name,
            title=one_line(entry.title or entry.name, 100),
            type=one_line(entry.type, 20),
            version=one_line(entry.version, 40),
            maturity=one_line(entry.maturity, 20),
            description=one_line(entry.description, 300),
            requires=[one_line(name, 100) for name in entry.needs[:20]],
            index=index.url,
            state=state,
        )
        offers += [offer] if NAME.fullmatch(entry.name) else []
    return offers


def installed_beyond(offers: list[Offer]) -> list[Offer]:
    """The installed packages that no index offers just now."""
    offered = {offer.name for offer in offers}
    return [
        Offer(p.name, p.title, p.kind, p.version, "", p.description, p.requires, p.index_url, "installed")
        for p in Package.objects.defer("digests")
        if p.name not in offered
    ]


def verified() -> list[tuple[Package, dict[str, str]]]:
    """Each installed package, with its drifted files on this machine."""
    sync_packages()
    return [
        (package, {one_line(path, 800): how for path, how in drift_of(package).items()})
        for package in Package.objects.all()
    ]


def verdict(checked: list[tuple[Package, dict[str, str]]]) -> str:
    lines = []
    for package, drift in checked:
        lines.append(f"{package}: {'has drifted. Upgrade it to restore its files.' if drift else 'intact'}")
        lines += [f"  {how:<8}{path}" for path, how in drift.items()]
    return "\n".join(lines) or "No package is installed."

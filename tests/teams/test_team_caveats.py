"""Whatever a manifest asks for and Hydra does not do is said."""

import pytest

from agents.registry.plan import plan_install
from swarms.packages.review import as_text
from tests.support.teams import task, team_of


def test_a_manifest_that_is_followed_whole_has_no_caveat():
    assert team_of(task("a"), policy="retry", budgets={"max_parallel": 2}).caveats == ()


@pytest.mark.parametrize(
    ("choices", "named"),
    [
        ({"degradation": {"if_writer_unavailable": "Go on."}}, "degradation"),
        ({"orchestration": {"workflow": "rail.json", "shared_state": "state.json"}}, "shared_state"),
        ({"orchestration": {"workflow": "rail.json", "schedule": "daily"}}, "schedule"),
        ({"members": [{"name": "general", "triggers": ["always"]}]}, "triggers"),
        ({"members": [{"name": "general", "outputs": ["report"]}]}, "outputs"),
        ({"members": [{"name": "general", "authority_ceiling": "read"}]}, "authority_ceiling"),
        ({"budgets": {"max_cost": 2}}, "max_cost"),
        ({"policy": "shrug"}, "shrug"),
    ],
)
def test_each_key_that_is_not_followed_is_named(choices, named):
    (caveat,) = team_of(task("a"), **choices).caveats

    assert named in caveat


def test_they_are_shown_before_an_install_and_on_the_teams_page(tao_registry, admin_client):
    shown = [as_text(plan_install("log-care-team")), admin_client.get("/registry/log-care-team/install/").text]
    tao_registry.install("log-care-team")
    shown.append(admin_client.get("/teams/named/log-care-team/").text)

    assert all("shared_state is not kept" in text and "triggers start nothing" in text for text in shown)


def test_a_team_that_cannot_run_says_so_before_it_is_installed(db, tao_registry):
    del tao_registry.packages["log-care-team"]["schemas/care-report.json"]

    assert "Hydra cannot run this team. The team has no file" in as_text(plan_install("log-care-team"))


@pytest.mark.parametrize(
    ("prose", "policy"),
    [
        ("read + propose; mutate only once the operator agrees", "ask"),
        ("May mutate, but never without approval", "ask"),
        ("read-only, no mutation", "prohibited"),
        ("Must not ever mutate", "prohibited"),
        ("read; mutation is prohibited", "prohibited"),
    ],
)
def test_a_ceiling_that_rules_mutation_out_does_not_allow_it(prose, policy):
    members = [{"name": "general", "authority_ceiling": prose}]

    assert (
        team_of(task("a"), members=members, authority={"mutate": "explicit_approval"}).members[0].ceiling.mutate
        == policy
    )

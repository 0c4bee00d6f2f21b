import pytest

from agents.errors import Refusal
from agents.heads.fields import FIELDS
from agents.heads.head import Head
from agents.heads.resolver import head_problems, project_file, resolve_head, resolve_heads

pytestmark = pytest.mark.usefixtures("head_files")


def test_six_heads_ship_and_each_can_read_and_spawn():
    heads = resolve_heads()
    assert list(heads) == ["general", "researcher", "developer", "writer", "reviewer", "ops"]
    assert len({head.prompt for head in heads.values()}) == 6
    for head in heads.values():
        assert head.description
        assert {"read", "grep", "deploy_micro_agents", "query_results"} <= {*head.tools}
        assert head.peers and {*head.peers} <= heads.keys() - {head.name}
    assert (head_problems(), project_file()) == ([], None)


def test_only_heads_that_need_to_change_things_can_and_they_ask_first():
    heads = resolve_heads().values()
    assert {head.name for head in heads if {"write", "edit"} & {*head.tools}} == {"developer", "writer"}
    assert {head.name for head in heads if "bash" in head.tools} == {"developer", "ops"}
    assert not [head for head in heads if "automatic" in (head.authority.mutate, head.authority.destructive)]


def test_an_unknown_head_is_refused_with_the_choices():
    with pytest.raises(Refusal, match=r"'nobody'.*general, researcher"):
        resolve_head("nobody")


def test_every_field_of_a_head_can_be_set_and_its_default_is_allowed():
    assert {name.partition(".")[0] for name in FIELDS} == {*Head.__struct_fields__} - {"name", "sources"}
    for field in FIELDS.values():
        assert field.check(field.of(Head("any"))) == field.of(Head("any"))

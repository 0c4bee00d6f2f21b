from agents.heads.head import Authority
from agents.heads.resolver import head_problems, resolve_heads


def test_a_team_installs_as_files_and_its_members_as_heads(db, tao_registry):
    tao_registry.install("log-care-team")
    assert resolve_heads()["log-reader"].authority == Authority(mutate="prohibited")
    assert not head_problems()

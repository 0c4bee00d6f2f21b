import msgspec
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.heads.export import export_heads
from agents.heads.fields import FIELDS
from agents.heads.files import shipped_layer
from agents.heads.head import STRICTNESS
from agents.heads.layers import Layer, Source, blank_head, merge
from agents.heads.project import vet
from agents.heads.resolver import head_problems, project_file, resolve_head, resolve_heads, trust_project
from agents.models import HeadEdit

SHIPPED = merge([shipped_layer()])
quick = settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))


def layers(policies=("automatic", "ask", "prohibited")):
    changes = {
        "prompt": st.sampled_from(["One.", "Deux é.", "Three\nlines."]),
        "model": st.sampled_from(["", "a/b", "c/d/e"]),
        "tools": st.lists(st.sampled_from(["read", "bash", "edit"]), unique=True).map(tuple),
        "peers": st.lists(st.sampled_from(["ops", "writer"]), unique=True).map(tuple),
        "micro_steps": st.integers(1, 9),
        "temperature": st.sampled_from([None, 0.0, 0.5]),
        "keeps_notes": st.booleans(),
        "authority.mutate": st.sampled_from(policies),
        "authority.destructive": st.sampled_from(policies),
    }
    return st.dictionaries(st.sampled_from(["reviewer", "scout"]), st.fixed_dictionaries({}, optional=changes))


def in_file_form(layer):
    spelling = {"micro_steps": "microSteps", "keeps_notes": "keepsNotes"}
    return {
        name: {spelling.get(key, key): value for key, value in changes.items() if "." not in key}
        | {"authority": {key.split(".")[1]: value for key, value in changes.items() if "." in key}}
        for name, changes in layer.items()
    }


def install(files, first, second, user, admin, project):
    files.package("b", in_file_form(second))
    files.package("a", in_file_form(first))
    files.user(in_file_form(user))
    HeadEdit.objects.all().delete()
    HeadEdit.objects.bulk_create(HeadEdit(name, changes) for name, changes in admin.items())
    files.in_project(in_file_form(project))
    trust_project()


stacks = st.tuples(layers(), layers(), layers(), layers(), layers(("ask", "prohibited")))


@quick
@given(stack=stacks)
def test_each_field_comes_from_the_highest_layer_that_sets_it(head_files, stack):
    install(head_files, *stack)
    heads = resolve_heads()
    assert heads.keys() == SHIPPED.keys() | {name for layer in stack for name in layer}
    for name, head in heads.items():
        for key, field in FIELDS.items():
            expected = field.of(SHIPPED.get(name) or blank_head(name)), "default"
            for source, layer in zip(["heads.d", "heads.d", "user", "admin", "project"], stack, strict=True):
                if key in layer.get(name, {}):
                    expected = layer[name][key], source
            assert (field.of(head), head.sources[key]) == expected


@quick
@given(stack=stacks)
def test_an_export_loads_back_as_the_same_heads(head_files, stack):
    def values():
        return {name: msgspec.structs.replace(head, sources={}) for name, head in resolve_heads().items()}

    install(head_files, *stack)
    before, exported = values(), export_heads(resolve_heads().values())
    install(head_files, {}, {}, {}, {}, {})
    head_files.user(exported)
    assert values() == before


@quick
@given(own=layers(), project=layers(), trusted=st.booleans())
def test_a_project_never_waives_an_approval_and_widens_nothing_until_trusted(own, project, trusted):
    below = merge([Layer(Source.USER, own)], SHIPPED)
    heads = merge([vet(Layer(Source.PROJECT, project), below, trusted).granted], below)
    for name, head in heads.items():
        before = below.get(name) or blank_head(name)
        for level in ("mutate", "destructive"):
            now, was = head.authority.policy(level), before.authority.policy(level)
            assert now != "automatic" or was == "automatic"
            assert trusted or STRICTNESS(now) >= STRICTNESS(was)
        if not trusted:
            assert name in below
            assert {*head.tools} <= {*before.tools} and {*head.peers} <= {*before.peers}
            assert head.micro_steps <= before.micro_steps and head.keeps_notes <= before.keeps_notes


def test_a_data_folder_that_is_also_the_project_has_one_layer_below_the_admin(head_files, settings):
    settings.HYDRA_PROJECT = head_files.home
    head_files.user({"general": {"tools": ["bash"], "model": "a/file"}})
    HeadEdit.objects.create(name="general", changes={"model": "a/admin"})
    head = resolve_head("general")
    assert (head.tools, head.sources["tools"], head.model) == (("bash",), "user", "a/admin")
    assert (project_file(), head_problems()) == (None, [])

import pytest
from django.contrib.auth.models import Permission
from django.db import connection

from agents.heads.head import Head
from agents.sources.models import DataSource
from tests.support.simulator import call, say

ADD = "/admin/sources/datasource/add/"
pytestmark = pytest.mark.django_db(transaction=True)


def add(client, address, **more):
    return client.post(ADD, {"name": "shop", "address": address, **more}, follow=True).content.decode()


def test_saving_tests_the_connection_and_never_shows_the_password(admin_client, postgres_database):
    page = add(admin_client, postgres_database("CREATE TABLE a (b int)"), password="hunter-two")

    assert "Tables and views to read: 1." in page
    row = DataSource.objects.get()
    assert row.password.reveal() == "hunter-two"
    assert b"hunter-two" not in admin_client.get(f"/admin/sources/datasource/{row.pk}/change/").content


@pytest.mark.parametrize(
    ("address", "mend"),
    [
        ("shop.db", "whole path"),
        ("/no/such.db", "cannot be read"),
        (__file__, "not a database"),
        ("postgresql://reader:pw@127.0.0.1/shop", "Take the password out"),
        ("postgresql:///shop", "Name the role"),
        ("postgresql://reader@127.0.0.1/shop?nonsense=1", "not a valid address"),
    ],
)
def test_a_wrong_address_is_explained(admin_client, address, mend):
    assert mend in add(admin_client, address)
    assert not DataSource.objects.exists()


def test_hydras_own_database_is_refused_under_any_name(admin_client, tmp_path):
    own = connection.settings_dict
    if connection.vendor == "sqlite":
        (address := tmp_path / "innocent.db").symlink_to(own["NAME"])
    else:
        address = "postgresql://{USER}@{HOST}:{PORT}/{NAME}".format(**own)
    assert "a database of Hydra&#x27;s own" in add(admin_client, str(address))


def test_no_permission_opens_sources_or_mcp_servers_to_staff(client, django_user_model):
    staff = django_user_model.objects.create(username="staff", is_staff=True)
    staff.user_permissions.set(Permission.objects.all())
    client.force_login(staff)
    assert [client.get(url).status_code for url in (ADD, "/admin/mcp_servers/mcpserver/add/")] == [403, 403]


def test_a_head_gets_only_the_sources_that_it_lists(engine, simulator, sqlite_file):
    for name in ("shop", "payroll"):
        address = sqlite_file(name, f"CREATE TABLE {name}_rows (a)")
        DataSource.objects.create(name=name, address=address, description=f"All about {name}.")
    simulator.play([call("sql", source="shop"), call("sql", source="payroll")], say("Done."))

    engine.run(head=Head("analyst", tools=("sql",), data_sources=("shop",)))

    asked = simulator.requests[-1]
    assert "- shop (SQLite) All about shop." in asked.system and "payroll" not in asked.system
    assert "shop_rows" in asked.tool_results[0] and "no such source" in asked.tool_results[1]
    engine.run(head=Head("other", tools=("sql",)))
    assert simulator.requests[-1].tools == []

"""Whether the services that Hydra stands on answer. Each probe returns what is wrong, or nothing."""

from django.conf import settings
from django.db import Error

from swarms.models import Worker


def database_fault() -> str:
    try:
        Worker.objects.exists()
    except Error as error:
        return " ".join(str(error).split())
    return ""


def redis_fault() -> str:
    from redis import Redis, RedisError

    try:
        with Redis.from_url(settings.HYDRA_REDIS_URL, socket_connect_timeout=2, socket_timeout=2) as client:
            client.ping()
    except RedisError as error:
        return str(error)
    return ""


def faults() -> dict[str, str]:
    return {"database": database_fault()} | ({"redis": redis_fault()} if settings.HYDRA_REDIS_URL else {})

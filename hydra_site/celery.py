"""A Celery message only wakes a worker. Leases in the database recover lost work, so no message needs to survive."""

from celery import Celery
from django.conf import settings

BROKER = settings.HYDRA_REDIS_URL or "memory://localhost"  # kombu warns of a URL with no host

# Celery's Django fix-up would run the system checks at start-up and close the engine's connections after each task.
app = Celery("hydra", fixups=[])
app.conf.update(
    # Unlike `broker_url`, these two do not yield to a CELERY_BROKER_URL that was set for another program.
    broker_read_url=BROKER,
    broker_write_url=BROKER,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_default_queue="hydra",
    task_ignore_result=True,
    task_publish_retry=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,  # there are none, but Celery warns unless it is set
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
if settings.HYDRA_REDIS_URL:
    app.conf.update(
        broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0},
        worker_prefetch_multiplier=1,
    )
else:
    # This transport acknowledges only between two-second polls, so a full prefetch window would stall it.
    app.conf.update(broker_transport_options={"polling_interval": 0.01}, worker_prefetch_multiplier=0)

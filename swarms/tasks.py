from hydra_site.celery import app
from swarms.engine.background import in_background
from swarms.engine.embedded import running_engine


@app.task(ignore_result=True)
def take_job(job_id: int) -> None:
    """Offer a job to this process's engine. The database, not this message, decides who gets it."""
    if engine := running_engine():
        in_background(engine.offer(job_id))

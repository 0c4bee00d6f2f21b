import asyncio
import os
import subprocess
import sys
import time

import psutil
import pytest

from agents.documents.pool import Overran, Pool
from agents.errors import Refusal
from tests.support.services import wait_until


async def test_a_job_that_crashes_or_hangs_loses_only_itself():
    pool = Pool(2)
    jobs = [pool.run(30, os._exit, 1), pool.run(0.3, time.sleep, 60), *(pool.run(30, abs, -n) for n in range(5))]
    crashed, hung, *rest = await asyncio.gather(*jobs, return_exceptions=True)
    assert (type(crashed), type(hung), rest) == (Refusal, Overran, [0, 1, 2, 3, 4])


async def test_cancelling_a_job_frees_its_worker():
    pool = Pool(1)
    worker = await pool.run(30, os.getpid)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*(pool.run(600, time.sleep, 600) for _ in range(2))), 0.3)
    assert await pool.run(30, os.getpid) != worker


async def test_a_worker_imports_nothing_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert await Pool(1).run(30, abs, -1) == 1


def test_a_busy_worker_dies_with_its_parent():
    script = """if True:
        import asyncio, os
        from agents.documents.pool import Pool
        pool = Pool(1)
        print(asyncio.run(pool.run(30, os.getpid)), flush=True)
        asyncio.run(pool.run(600, sum, range(10**12)))
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        idle = worker.cpu_times().user
        wait_until(lambda: worker.cpu_times().user > idle + 0.1)
        parent.kill()
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


async def test_only_a_job_that_queued_reports_the_time_of_the_one_before():
    pool, first, second = Pool(1), [], []
    await asyncio.gather(pool.run(30, time.sleep, 0.3, waits=first), pool.run(30, time.sleep, 0, waits=second))
    assert sum(second) - sum(first) >= 0.25

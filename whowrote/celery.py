"""The Celery app. A message only says "look at this job"; the job row holds everything else."""

from celery import Celery
from django.conf import settings

RUN_JOB = "whowrote.run_job"
# A message that Redis delivers again is harmless, since the job's lease decides who runs it.
REDIS_OPTIONS = {
    "visibility_timeout": settings.LEASE_SECONDS,
    "socket_connect_timeout": 2,
    "socket_timeout": 10,
}

app = Celery("whowrote", broker=settings.BROKER_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={"max_retries": 1} | (REDIS_OPTIONS if settings.BROKER_URL.startswith("redis") else {}),
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)

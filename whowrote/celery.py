"""The Celery app. A message only says "look at this job"; the job row holds everything else."""

from celery import Celery
from django.conf import settings

RUN_JOB = "whowrote.run_job"

app = Celery("whowrote", broker=settings.BROKER_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={"max_retries": 1},
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from whowrote.jobs.kinds import KINDS
from whowrote.projects.models import ProjectRows

LEASE = timedelta(seconds=settings.LEASE_SECONDS)
SILENCE = timedelta(seconds=20)
"""A worker that has not been heard from for this long counts as gone."""


class JobQuerySet(ProjectRows["Job"]):
    def claimable(self) -> "JobQuerySet":
        """Waiting, or running under a lease that nobody renews."""
        abandoned = models.Q(state=Job.State.RUNNING, lease_until__lt=timezone.now())
        return self.filter(models.Q(state=Job.State.QUEUED) | abandoned)

    def wholes(self) -> "JobQuerySet":
        return self.filter(whole=None)

    def unfinished(self) -> "JobQuerySet":
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Queue(models.TextChoices):
        LIGHT = "light"
        MODELS = "models"

    queue = models.CharField(max_length=10, choices=Queue, default=Queue.LIGHT)
    whole = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    group = models.UUIDField(null=True, help_text="Shared by the jobs that were started together.")
    kind = models.CharField(max_length=30)
    title = models.TextField()
    pool = models.ForeignKey("articles.Pool", models.CASCADE, related_name="jobs")
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    fraction = models.FloatField(default=0)
    message = models.TextField(blank=True, help_text="What it is doing, what it did, or why it failed.")
    details = models.JSONField(default=dict, help_text="What the job's page shows beside the message.")
    attempts = models.PositiveIntegerField(default=0)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField("created", auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    def with_its_group(self) -> JobQuerySet:
        """The jobs that were started together with it, and itself, in order."""
        together = (
            Job.objects.filter(pool=self.pool_id, group=self.group) if self.group else Job.objects.filter(pk=self.pk)
        )
        return together.order_by("id")

    @property
    def is_stopped(self) -> bool:
        return self.state in (Job.State.FAILED, Job.State.CANCELLED)

    @property
    def is_unfinished(self) -> bool:
        return self.state in (Job.State.QUEUED, Job.State.RUNNING)

    @property
    def details_template(self) -> str:
        return KINDS[self.kind].details_template

    @property
    def percent(self) -> int:
        return int(100 * self.fraction)


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gt=timezone.now() - SILENCE)

    def serving(self, queue: str) -> int:
        return self.alive().filter(queue=queue).count()


class Worker(models.Model):
    """A worker's last sign of life, so that the admin can say when none is running."""

    name = models.CharField(max_length=300, primary_key=True)
    queue = models.CharField(max_length=10)
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

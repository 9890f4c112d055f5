"""Projects. A pool belongs to one, and all that hangs on the pool is seen by that project's members alone."""

from typing import Self, TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db import models

ModelT = TypeVar("ModelT", bound=models.Model)


class Project(models.Model):
    name = models.CharField(max_length=100)
    is_default = models.BooleanField(default=False, editable=False, help_text="New accounts and pools join it.")
    members = models.ManyToManyField(User, through="Membership", related_name="projects")
    created_at = models.DateTimeField("created", auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_default"], condition=models.Q(is_default=True), name="one_default_project"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def default(cls) -> "Project":
        project, _ = cls.objects.get_or_create(is_default=True, defaults={"name": "Default"})
        return project

    @classmethod
    def for_new_pools_of(cls, account: User | AnonymousUser) -> "Project":
        """The default project, unless the account would not see its own pool there."""
        if account.is_superuser:
            return cls.default()
        project = cls.objects.filter(members=account.pk).order_by("-is_default", "id").first()
        if project is None:
            raise PermissionDenied("Your account is in no project.")
        return project


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    account = models.ForeignKey(User, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "account"], name="one_membership_per_project")]

    def __str__(self) -> str:
        return f"{self.account} in {self.project}"


class ProjectRows(models.QuerySet[ModelT]):
    """Rows that belong to a project. The admin and the API reach them only through `visible_to`."""

    path_to_project = "pool__project"

    def visible_to(self, account: User | AnonymousUser) -> Self:
        if account.is_superuser:
            return self.all()
        if not account.is_authenticated:
            return self.none()
        projects = Membership.objects.filter(account=account).values("project")
        return self.filter(**{f"{self.path_to_project}__in": projects})

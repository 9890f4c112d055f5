"""A second project, which no page can make yet."""

from django.contrib.auth.models import User

from whowrote.projects.models import Project


def account_of(client):
    return User.objects.get(pk=client.session["_auth_user_id"])


def move_to_new_project(client, *pools):
    project = Project.objects.create(name="Elsewhere")
    account_of(client).projects.set([project])
    for pool in pools:
        pool.project = project
        pool.save()
    return project

"""The shapes that the API's actions have."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from whowrote.jobs.models import Job
from whowrote.jobs.queue import enqueue, group_jobs
from whowrote.options.serializers import options_serializer
from whowrote.tables.reader import MAX_BYTES, File
from whowrote.tables.reading import Reading
from whowrote.web.pages import visible

ID = r"[0-9]{1,18}"


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = (
            "id",
            "kind",
            "title",
            "pool",
            "state",
            "fraction",
            "message",
            "details",
            "created_at",
            "ended_at",
        )


class MessageSerializer(serializers.Serializer):
    message = serializers.CharField()


class UploadSerializer(options_serializer("ReadingSerializer", Reading)):  # type: ignore[misc]
    file = serializers.FileField()


class PoolFilterSerializer(serializers.Serializer):
    pool = serializers.IntegerField(required=False, min_value=1, max_value=2**62)


class VisibleRowField(serializers.PrimaryKeyRelatedField):
    """The id of a row that the account may see."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"pk_field": serializers.IntegerField()} | kwargs)

    def get_queryset(self) -> QuerySet:
        return visible(self.context["request"], super().get_queryset())


class Resource(viewsets.GenericViewSet):
    needs: dict[str, list[str]] = {}
    """The permissions of each further action."""
    lookup_value_regex = ID
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    def get_queryset(self) -> QuerySet:
        return visible(self.request, super().get_queryset())

    def given(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        source = self.request.data
        if self.request.method != "POST":
            # A query also holds what others read, such as the page.
            source = self.request.query_params.copy()
            for name in source.keys() - serializer().fields.keys():
                del source[name]
        checked = serializer(data=source, context=self.get_serializer_context())
        checked.is_valid(raise_exception=True)
        return dict(checked.validated_data)


class OfAPool(Resource):
    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        return queryset.filter(**self.given(PoolFilterSerializer)) if self.action == "list" else queryset


def post(request: Any, responses: Any = MessageSerializer, *, upload: bool = False) -> Callable[..., Any]:
    parsers = {"parser_classes": [MultiPartParser]} if upload else {}
    return lambda view: extend_schema(request=request, responses=responses)(
        action(["post"], True, pagination_class=None, **parsers)(view)
    )


def starts_jobs(request: Any) -> Callable[..., Any]:
    return post(request, {202: JobSerializer(many=True)})


def get(query: Any = None, content_type: str = "application/json", *, or_jobs: bool = False) -> Callable[..., Any]:
    kind = OpenApiTypes.OBJECT if content_type == "application/json" else OpenApiTypes.BINARY
    responses: dict[Any, Any] = {(200, content_type): kind} | ({202: JobSerializer(many=True)} if or_jobs else {})
    schema = extend_schema(parameters=[query] if query else [], responses=responses)
    return lambda view: schema(action(["get"], True, pagination_class=None)(view))


def queued(*jobs: Job) -> Response:
    group_jobs(jobs)
    for job in jobs:
        enqueue(job)
    return Response(JobSerializer(jobs, many=True).data, status=202)


def said(message: str) -> Response:
    return Response({"message": message})


def file_of(upload: Any) -> File:
    return File(upload.name, upload.read(MAX_BYTES + 1))

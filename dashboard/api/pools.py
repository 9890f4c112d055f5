from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from dashboard.api.actions import (
    JobSerializer,
    OfAPool,
    PoolFilterSerializer,
    Resource,
    UploadSerializer,
    VisibleRowField,
    file_of,
    get,
    post,
    queued,
    said,
    starts_jobs,
)
from detectors.choosing import values_by_method
from detectors.files import import_scores, score_rows
from detectors.methods import METHODS, method_class
from detectors.models import Run
from detectors.runs import start_detection
from detectors.saved import start_application, start_judging
from experiments.permissions import VIEW_RESULTS
from generation.models import TunedModel
from generation.options import GenerationOptions, TuningOptions
from generation.runs import runs_on, start_generation
from generation.tuning import start_tuning
from results.analysis import PoolAnalysis
from whowrote.articles.attributes import changed_attributes
from whowrote.articles.auditing import audit_or_job
from whowrote.articles.cells import LIST_READINGS
from whowrote.articles.editing import change_settings, save_article, settle
from whowrote.articles.exporting import article_rows
from whowrote.articles.files import import_articles
from whowrote.articles.filtering import with_attribute
from whowrote.articles.fixing import EVERYTHING, FIX_NAMES, forecast_or_job, start_fixing, start_undoing
from whowrote.articles.languages import language_tag
from whowrote.articles.layouts import Layout, Sheet
from whowrote.articles.models import TEXT_LENGTH, Article, Pool
from whowrote.articles.preparing import start_preparation
from whowrote.articles.splitting import Shares, split_pool
from whowrote.articles.text.kinds import KIND_CHOICES
from whowrote.articles.text.recipe import SPLITS, LeftOut, RecipeOptions
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import cancel_job, resume_job
from whowrote.options import build
from whowrote.options.serializers import KnownKeysOnly, options_serializer
from whowrote.projects.models import Project
from whowrote.tables.archives import as_one_file
from whowrote.tables.reading import Reading
from whowrote.web.pages import csv_download

of_a_pool = extend_schema_view(list=extend_schema(parameters=[PoolFilterSerializer]))


class PoolSerializer(KnownKeysOnly, serializers.ModelSerializer):
    class Meta:
        model = Pool
        fields = ("id", "name", "language", "kind", "created_at")

    def validate_language(self, language: str) -> str:
        return language_tag(language)


class ChangedPoolSerializer(PoolSerializer):
    message = serializers.CharField(help_text="What became of the texts.")

    class Meta(PoolSerializer.Meta):
        fields = (*PoolSerializer.Meta.fields, "message")  # type: ignore[assignment]


class ArticlesUploadSerializer(UploadSerializer):
    file = serializers.ListField(child=serializers.FileField(), min_length=1, help_text="One, or several at once.")
    kind = serializers.ChoiceField(KIND_CHOICES, default="", help_text="Refuse the file if the pool is of another.")
    lists = serializers.ChoiceField(LIST_READINGS, required=False, help_text="What a list in a cell holds.")
    ignore_column = serializers.ListField(child=serializers.CharField(), required=False, help_text="To leave out.")
    truth = serializers.FileField(required=False, help_text="PAN's truth file.")
    column = serializers.ListField(child=serializers.RegexField("="), required=False, help_text="As in body=text.")
    source = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="As in 1=human, or one source for every row."
    )
    generator_column = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="A column of one generator's texts, as in c3=gpt-4."
    )
    split = serializers.ChoiceField(SPLITS, required=False)
    paired_rows = serializers.BooleanField(required=False)


class ArticlesExportSerializer(KnownKeysOnly):
    left_out_too = serializers.BooleanField(default=False, help_text="Those that are left out too.")
    originals = serializers.BooleanField(default=False, help_text="Every article as it was before the recipe.")


class FixesSerializer(KnownKeysOnly):
    fix = serializers.ListField(child=serializers.ChoiceField(FIX_NAMES), default=[EVERYTHING], min_length=1)


RecipeSerializer = options_serializer("RecipeSerializer", RecipeOptions)
SharesSerializer = options_serializer("SharesSerializer", Shares)
TuningSerializer = options_serializer("TuningSerializer", TuningOptions)
GenerationSerializer = options_serializer(
    "GenerationSerializer",
    GenerationOptions,
    sample=serializers.BooleanField(default=False, help_text="Write a few and store none."),
)
DetectionSerializer = options_serializer(
    "DetectionSerializer",
    *(method_class(name).options_class for name in METHODS),
    detectors=serializers.ListField(child=serializers.ChoiceField(list(METHODS)), default=list),
)


class Pools(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.CreateModelMixin, Resource):
    queryset = Pool.objects.all()
    serializer_class = PoolSerializer
    needs = {
        "import_articles": ["articles.add_article"],
        "export_articles": ["articles.view_article"],
        "prepare": ["articles.change_pool"],
        "split": ["articles.change_pool"],
        "audit": ["articles.change_pool"],
        "try_fixes": ["articles.change_pool"],
        "fix": ["articles.change_pool"],
        "undo_fixes": ["articles.change_pool"],
        "generate": ["articles.change_pool", "jobs.add_job"],
        "finetune": ["generation.add_tunedmodel", "jobs.add_job"],
        "detect": ["detectors.add_run", "jobs.add_job"],
        "import_scores": ["detectors.add_run"],
        "export_scores": ["detectors.view_score"],
        "results": [VIEW_RESULTS],
    }

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        serializer.save(project=Project.for_new_pools_of(self.request.user))

    @extend_schema(responses=ChangedPoolSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Another kind or language prepares the texts again from their originals."""
        pool = self.get_object()
        checked = self.get_serializer(pool, data=request.data, partial=True)
        checked.is_valid(raise_exception=True)
        message = change_settings(pool, **checked.validated_data)
        return Response(PoolSerializer(pool).data | {"message": message})

    @post(ArticlesUploadSerializer, upload=True)
    def import_articles(self, request: Request, pk: str) -> Response:
        pool, given = self.get_object(), self.given(ArticlesUploadSerializer)
        truth = file_of(given["truth"]) if "truth" in given else None
        sheet = Sheet(as_one_file(map(file_of, given["file"])), Layout.from_arguments(given), truth)
        return said(import_articles(pool.name, sheet, kind=given["kind"]))

    @get(ArticlesExportSerializer, "text/csv")
    def export_articles(self, request: Request, pk: str) -> Any:
        return csv_download("articles", article_rows(self.get_object(), **self.given(ArticlesExportSerializer)))

    @starts_jobs(RecipeSerializer)
    def prepare(self, request: Request, pk: str) -> Response:
        pool = self.get_object()
        return queued(start_preparation(pool, pool.changed_recipe(self.given(RecipeSerializer))))

    @post(SharesSerializer)
    def split(self, request: Request, pk: str) -> Response:
        return said(split_pool(self.get_object(), build(Shares, self.given(SharesSerializer))))

    @get(or_jobs=True)
    def audit(self, request: Request, pk: str) -> Response:
        """A large pool answers 202 with a job. Ask again when that is done."""
        found = audit_or_job(self.get_object())
        return queued(found) if isinstance(found, Job) else Response(found.as_json())

    @get(FixesSerializer, or_jobs=True)
    def try_fixes(self, request: Request, pk: str) -> Response:
        """What the fixes would change and leave out. A large pool answers as it does for the audit."""
        expected = forecast_or_job(self.get_object(), self.given(FixesSerializer)["fix"])
        return queued(expected) if isinstance(expected, Job) else Response(asdict(expected))

    @starts_jobs(FixesSerializer)
    def fix(self, request: Request, pk: str) -> Response:
        return queued(start_fixing(self.get_object(), self.given(FixesSerializer)["fix"]))

    @starts_jobs(FixesSerializer)
    def undo_fixes(self, request: Request, pk: str) -> Response:
        return queued(start_undoing(self.get_object(), self.given(FixesSerializer)["fix"]))

    @starts_jobs(GenerationSerializer)
    @transaction.atomic
    def generate(self, request: Request, pk: str) -> Response:
        pool, given = self.get_object(), self.given(GenerationSerializer)
        options = build(GenerationOptions, given)
        TunedModel.objects.require_visible(request.user, options.model)
        return queued(*(start_generation(pool, run, sample=given["sample"]) for run in runs_on(pool, options)))

    @starts_jobs(TuningSerializer)
    def finetune(self, request: Request, pk: str) -> Response:
        pool, options = self.get_object(), build(TuningOptions, self.given(TuningSerializer))
        TunedModel.objects.require_visible(request.user, [options.model])
        return queued(start_tuning(pool, options))

    @starts_jobs(DetectionSerializer)
    def detect(self, request: Request, pk: str) -> Response:
        pool, given = self.get_object(), self.given(DetectionSerializer)
        return queued(*(start_detection(pool, *each) for each in values_by_method(given["detectors"], given).items()))

    @post(UploadSerializer, upload=True)
    def import_scores(self, request: Request, pk: str) -> Response:
        pool, given = self.get_object(), self.given(UploadSerializer)
        return said(import_scores(pool, file_of(given["file"]), build(Reading, given)))

    @get(content_type="text/csv")
    def export_scores(self, request: Request, pk: str) -> Any:
        return csv_download("scores", score_rows(self.get_object()))

    @get()
    def results(self, request: Request, pk: str) -> Response:
        return Response(PoolAnalysis(self.get_object()).as_json())


class ArticleSerializer(KnownKeysOnly, serializers.ModelSerializer):
    leave_out = serializers.BooleanField(write_only=True, required=False)
    attributes = serializers.DictField(
        child=serializers.CharField(allow_blank=True, allow_null=True),
        required=False,
        help_text="An edit changes those that it names. Null or an empty text removes one.",
    )

    class Meta:
        model = Article
        extra_kwargs = {"original": {"trim_whitespace": False}}
        read_only_fields = ("id", "pool", "key", "body", "boundary", "words", "left_out", "continues", "provenance")
        fields = (
            *read_only_fields,
            "source",
            "story",
            "split",
            "headline",
            "subheading",
            "original",
            "attributes",
            "leave_out",
        )

    def update(self, instance: Article, validated_data: dict[str, Any]) -> Article:
        leave_out = validated_data.pop("leave_out", instance.left_out == LeftOut.BY_HAND)
        instance.attributes = changed_attributes(instance.attributes, validated_data.pop("attributes", {}))
        vars(instance).update(validated_data)
        save_article(instance, leave_out=leave_out)
        settle([instance.pool])
        instance.refresh_from_db()
        return instance


class ArticleFilterSerializer(PoolFilterSerializer):
    attribute = serializers.ListField(
        child=serializers.RegexField("="),
        required=False,
        max_length=20,
        help_text="As in genre=elegy. With genre= alone, the articles that have none.",
    )


@extend_schema_view(list=extend_schema(parameters=[ArticleFilterSerializer]))
class Articles(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.UpdateModelMixin, OfAPool):
    queryset = Article.objects.order_by("id")
    serializer_class = ArticleSerializer

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        if self.action == "list":
            for wanted in self.given(ArticleFilterSerializer).get("attribute", []):
                queryset = with_attribute(queryset, *wanted.split("=", 1))
        return super().filter_queryset(queryset)


class RunSerializer(KnownKeysOnly, serializers.ModelSerializer):
    class Meta:
        model = Run
        fields = (
            "id",
            "pool",
            "name",
            "method",
            "options",
            "revisions",
            "trained_on",
            "notes",
            "curves",
            "created_at",
        )


class UseSerializer(KnownKeysOnly):
    pool = VisibleRowField(queryset=Pool.objects.all(), required=False)
    text = serializers.CharField(required=False, max_length=TEXT_LENGTH)


@of_a_pool
class Runs(mixins.ListModelMixin, mixins.RetrieveModelMixin, OfAPool):
    queryset = Run.objects.all()
    serializer_class = RunSerializer
    needs = {"apply": ["detectors.view_run", "jobs.add_job"]}

    @starts_jobs(UseSerializer)
    def apply(self, request: Request, pk: str) -> Response:
        """Score another pool, or one text."""
        run, given = self.get_object(), self.given(UseSerializer)
        if len(given) != 1:
            raise Refusal("Give a pool or a text, but not both.")
        return queued(start_application(run, given["pool"]) if "pool" in given else start_judging(run, given["text"]))


@of_a_pool
class Jobs(mixins.ListModelMixin, mixins.RetrieveModelMixin, OfAPool):
    queryset = Job.objects.wholes()
    serializer_class = JobSerializer
    needs = dict.fromkeys(["cancel", "resume"], ["jobs.change_job"])  # noqa: RUF024

    @post(None, JobSerializer)
    def cancel(self, request: Request, pk: str) -> Response:
        cancel_job(self.get_object())
        return self.retrieve(request)

    @post(None, JobSerializer)
    def resume(self, request: Request, pk: str) -> Response:
        resume_job(self.get_object())
        return self.retrieve(request)

from typing import Any

from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from dashboard.api.actions import (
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
from experiments import studies
from experiments.answers.export import full_rows, response_rows
from experiments.answers.importing import import_responses
from experiments.design.value import SETTINGS, AnalysisPlan, Design, Population
from experiments.design.versions import whole_design
from experiments.models import Study
from experiments.panels import recruiting
from experiments.permissions import EXPORT_FULL, VIEW_RESULTS
from experiments.progress import progress_of
from experiments.survey.rehearsal import start_rehearsal
from results.analysis import Analysis
from results.fitting import start_fitting
from results.planning import start_planning
from results.plans import plan_for
from results.report.document import report_html
from results.statistics.power import Assumptions
from results.views.downloads import package_download
from whowrote.articles.models import Pool
from whowrote.options import build, describe
from whowrote.options.serializers import KnownKeysOnly, nested_serializer, options_serializer, serializer_of
from whowrote.tables.reading import Reading
from whowrote.web.pages import csv_download, download, site_url

DESIGN_PARTS = [*SETTINGS, *(part for part in describe(Design) if part.name == "conditions")]
DesignSerializer = nested_serializer(Design)
FlatDesignSerializer = serializer_of("FlatDesignSerializer", DESIGN_PARTS)


class StudySerializer(FlatDesignSerializer, serializers.ModelSerializer):  # type: ignore[valid-type,misc]
    """The design's settings and conditions stand beside it too. Given there, they win over it."""

    pool = VisibleRowField(queryset=Pool.objects.all())
    design = DesignSerializer(required=False, help_text="What it leaves out is the Danish paper's design.")
    design_hash = serializers.CharField(read_only=True)
    link = serializers.SerializerMethodField()

    class Meta:
        model = Study
        read_only_fields = ("id", "state", "purpose", "parent", "opened_at")
        fields = (
            *read_only_fields,
            *("design_hash", "slug", "link", "pool", "panel", "id_parameter", "participant_cap", "design"),
            *(part.name for part in DESIGN_PARTS),
        )

    def get_link(self, study: Study) -> str:
        return site_url(self.context["request"]) + recruiting.panel_path(study)

    def to_representation(self, study: Study) -> dict[str, Any]:
        design = whole_design(study)
        flat = FlatDesignSerializer(design.settings() | {"conditions": design.conditions}).data
        # The flat fields are no attributes of a study, so the serializer passes them over.
        return super().to_representation(study) | flat | {"design": DesignSerializer(design).data}

    def create(self, validated_data: dict[str, Any]) -> Study:
        settings = {part.name: validated_data.pop(part.name) for part in DESIGN_PARTS if part.name in validated_data}
        if not settings.get("conditions"):
            settings.pop("conditions", None)
        design = studies.new_design(validated_data["pool"], validated_data.pop("design", {}), **settings)
        return studies.create_study(design=design, **validated_data)


class OpeningSerializer(KnownKeysOnly):
    overrule = serializers.CharField(default="", help_text="A reason to open in spite of a giveaway.")


ExportSerializer = options_serializer(
    "ExportSerializer",
    Population,
    everybody=serializers.BooleanField(default=False, help_text="Short for include=everybody."),
)
ViewSerializer = options_serializer("ViewSerializer", AnalysisPlan)
PackageSerializer = options_serializer("PackageSerializer", AnalysisPlan, texts=serializers.BooleanField(default=False))
AssumptionsSerializer = options_serializer("AssumptionsSerializer", Assumptions)


class Studies(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.CreateModelMixin, Resource):
    queryset = Study.objects.exclude(purpose=Study.Purpose.PREVIEW).select_related("pool").prefetch_related("versions")
    serializer_class = StudySerializer
    needs = {
        **{name: [VIEW_RESULTS] for name in ("list", "retrieve", "results", "fit", "export", "report", "package")},
        **{
            name: ["experiments.change_study"]
            for name in ("open", "pause", "close", "rehearse", "power", "import_responses")
        },
        "progress": ["experiments.view_study"],
        "export_full": [VIEW_RESULTS, EXPORT_FULL],
    }

    @post(OpeningSerializer, StudySerializer)
    def open(self, request: Request, pk: str) -> Response:
        studies.open_study(self.get_object(), self.given(OpeningSerializer)["overrule"])
        return self.retrieve(request)

    @post(None, StudySerializer)
    def pause(self, request: Request, pk: str) -> Response:
        studies.set_state(self.get_object(), Study.State.PAUSED)
        return self.retrieve(request)

    @post(None, StudySerializer)
    def close(self, request: Request, pk: str) -> Response:
        studies.set_state(self.get_object(), Study.State.CLOSED)
        return self.retrieve(request)

    @starts_jobs(None)
    def rehearse(self, request: Request, pk: str) -> Response:
        return queued(start_rehearsal(self.get_object()))

    @starts_jobs(AssumptionsSerializer)
    def power(self, request: Request, pk: str) -> Response:
        return queued(start_planning(self.get_object(), build(Assumptions, self.given(AssumptionsSerializer))))

    @post(UploadSerializer, upload=True)
    def import_responses(self, request: Request, pk: str) -> Response:
        study, given = self.get_object(), self.given(UploadSerializer)
        return said(import_responses(study, file_of(given["file"]), build(Reading, given)))

    @get()
    def progress(self, request: Request, pk: str) -> Response:
        return Response(progress_of(self.get_object()))

    @get(ViewSerializer)
    def results(self, request: Request, pk: str) -> Response:
        return Response(self._analysis().as_json())

    @starts_jobs(ViewSerializer)
    def fit(self, request: Request, pk: str) -> Response:
        """Fit a mixed model that is too large to wait for."""
        study = self.get_object()
        return queued(start_fitting(study, plan_for(study, self.given(ViewSerializer))))

    @get(ExportSerializer, "text/csv")
    def export(self, request: Request, pk: str) -> Any:
        given = self.given(ExportSerializer)
        population = Population("everybody") if given["everybody"] else build(Population, given)
        return csv_download("answers", response_rows(self.get_object(), population.include))

    @get(content_type="text/csv")
    def export_full(self, request: Request, pk: str) -> Any:
        """Not anonymised. Each download is logged."""
        return csv_download("full-NOT-ANONYMISED", full_rows(self.get_object(), request.user.get_username()))

    @get(ViewSerializer, "text/html")
    def report(self, request: Request, pk: str) -> Any:
        return download("report.html", "text/html; charset=utf-8", [report_html(self._analysis())])

    @get(PackageSerializer, "application/zip")
    def package(self, request: Request, pk: str) -> Any:
        return package_download(self._analysis(), with_texts=self.given(PackageSerializer)["texts"])

    def _analysis(self) -> Analysis:
        study = self.get_object()
        return Analysis(study, plan_for(study, self.given(ViewSerializer)))

from django.urls import path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView
from rest_framework.routers import DefaultRouter

from dashboard.api import pools, studies
from whowrote.web.pages import guarded

router = DefaultRouter()
router.include_format_suffixes = False
router.register("pools", pools.Pools, "api-pool")
router.register("articles", pools.Articles, "api-article")
router.register("detector-runs", pools.Runs, "api-run")
router.register("jobs", pools.Jobs, "api-job")
router.register("studies", studies.Studies, "api-study")

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("docs/", guarded()(TemplateView.as_view(template_name="admin/api_docs.html")), name="api-docs"),
    *router.urls,
]

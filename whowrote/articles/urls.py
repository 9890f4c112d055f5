from django.urls import path

from whowrote.articles import uploading, views

urlpatterns = [
    path("pools/<int:pk>/upload/", uploading.upload, name="pool-upload"),
    path("pools/<int:pk>/upload/<uuid:folder>/", uploading.preview, name="pool-preview"),
    path("pools/<int:pk>/stories/", views.stories, name="pool-stories"),
    path("pools/<int:pk>/prepare/", views.prepare, name="pool-prepare"),
    path("pools/<int:pk>/split/", views.split, name="pool-split"),
    path("pools/<int:pk>/audit/", views.audit, name="pool-audit"),
    path("pools/<int:pk>/audit/try/", views.try_fixes, name="pool-try-fixes"),
    path("pools/<int:pk>/articles.csv", views.export, name="pool-export"),
]

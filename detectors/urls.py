from django.urls import path

from detectors import views

urlpatterns = [
    path("pools/<int:pk>/detect/", views.detect, name="pool-detect"),
    path("pools/<int:pk>/scores/", views.upload_scores, name="pool-scores"),
    path("pools/<int:pk>/scores.csv", views.export, name="pool-export-scores"),
    path("detectors/<int:pk>/", views.run, name="run"),
    path("detectors/<int:pk>/delete/", views.delete, name="run-delete"),
    path("articles/<int:pk>/colour/", views.colour, name="article-colour"),
]

from django.urls import path

from generation import views

urlpatterns = [
    path("pools/<int:pk>/generate/", views.generate, name="pool-generate"),
    path("pools/<int:pk>/tune/", views.tune, name="pool-tune"),
    path("pools/<int:pk>/training.jsonl", views.training_file, name="pool-training-file"),
]

from django.urls import path

from whowrote.jobs import views

urlpatterns = [
    path("jobs/<int:pk>/", views.job, name="job"),
    path("jobs/<int:pk>/<action>/", views.act, name="job-action"),
]

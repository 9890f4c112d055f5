from django.urls import path

from results import views

urlpatterns = [
    path("pools/<int:pk>/leaderboard/", views.leaderboard, name="pool-leaderboard"),
    path("pools/<int:pk>/leaderboard/<slug:name>.<slug:kind>", views.leaderboard_part),
    path("detectors/<int:pk>/harder/", views.harder, name="run-harder"),
    path("studies/<int:pk>/results/", views.results, name="study-results"),
    path("studies/<int:pk>/results/<slug:name>.<slug:kind>", views.results_part),
    path("studies/<int:pk>/fit/", views.fit, name="study-fit"),
    path("studies/<int:pk>/articles/", views.articles, name="study-articles"),
    path("studies/<int:pk>/power/", views.power, name="study-power"),
    path("studies/<int:pk>/report.html", views.report, name="study-report"),
    path("studies/<int:pk>/package.zip", views.package, name="study-package"),
]

from django.urls import path

from results.views import planning, pool, study

urlpatterns = [
    path("pools/<int:pk>/leaderboard/", pool.leaderboard, name="pool-leaderboard"),
    path("pools/<int:pk>/leaderboard/<slug:name>.<slug:kind>", pool.leaderboard_part),
    path("detectors/<int:pk>/harder/", planning.harder, name="run-harder"),
    path("studies/<int:pk>/results/", study.results, name="study-results"),
    path("studies/<int:pk>/results/<slug:name>.<slug:kind>", study.results_part),
    path("studies/<int:pk>/fit/", study.fit, name="study-fit"),
    path("studies/<int:pk>/articles/", study.articles, name="study-articles"),
    path("studies/<int:pk>/power/", planning.power, name="study-power"),
    path("studies/<int:pk>/report.html", study.report, name="study-report"),
    path("studies/<int:pk>/package.zip", study.package, name="study-package"),
]

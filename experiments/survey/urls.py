from django.urls import path

from experiments.survey import entry, views

app_name = "survey"

urlpatterns = [
    path("<slug:slug>/r/<slug:link>/", views.current, name="run"),
    path("<slug:slug>/r/<slug:link>/alive", views.alive, name="alive"),
    path("<slug:slug>/r/<slug:link>/withdraw", views.withdraw, name="withdraw"),
    path("<slug:slug>/r/<slug:link>/next", views.hand_over, name="hand_over"),
    path("<slug:slug>/", entry.enter, name="enter"),
    path("<slug:slug>/lab/", entry.enter, {"lab": True}, name="lab"),
    path("<slug:slug>/no-thanks", entry.decline, name="decline"),
]

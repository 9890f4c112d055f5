from django.urls import path

from dashboard import home

urlpatterns = [
    path("", home.home, name="home"),
    path("pools/<int:pk>/", home.pool, name="pool"),
]

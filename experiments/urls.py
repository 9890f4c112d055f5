from django.urls import path

from experiments import views
from experiments.design import views as design_views

urlpatterns = [
    path("studies/<int:pk>/", views.overview, name="study"),
    path("studies/<int:pk>/texts/", design_views.texts, name="study-texts"),
    path("studies/<int:pk>/recruiting/", views.recruit, name="study-recruiting"),
    path("studies/<int:pk>/import/", views.upload_responses, name="study-import"),
    path("studies/<int:pk>/copy/", views.copy, name="study-copy"),
    path("studies/<int:pk>/do/<action>/", views.act, name="study-action"),
    path("studies/<int:pk>/design.json", design_views.document, name="study-design-file"),
    path("studies/<int:pk>/design.yaml", design_views.design_file, name="study-design-yaml"),
    path("studies/<int:pk>/answers.csv", views.export, name="study-export"),
    path("studies/<int:pk>/full.csv", views.export_full, name="study-export-full"),
    path("studies/<int:pk>/who-to-pay.csv", views.who_to_pay, name="study-pay"),
    path("studies/<int:pk>/links.csv", views.invitations, name="study-invitations"),
]

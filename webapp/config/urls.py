from django.contrib.auth import views as auth
from django.urls import include, path

from webapp.accounts import views as accounts
from webapp.annotation import views as annotation
from webapp.config.health import healthz
from webapp.jobs import views as jobs
from webapp.learning import views as learning
from webapp.projects import upload_views as uploads
from webapp.projects import views as projects

in_project = [
    path("", learning.overview, name="overview"),
    path("panels/<slug:name>/", learning.panel, name="panel"),
    path("ranking/", learning.ranking, name="ranking"),
    path("label/", annotation.label, name="label"),
    path("label/answers/", annotation.answers, name="answers"),
    path("import/", uploads.choose, name="import"),
    path("import/<int:upload_id>/", uploads.preview, name="preview"),
    path("import/<int:upload_id>/discard/", uploads.discard, name="discard"),
    path("export/", projects.export, name="export"),
    path("export/<slug:scope>.<slug:extension>", projects.download, name="download"),
    path("people/", accounts.people, name="people"),
    path("settings/", projects.edit, name="settings"),
    path("jobs/<int:job_id>/retry/", jobs.retry, name="retry"),
]

urlpatterns = [
    path("", projects.home, name="home"),
    path("healthz", healthz, name="healthz"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("join/<slug:token>/", accounts.join, name="join"),
    path("projects/new/", projects.create, name="create"),
    path("projects/sample/", projects.sample, name="sample"),
    path("projects/<int:project_id>/", include(in_project)),
]

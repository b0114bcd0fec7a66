from functools import partial

from django.contrib.auth import views as auth
from django.urls import include, path

from webapp.accounts import views as accounts
from webapp.annotation import views as annotation
from webapp.config.health import healthz
from webapp.jobs import views as jobs
from webapp.learning import views as learning
from webapp.projects import upload_views as uploads
from webapp.projects import views as projects
from webapp.projects.access import View, by_kind, for_leads, for_members
from webapp.projects.forms import NewProjectForm, SettingsForm
from webapp.projects.models import ProjectKind
from webapp.treebank import annotation_views as annotating
from webapp.treebank import views as treebank
from webapp.treebank.forms import NewTreebankForm, TreebankSettingsForm

_for_members: list[tuple[str, View, str]] = [
    ("", learning.overview, "overview"),
    ("label/", by_kind(messages=annotation.label, treebank=annotating.editor), "label"),
    ("label/quick/", by_kind(treebank=annotating.quick), "quick"),
    (
        "label/answers/",
        by_kind(messages=annotation.answers, treebank=annotating.answers),
        "answers",
    ),
]
_for_leads: list[tuple[str, View, str]] = [
    ("panels/<slug:name>/", learning.panel, "panel"),
    ("ranking/", by_kind(messages=learning.ranking), "ranking"),
    ("sentences/", by_kind(treebank=treebank.sentences), "sentences"),
    ("sentences/<int:item_id>/", by_kind(treebank=annotating.sentence), "sentence"),
    ("tuning/", by_kind(treebank=treebank.tuning), "tuning"),
    ("import/", uploads.choose, "import"),
    ("import/<int:upload_id>/", uploads.preview, "preview"),
    ("import/<int:upload_id>/discard/", uploads.discard, "discard"),
    ("export/", by_kind(messages=projects.export, treebank=treebank.export), "export"),
    (
        "export/<slug:scope>.<slug:extension>",
        by_kind(messages=projects.download, treebank=treebank.download),
        "download",
    ),
    ("people/", accounts.people, "people"),
    (
        "settings/",
        by_kind(
            messages=partial(projects.edit, form_class=SettingsForm),
            treebank=partial(projects.edit, form_class=TreebankSettingsForm),
        ),
        "settings",
    ),
    ("jobs/<int:job_id>/retry/", jobs.retry, "retry"),
]
in_project = [
    path(route, guard(view), name=name)
    for guard, routes in ((for_members, _for_members), (for_leads, _for_leads))
    for route, view, name in routes
]

_NEW_MESSAGES = {"kind": ProjectKind.MESSAGES, "form_class": NewProjectForm}
_NEW_TREEBANK = {"kind": ProjectKind.TREEBANK, "form_class": NewTreebankForm}
urlpatterns = [
    path("", projects.home, name="home"),
    path("healthz", healthz, name="healthz"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("join/<slug:token>/", accounts.join, name="join"),
    path("projects/new/", projects.create, _NEW_MESSAGES, name="create"),
    path("projects/new-treebank/", projects.create, _NEW_TREEBANK, name="create-treebank"),
    path("projects/sample/", projects.sample, name="sample"),
    path("projects/<int:project_id>/", include(in_project)),
]

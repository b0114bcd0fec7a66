from collections.abc import Callable
from functools import partial

from django.urls import include, path
from django.views.decorators.gzip import gzip_page

from webapp.accounts import views as accounts
from webapp.annotation import past_views as past
from webapp.annotation import views as annotation
from webapp.config.health import healthz
from webapp.datasets import views as datasets
from webapp.jobs import views as jobs
from webapp.learning import views as learning
from webapp.people import views as people
from webapp.projects import access
from webapp.projects import erasing_views as erasing
from webapp.projects import upload_views as uploads
from webapp.projects import views as projects
from webapp.projects.access import View, by_kind, in_english
from webapp.projects.forms import NewProjectForm, SettingsForm
from webapp.projects.models import ProjectKind
from webapp.review import trust_views as trust
from webapp.review import views as review
from webapp.treebank import annotation_views as annotating
from webapp.treebank import views as treebank
from webapp.treebank.forms import NewTreebankForm, TreebankSettingsForm

Routes = list[tuple[str, View, str]]

_answers = by_kind(messages=annotation.answers, treebank=annotating.answers)
_for_members: Routes = [
    ("", learning.overview, "overview"),
    ("label/", gzip_page(by_kind(messages=annotation.label, treebank=annotating.editor)), "label"),
    ("label/quick/", gzip_page(by_kind(treebank=annotating.quick)), "quick"),
    ("label/answers/", _answers, "answers"),
    ("past/", gzip_page(past.past), "past"),
    ("past/credit/", past.credit, "credit"),
    ("past/<int:item_id>/", past.correct, "correct"),
    ("past/<int:item_id>/tree/", by_kind(treebank=annotating.own_sentence), "own-sentence"),
]
_for_reviewers: Routes = [
    ("review/", review.review, "review"),
    ("items/<int:item_id>/", review.item, "item"),
    ("items/<int:item_id>/question/", review.question, "question"),
    ("sentences/<int:item_id>/", by_kind(treebank=annotating.sentence), "sentence"),
]
_for_leads: Routes = [
    ("panels/<slug:name>/", learning.panel, "panel"),
    ("ranking/", by_kind(messages=learning.ranking), "ranking"),
    ("sentences/", by_kind(treebank=treebank.sentences), "sentences"),
    ("tuning/", by_kind(treebank=treebank.tuning), "tuning"),
    ("import/", uploads.choose, "import"),
    ("import/<int:upload_id>/", uploads.preview, "preview"),
    ("import/<int:upload_id>/discard/", uploads.discard, "discard"),
    (
        "export/",
        by_kind(
            messages=partial(
                datasets.export, template="projects/export.html", gather=projects.to_export
            ),
            treebank=partial(
                datasets.export, template="treebank/export.html", gather=treebank.to_export
            ),
        ),
        "export",
    ),
    ("datasets/<int:number>/", datasets.download, "dataset"),
    ("datasets/<int:number>/delete/", datasets.delete, "delete-dataset"),
    ("items/<int:item_id>/erase/", by_kind(messages=erasing.message), "erase-message"),
    ("erase/", erasing.project, "erase"),
    (
        "export/<slug:scope>.<slug:extension>",
        by_kind(messages=projects.download, treebank=treebank.download),
        "download",
    ),
    ("export/votes/", datasets.votes, "votes"),
    ("export/credits/", datasets.credits, "credits"),
    ("trust/", trust.trust, "trust"),
    ("trust/questions/", trust.draw_questions, "draw-questions"),
    ("people/", people.people, "people"),
    ("people/<int:member_id>/", people.person, "person"),
    ("people/<int:member_id>/admit/", people.admit, "admit"),
    ("people/<int:member_id>/remove/", people.remove, "remove"),
    ("people/<int:member_id>/reset/", people.reset_link, "reset-link"),
    ("links/<int:invitation_id>/revoke/", people.revoke, "revoke"),
    ("settings/wording/", projects.wording, "wording"),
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
_guarded: dict[Callable[[View], View], Routes] = {
    access.for_members: _for_members,
    access.for_key_holders: [("label/late/", _answers, "late-answers")],
    access.for_joiners: [("waiting/", accounts.waiting, "waiting")],
    access.for_reviewers: _for_reviewers,
    access.for_leads: _for_leads,
}
_in_project = [
    path(route, guard(view), name=name)
    for guard, routes in _guarded.items()
    for route, view, name in routes
]

_NEW_MESSAGES = {"kind": ProjectKind.MESSAGES, "form_class": NewProjectForm}
_NEW_TREEBANK = {"kind": ProjectKind.TREEBANK, "form_class": NewTreebankForm}
urlpatterns = [
    path("", projects.home, name="home"),
    path("healthz", healthz, name="healthz"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", accounts.sign_out, name="sign-out"),
    path("join/<slug:token>/", accounts.join, name="join"),
    path("reset/<str:token>/", accounts.reset, name="reset"),
    path("projects/new/", in_english(projects.create), _NEW_MESSAGES, name="create"),
    path(
        "projects/new-treebank/", in_english(projects.create), _NEW_TREEBANK, name="create-treebank"
    ),
    path("projects/sample/", projects.sample, name="sample"),
    path("projects/<int:project_id>/", include(_in_project)),
]

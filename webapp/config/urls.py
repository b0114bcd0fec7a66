from collections.abc import Callable
from functools import partial

from django.urls import include, path
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from webapp.accounts import views as accounts
from webapp.annotation import past_views as past
from webapp.annotation import views as annotation
from webapp.api import views as api_pages
from webapp.api.root import api
from webapp.datasets import views as datasets
from webapp.jobs import views as jobs
from webapp.learning import version_views as versions
from webapp.learning import views as learning
from webapp.methods import views as methods
from webapp.operations import views as operations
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
from webapp.triage import views as triage

Routes = list[tuple[str, View, str]]

_answers = require_POST(by_kind(messages=annotation.answers, treebank=annotating.answers))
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
    ("methods/", methods.catalog, "methods"),
    ("methods/<slug:method>/", methods.method, "method"),
    ("runs/<int:run_id>/", methods.run, "run"),
    ("runs/<int:run_id>/download/", methods.download, "run-download"),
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
_for_leads_of_messages: Routes = [
    ("triage/", triage.triage, "triage"),
    ("triage/alerts/", triage.alerts, "alerts"),
    ("items/", triage.browse, "items"),
    ("items/<int:item_id>/triage/", triage.act, "triage-act"),
    ("items/<int:item_id>/erase/", erasing.message, "erase-message"),
    ("model/", versions.model, "model"),
    ("model/<int:number>/", versions.version, "version"),
    ("model/<int:number>/compare/", versions.compare, "compare"),
    ("model/<int:number>/pin/", versions.pin, "pin"),
    ("model/<int:number>/download/", versions.download, "version-download"),
    ("model/<int:number>/try/", versions.try_text, "try"),
    ("model/trials/<int:trial_id>/", versions.trial, "trial"),
]
_guarded: dict[Callable[[View], View], Routes] = {
    access.for_members: _for_members,
    access.for_key_holders: [("label/late/", _answers, "late-answers")],
    access.for_joiners: [("waiting/", accounts.waiting, "waiting")],
    access.for_reviewers: _for_reviewers,
    access.for_leads: _for_leads,
    lambda view: access.for_leads(by_kind(messages=view)): _for_leads_of_messages,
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
    path("workers/", in_english(operations.workers), name="workers"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", accounts.sign_out, name="sign-out"),
    path("join/<slug:token>/", accounts.join, name="join"),
    path("reset/<str:token>/", accounts.reset, name="reset"),
    path("tokens/", in_english(api_pages.manage), name="tokens"),
    path("api/docs", api_pages.reference, name="reference"),
    path("api/", api.urls),
    path("projects/new/", in_english(projects.create), _NEW_MESSAGES, name="create"),
    path(
        "projects/new-treebank/", in_english(projects.create), _NEW_TREEBANK, name="create-treebank"
    ),
    path("projects/sample/", projects.sample, name="sample"),
    path("projects/<int:project_id>/", include(_in_project)),
]

"""Django's sessions and sign-in, with the two queries that begin every request made cheap."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.utils import timezone

from webapp.accounts.models import User
from webapp.config import sql


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, object]:
        rows = sql.select(
            """SELECT session_data FROM django_session
               WHERE session_key = %(key)s AND expire_date > %(now)s""",
            key=self.session_key,
            now=timezone.now(),
        )
        return self.decode(rows[0][0]) if rows else super().load()


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return sql.first(User, id=user_id, is_active=True)

"""The WebSocket of the live page. It carries no data, only word that there is something new."""

from typing import Any
from urllib.parse import urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer

from webapp.jobs.live import group_name, relay
from webapp.projects.models import Admission, Membership, Role


class ProjectConsumer(AsyncWebsocketConsumer):
    project_id: int | None = None

    async def connect(self) -> None:
        project_id = self.scope["url_route"]["kwargs"]["project_id"]
        if not (self._is_same_origin() and await self._is_lead(project_id)):
            await self.close()
            return
        self.project_id = project_id
        await self.channel_layer.group_add(group_name(project_id), self.channel_name)
        relay.watch(project_id)
        await self.accept()

    async def disconnect(self, code: int) -> None:
        if self.project_id is not None:
            relay.unwatch(self.project_id)
            await self.channel_layer.group_discard(group_name(self.project_id), self.channel_name)

    async def changed(self, event: dict[str, Any]) -> None:
        await self.send("changed")

    def _is_same_origin(self) -> bool:
        # Browsers send our cookie with another site's WebSocket too.
        headers = dict(self.scope["headers"])
        return urlsplit(headers.get(b"origin", b"")).netloc == headers.get(b"host")

    @database_sync_to_async
    def _is_lead(self, project_id: int) -> bool:
        leads = Membership.objects.filter(
            project=project_id, role=Role.LEAD, admission=Admission.ADMITTED
        )
        return leads.filter(user=self.scope["user"].pk).exists()

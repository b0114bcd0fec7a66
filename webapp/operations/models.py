from django.db import models


class Installation(models.Model):
    """The one row that ties this database to its secret key and its stored files."""

    mark = models.CharField(max_length=64)

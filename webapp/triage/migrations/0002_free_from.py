from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("triage", "0001_leads_desk")]

    operations = [migrations.RenameField("confirmation", "held_until", "free_from")]

"""Running an installation: upgrades, backups, health, metrics and the page of workers."""

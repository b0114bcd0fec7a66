"""The Django site. It never loads torch: heavy work goes to `workers` as jobs."""

"""The estimate that needs no tuning."""

"""Health figures, metrics, alerts and the rollout gate."""

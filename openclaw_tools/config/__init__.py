"""Settings from `openclaw.json` and the environment."""

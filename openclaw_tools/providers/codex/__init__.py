"""The `codex` provider, and what native search shares with it."""

"""What every provider is written with. `openclaw_tools.providers` exports the public part."""

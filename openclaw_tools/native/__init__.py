"""Search that the model's vendor runs inside the model call: when to use it, and what it cited."""

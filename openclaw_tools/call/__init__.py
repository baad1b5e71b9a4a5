"""One call from its start to its output. `call.py` has its owner, and `steps.py` its path."""

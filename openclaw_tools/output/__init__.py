"""What a call returns: the shapes, the normalizer, the envelope and the views."""

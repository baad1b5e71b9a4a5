"""Tools and retrieval in no framework's terms. The integrations translate these."""

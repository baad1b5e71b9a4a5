"""The path of a search: repair, cache, provider, filter, normalize."""

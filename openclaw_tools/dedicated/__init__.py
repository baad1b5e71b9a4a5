"""The tools that belong to one vendor and take its own arguments, such as `x_search`."""

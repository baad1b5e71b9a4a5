"""Small helpers that every other package uses: errors, obstacles, logging, dates and JSON."""

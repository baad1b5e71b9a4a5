interactions:
- request:
    body: null
    headers: {}
    method: GET
    uri: https://searx.example/search?q=harbour&format=json
  response:
    body:
      string: '{"query": "harbour", "number_of_results": 0, "results": [{"title":
        "Tide tables", "url": "https://example.org/tides", "content": "High water
        at the harbour is at 06:12.", "template": "key-value.html", "engine": "pages",
        "parsed_url": ["https", "example.org", "/tides", "", "", ""], "engines": ["pages"],
        "positions": [1], "score": 1.0, "category": "general", "pretty_url": "https://example.org/tides"},
        {"title": "Ferry times", "url": "https://example.org/ferries", "content":
        "The ferry leaves the harbour hourly.", "template": "key-value.html", "engine":
        "pages", "parsed_url": ["https", "example.org", "/ferries", "", "", ""], "engines":
        ["pages"], "positions": [2], "score": 0.5, "category": "general", "pretty_url":
        "https://example.org/ferries"}], "answers": [], "corrections": [], "infoboxes":
        [], "suggestions": [], "unresponsive_engines": []}'
    headers:
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
version: 1

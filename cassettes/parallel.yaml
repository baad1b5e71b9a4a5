interactions:
- request:
    body: '{"objective":"harbour","search_queries":["harbour"],"advanced_settings":{"max_results":5,"excerpt_settings":{"max_chars_per_result":1500}}}'
    headers: {}
    method: POST
    uri: https://api.parallel.ai/v1/search
  response:
    body:
      string: '{"search_id":"sandbox","session_id":"sandbox","results":[{"url":"https://sandbox.example/ferries.md","title":"Ferry
        times [sandbox]","publish_date":"2026-08-02","excerpts":["# Ferry times The
        ferry leaves the harbour hourly."]},{"url":"https://sandbox.example/tides.md","title":"Tide
        tables [sandbox]","publish_date":"2026-01-08","excerpts":["# Tide tables High
        water at the harbour is at 06:12."]}]}'
    headers:
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
version: 1

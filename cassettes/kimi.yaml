interactions:
- request:
    body: '{"text_query":"harbour","limit":5}'
    headers: {}
    method: POST
    uri: https://api.moonshot.ai/v1/tools/search
  response:
    body:
      string: '{"search_results":[{"title":"Ferry times [sandbox]","url":"https://sandbox.example/ferries.md","snippet":"#
        Ferry times The ferry leaves the harbour hourly.","date":"2026-08-02"},{"title":"Tide
        tables [sandbox]","url":"https://sandbox.example/tides.md","snippet":"# Tide
        tables High water at the harbour is at 06:12.","date":"2026-01-08"}]}'
    headers:
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
version: 1

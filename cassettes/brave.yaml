interactions:
- request:
    body: null
    headers: {}
    method: GET
    uri: https://api.search.brave.com/res/v1/web/search?q=harbour&count=5&text_decorations=false
  response:
    body:
      string: '{"type":"search","web":{"results":[{"title":"Ferry times [sandbox]","url":"https://sandbox.example/ferries.md","description":"#
        Ferry times The ferry leaves the harbour hourly.","page_age":"2026-08-02"},{"title":"Tide
        tables [sandbox]","url":"https://sandbox.example/tides.md","description":"#
        Tide tables High water at the harbour is at 06:12.","page_age":"2026-01-08"}]}}'
    headers:
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
version: 1

interactions:
- request:
    body: null
    headers: {}
    method: GET
    uri: https://html.duckduckgo.com/html/?q=harbour&kp=-1
  response:
    body:
      string: <div id="links"><div class="result web-result"><a class="result__a"
        href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fsandbox.example%2Fferries.md">Ferry
        times [sandbox]</a><span>2026-08-02</span><a class="result__snippet"># Ferry
        times The ferry leaves the harbour hourly.</a></div><div class="result web-result"><a
        class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fsandbox.example%2Ftides.md">Tide
        tables [sandbox]</a><span>2026-01-08</span><a class="result__snippet"># Tide
        tables High water at the harbour is at 06:12.</a></div></div>
    headers:
      Content-Type:
      - text/html; charset=utf-8
    status:
      code: 200
      message: OK
version: 1

// Usage: node mcp_client.mjs MAJOR_VERSION URL TOKEN. Prints what the official TypeScript client is told.
const [major, url, token] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  major === "1"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      }
    : await import("@modelcontextprotocol/client");

const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
const told = {
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  resources: (await client.listResources()).resources,
  search: await client.callTool({ name: "web_search", arguments: { query: "lambda expressions" } }),
  error: await client.callTool({ name: "web_fetch", arguments: { url: "not a url" } }),
};
await client.close();
console.log(JSON.stringify(told));

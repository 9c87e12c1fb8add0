// Usage: client.js CALLS (URL | COMMAND...)
// The official SDK's client. It prints a server's tools and the result of each [name, arguments].
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });

await client.connect(
  command.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(command))
    : new StdioClientTransport({ command, args }),
);

console.log(JSON.stringify(await client.listTools()));
for (const [name, values] of JSON.parse(calls)) {
  console.log(JSON.stringify(await client.callTool({ name, arguments: values })));
}
await client.close();

// An MCP server with one tool for each way in which a call can end.
import { createInterface } from "node:readline";

const text = (words) => ({ content: [{ type: "text", text: words }] });

const tools = {
  works: () => ({ result: text("fine") }),
  refuses: () => ({ result: { content: [], structuredContent: { error: { code: "DENIED" } } } }),
  fails: () => ({ result: { ...text("it broke"), isError: true } }),
  rejects: () => ({ error: { code: -32602, message: "bad input" } }),
  forbidden: () => ({ result: text("the client should not have asked") }),
  hangs: () => undefined,
  crashes: () => process.exit(3),
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "desk", version: "1" } },
  }),
  "tools/list": () => ({
    result: { tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) },
  }),
  "tools/call": ({ name }) => tools[name](),
};

const unknown = () => ({ error: { code: -32601, message: "no such method" } });

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const reply = id === undefined ? undefined : (methods[method] ?? unknown)(params);

  if (reply) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}

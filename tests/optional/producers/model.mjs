// Usage: node model.mjs 'TOOL...' COMMAND...
// Runs a client against a stand-in for its model, which asks for each of desk's tools in turn.
// Traces that the client exports go to the file `traces`.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const tools = process.argv[2].split(" ");
const [command, ...words] = process.argv.slice(3);

const responses = (tool) => [
  { type: "response.created", response: { id: "r" } },
  {
    type: "response.output_item.done",
    item: tool
      ? { type: "function_call", call_id: tool, namespace: "mcp__desk", name: tool, arguments: "{}" }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] },
  },
  { type: "response.completed", response: { id: "r" } },
];

const messages = (tool) => [
  {
    type: "message_start",
    message: { id: `m_${tool}`, role: "assistant", content: [], usage: { input_tokens: 1, output_tokens: 1 } },
  },
  {
    type: "content_block_start",
    index: 0,
    content_block: tool
      ? { type: "tool_use", id: tool, name: `mcp__desk__${tool}`, input: {} }
      : { type: "text", text: "" },
  },
  {
    type: "content_block_delta",
    index: 0,
    delta: tool ? { type: "input_json_delta", partial_json: "{}" } : { type: "text_delta", text: "done" },
  },
  { type: "content_block_stop", index: 0 },
  { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage: { output_tokens: 1 } },
  { type: "message_stop" },
];

async function answer(request, response) {
  const body = await json(request).catch(() => ({}));

  if (body.resourceSpans) appendFileSync("traces", JSON.stringify(body) + "\n");
  if (!body.stream) return response.end("{}");

  const tool = body.tools?.length ? tools.shift() : undefined;

  response.setHeader("content-type", "text/event-stream");
  for (const event of (request.url.includes("/responses") ? responses : messages)(tool))
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.end();
}

createServer(answer).listen(8901, "127.0.0.1", () =>
  spawn(command, words, { stdio: ["ignore", "inherit", "inherit"] }).on("exit", (status) => process.exit(status ?? 1)),
);

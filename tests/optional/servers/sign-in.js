// Usage: sign-in.js URL
// The official SDK's client signs in with OAuth, as its user's browser would, and calls `greet`.
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const back = "http://localhost:1/back";
const kept = {};
const authProvider = {
  redirectUrl: back,
  clientMetadata: { client_name: "test", redirect_uris: [back], token_endpoint_auth_method: "none" },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => (kept.verifier = verifier),
  redirectToAuthorization: (address) => (kept.address = String(address)),
};
const connection = () => new StreamableHTTPClientTransport(new URL(process.argv[2]), { authProvider });
const first = connection();

await new Client({ name: "test", version: "1" }).connect(first).catch((error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
});
while (!kept.address.startsWith(back)) {
  kept.address = (await fetch(kept.address, { redirect: "manual" })).headers.get("location");
}
await first.finishAuth(new URL(kept.address).searchParams.get("code"));

const client = new Client({ name: "test", version: "1" });
await client.connect(connection());
console.log(JSON.stringify(await client.callTool({ name: "greet", arguments: {} })));
await client.close();

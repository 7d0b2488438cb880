// A user's program on the generated types, without a cast. It needs HOOKLINE_URL and HOOKLINE_API_KEY.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import createClient from "openapi-fetch";
import type { components, paths, webhooks } from "../generated/hookline.js";

type Schemas = components["schemas"];
type Webhook = webhooks["message"]["post"]["requestBody"]["content"]["application/json"];

const connect = (key: string) => createClient<paths>({ baseUrl: process.env.HOOKLINE_URL, headers: { Authorization: `Bearer ${key}` } });
const admin = connect(process.env.HOOKLINE_API_KEY ?? "");

async function succeed<T>(call: Promise<{ data?: T; error?: Schemas["Problem"] }>): Promise<T> {
  const { data, error } = await call;
  assert(data, error?.detail);
  return data;
}

// The receiver takes Hookline's own messages at /system, and refuses all others.
const arrivals = new EventEmitter();
const notices = on(arrivals, "/system"), deliveries = on(arrivals, "/shop");
const receiver = createServer(async (request, response) => {
  arrivals.emit(request.url ?? "", await text(request), request.headers);
  response.writeHead(request.url === "/system" ? 204 : 500).end();
}).listen(0, "127.0.0.1");
await once(receiver, "listening");
const address = receiver.address();
assert(address && typeof address === "object");
const base = `http://127.0.0.1:${address.port}`;

async function notice(): Promise<Schemas["SystemWebhook"]> {
  const [body] = (await notices.next()).value;
  return JSON.parse(body);
}

const tenant = "typescript", inTenant = { path: { tenant } };
await succeed(admin.POST("/v1/tenants/{tenant}/endpoints", { params: { path: { tenant: "_system" } }, body: { url: `${base}/system` } }));

// What a creation makes is certain to be in its reply.
const endpoint = await succeed(admin.POST("/v1/tenants/{tenant}/endpoints", {
  params: inTenant,
  body: { url: `${base}/shop`, name: "Shop", retry: { schedule: [] } },
}));
const secret: string = endpoint.secret, atEndpoint = { path: { tenant, id: endpoint.id } };
const key = await succeed(admin.POST("/v1/keys", { body: { name: "Reports", role: "read" } }));
const token = await succeed(admin.POST("/v1/tenants/{tenant}/tokens", { params: inTenant, body: { scope: "publish" } }));
const reader = connect(key.token), producer = connect(token.token);

const receipt = await succeed(producer.POST("/v1/tenants/{tenant}/messages", { params: inTenant, body: { type: "invoice.paid", data: { amount: 42 } } }));
const [body, headers] = (await deliveries.next()).value;
const signed: webhooks["message"]["post"]["parameters"]["header"] = headers, webhook: Webhook = JSON.parse(body);
const mac = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"));
assert.equal(signed["webhook-signature"], "v1," + mac.update(`${signed["webhook-id"]}.${signed["webhook-timestamp"]}.${body}`).digest("base64"));
assert.deepEqual(webhook, { type: "invoice.paid", timestamp: receipt.timestamp, data: { amount: 42 } } satisfies Webhook);

// The type of a notice tells what is in its data.
const created = await notice(), failed = await notice();
assert(created.type === "endpoint.created" && failed.type === "delivery.failed");
assert.deepEqual([created.data.endpoint_id, created.data.status], [endpoint.id, "active"]);
assert.deepEqual([failed.data.message_id, failed.data.attempts, failed.data.status_code], [receipt.id, 1, 500]);

const page = await succeed(reader.GET("/v1/tenants/{tenant}/endpoints/{id}/deliveries", { params: { ...atEndpoint, query: { status: "failed", limit: 10 } } }));
assert.deepEqual(page.data.map((delivery) => delivery.attempts[0].status_code), [500]);
assert.equal(page.next_cursor, null);

// A count has no id, and what was started has one.
const replay = (request: Schemas["ReplayRequest"]) => succeed(admin.POST("/v1/tenants/{tenant}/endpoints/{id}/replays", { params: atEndpoint, body: request }));
const count = await replay({ select: "failed", dry_run: true });
assert(!("id" in count));
assert.equal(count.matched, 1);
const started = await replay({ select: "failed", as_of: count.as_of });
assert("id" in started);
assert.equal(started.select, "failed");
await deliveries.next();

const erasure = await succeed(admin.POST("/v1/tenants/{tenant}/erasures", { params: inTenant, body: { ordering_key: "nobody" } }));
assert("id" in erasure);
assert.equal(erasure.type, "erasure");

const patched = await succeed(admin.PATCH("/v1/tenants/{tenant}/endpoints/{id}", { params: atEndpoint, body: { name: null, retry: null, status: "paused" } }));
assert.deepEqual([patched.name, patched.status, patched.retry.schedule[0]], ["", "paused", "5s"]);

// What the server refuses, the compiler has refused.
// @ts-expect-error An endpoint needs its url.
const { error } = await admin.POST("/v1/tenants/{tenant}/endpoints", { params: inTenant, body: { name: "Nowhere" } });
const expected: Schemas["KnownCode"] = "invalid_field";
assert.deepEqual([error?.code, error?.field], [expected, "url"]);

// @ts-expect-error No such code is known.
export const misspelt: Schemas["KnownCode"] = "invalid_feild";
export const ofALaterVersion: Schemas["Problem"]["code"] = "quota_spent";

receiver.close();
receiver.closeAllConnections();
console.log("done");

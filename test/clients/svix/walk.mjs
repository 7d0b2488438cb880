// Calls each operation that one of Svix's npm SDKs has a method for, and verifies the deliveries with it.
// test/svix runs it: node walk.mjs PACKAGE, with SVIX_URL and SVIX_TOKEN.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const name = process.argv[2];
const { MessageStatus, Svix, Webhook, messageInRaw } = await import(name);
const clientWith = (token) => new Svix(token, { serverUrl: process.env.SVIX_URL, numRetries: 0 });
const svix = clientWith(process.env.SVIX_TOKEN);
const { application, authentication, endpoint, eventType, message, messageAttempt } = svix;
// Version 2 has renamed some methods and fields.
const [put, putHeaders, typesField] = name === "svix-1" ? ["update", "updateHeaders", "filterTypes"] : ["upsert", "setHeaders", "eventTypes"];
const withContent = { withContent: true };

const received = [];
let status = 200;
const receiver = createServer(async (request, response) => {
  received.push({ body: await text(request), headers: request.headers, status });
  response.writeHead(status).end("noted");
}).listen(0, "127.0.0.1");
await once(receiver, "listening");
const url = `http://127.0.0.1:${receiver.address().port}/`;

// The test that runs this has the deadline.
async function waitFor(find) {
  for (;;) {
    const found = await find();
    if (found) return found;
    await sleep(20);
  }
}
const accepted = (id) => received.filter((r) => r.headers["svix-id"] === id && r.status === 200);
const ids = (list) => list.data.map((item) => item.id);

await svix.health.get();

// Event types
const type = `${name}.paid`;
const schemas = { 1: { type: "object", examples: [{ total: 7 }] } };
assert.equal((await eventType.create({ name: type, description: "first" })).name, type);
assert.deepEqual((await eventType[put](type, { description: "second", schemas })).schemas, schemas);
await eventType.patch(type, { description: "third" });
assert.equal((await eventType.get(type)).description, "third");
assert.ok((await eventType.list({ limit: 250 })).data.some((t) => t.name === type));

// Applications
const app = `walk-${name}`;
const made = await application.create({ name: "First", uid: app });
assert.equal((await application.getOrCreate({ name: "Other", uid: app })).id, made.id);
await assert.rejects(application.create({ name: "Other", uid: app }), { code: 409 });
assert.equal((await application[put](app, { name: "Second", uid: app })).name, "Second");
await application.patch(made.id, { metadata: { plan: "gold" } });
assert.deepEqual((await application.get(app)).metadata, { plan: "gold" });
assert.equal((await application.list({ limit: 1 })).data.length, 1);

// Endpoints
const ep = (await endpoint.create(app, { url, uid: "main" })).id;
assert.deepEqual((await endpoint[put](app, "main", { url, uid: "main", [typesField]: [type] }))[typesField], [type]);
await endpoint.patch(app, ep, { description: "Orders" });
assert.equal((await endpoint.get(app, "main")).description, "Orders");
assert.deepEqual(ids(await endpoint.list(app)), [ep]);
await endpoint[putHeaders](app, ep, { headers: { "x-one": "1" } });
await endpoint.patchHeaders(app, ep, { headers: { "x-two": "2" } });
const { headers, sensitive } = await endpoint.getHeaders(app, ep);
assert.deepEqual([...Object.keys(headers), ...sensitive].map((h) => h.toLowerCase()).sort(), ["x-one", "x-two"]);
const oldKey = (await endpoint.getSecret(app, ep)).key;
await endpoint.rotateSecret(app, ep, {});
const { key } = await endpoint.getSecret(app, ep);
assert.notEqual(key, oldKey);

// Messages
const paid = { eventType: type, eventId: "paid-1", channels: ["eu"], payload: { total: 12, note: "<é>" } };
const first = await message.create(app, paid, { ...withContent, idempotencyKey: "once" });
assert.deepEqual([first.payload, first.eventId, first.channels], [paid.payload, "paid-1", ["eu"]]);
assert.deepEqual(await message.create(app, paid, { ...withContent, idempotencyKey: "once" }), first);
await assert.rejects(message.create(app, paid), { code: 409 });
await assert.rejects(message.create(app, { eventType: type, payload: {}, deliverAt: new Date() }), (error) => error.body.detail[0].loc.includes("deliverAt"));
const rawText = '{ "b":1.10,  "a":2 }\n';
const raw = await message.create(app, messageInRaw(type, rawText, "application/json"));
const delivered = await waitFor(() => accepted(first.id)[0]);
assert.deepEqual([delivered.body, delivered.headers["x-one"], delivered.headers["x-two"]], [JSON.stringify(paid.payload), "1", "2"]);
assert.equal((await waitFor(() => accepted(raw.id)[0])).body, rawText);
assert.deepEqual(await message.get(app, "paid-1", withContent), first);
assert.deepEqual(ids(await message.list(app, { eventTypes: [type, "other"] })), [raw.id, first.id]);
assert.deepEqual(ids(await message.list(app, { channel: "eu" })), [first.id]);

// Attempts
const attempt = await waitFor(async () => (await messageAttempt.listByMsg(app, "paid-1", withContent)).data[0]);
assert.deepEqual([attempt.status, attempt.statusText, attempt.response, attempt.endpointId], [MessageStatus.Success, "success", "noted", ep]);
assert.deepEqual(await messageAttempt.get(app, first.id, attempt.id), attempt);
assert.deepEqual(ids(await messageAttempt.listByEndpoint(app, "main", { channel: "eu", statusCodeClass: 200 })), [attempt.id]);
assert.deepEqual(ids(await messageAttempt.listAttemptedDestinations(app, first.id)), [ep]);
await messageAttempt.expungeContent(app, first.id, attempt.id);
assert.equal((await messageAttempt.get(app, first.id, attempt.id)).response, "EXPUNGED");
await messageAttempt.resend(app, first.id, "main");
await waitFor(() => accepted(first.id).length === 2);

// Recovery
status = 500;
const late = await message.create(app, { eventType: type, payload: { total: 1 } });
await waitFor(async () => (await messageAttempt.listByMsg(app, late.id, { status: MessageStatus.Fail })).data.length > 0);
assert.ok(ids(await messageAttempt.listAttemptedMessages(app, ep, { status: MessageStatus.Sending })).includes(late.id));
status = 200;
assert.ok((await endpoint.recover(app, ep, { since: made.createdAt })).updatedAt >= made.createdAt);
await waitFor(async () => (await endpoint.getStats(app, ep)).success === 4);
const example = await endpoint.sendExample(app, ep, { eventType: type });
assert.deepEqual(JSON.parse(accepted(example.id)[0].body), { total: 7 });

for (const request of received) {
  new Webhook(key).verify(request.body, request.headers);
  new Webhook(oldKey).verify(request.body, request.headers);
  assert.throws(() => new Webhook(key).verify(`${request.body} `, request.headers));
}

// Portal access
const portal = clientWith((await authentication.appPortalAccess(app, {})).token);
assert.deepEqual(ids(await portal.endpoint.list(app)), [ep]);
await portal.authentication.logout();
await assert.rejects(portal.endpoint.list(app), { code: 401 });
if (name === "svix-1") assert.ok(URL.canParse((await authentication.dashboardAccess(app)).url));

// Removal
await message.expungeContent(app, first.id);
assert.deepEqual((await message.get(app, first.id, withContent)).payload, { expired: true });
await endpoint.delete(app, "main");
await assert.rejects(endpoint.get(app, ep), { code: 404 });
await application.delete(app);
await assert.rejects(application.get(app), { code: 404 });
await eventType.delete(type);
assert.equal((await eventType.get(type)).archived, true);

receiver.close().closeAllConnections();

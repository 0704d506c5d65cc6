import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http2";
import { Collector, partialSuccess } from "../../../tests/history/collector.ts";
import { Home } from "../../../tests/history/home.ts";
import { configFromVariables } from "./config.ts";
import { Exporter } from "./exporter.ts";
import { exportOnce } from "./service.ts";
import { mayBeWanted } from "./wanted.ts";

const configFor = ({ url }, more) => configFromVariables({ OTEL_EXPORTER_OTLP_ENDPOINT: url, ...more }, "environment");
const exportAll = (home, config) => exportOnce(new Exporter(home.path), config, () => {});
const call = (id, verdict = "allow") => ({
  verdict,
  tool_name: "Bash",
  tool_use_id: id,
  command: "make",
  rule_id: "r",
});

Deno.test("a run is one trace, a subagent a child, and a call lasts from decision to outcome, in both encodings", async () => {
  using home = new Home();
  let time = 1_700_000_000_000;
  const add = (type, payload, more) =>
    home.add("run", type, payload, { ts: new Date(time += 250).toISOString(), ...more });
  const sub = { agent_instance_id: "sub", parent_agent_id: "run", labels: { agent_type: "Explore" } };
  const start = await add("session_start");
  const [first, inner] = [
    await add("decision", { ...call("1"), undo: { id: "u1" } }),
    await add("decision", call("2"), sub),
  ];
  await add("failed", { tool_use_id: "2" }, sub);
  const [outcome, denied] = [await add("executed", { tool_use_id: "1" }), await add("decision", call("3", "deny"))];
  await add("agent.memory.proposed_update", { decision: "blocked", summary: "No." });
  await add("session_end");
  const received = [];
  for (const [protocol, compression] of [["http/protobuf", "none"], ["http/json", "gzip"]]) {
    await using collector = new Collector();
    const exporter = new Exporter(home.path);
    exporter.state.files = {};
    await exporter.step(
      configFor(collector, { OTEL_EXPORTER_OTLP_PROTOCOL: protocol, OTEL_EXPORTER_OTLP_COMPRESSION: compression }),
      false,
    );
    received.push(collector.spans);
  }
  const [spans] = received;
  assert.deepEqual(received[1], spans);
  const nameOf = (id) => spans.find((span) => span.id === id)?.name;
  assert.deepEqual(spans.map(({ name, parent, status, start, end }) => [name, nameOf(parent), status, end - start]), [
    ["execute_tool Bash", "invoke_agent Explore", 2, 250],
    ["execute_tool Bash", "invoke_agent claude-code", 0, 750],
    ["execute_tool Bash", "invoke_agent claude-code", 2, 0],
    ["agent.memory.proposed_update", "invoke_agent claude-code", 2, 0],
    ["invoke_agent claude-code", undefined, 0, 1750],
    ["invoke_agent Explore", "invoke_agent claude-code", 0, 250],
  ]);
  assert.deepEqual(
    new Set(spans.map(({ traceId }) => traceId)),
    new Set([hash("sha256", "chitin-trace\0run").slice(0, 32)]),
  );
  assert.deepEqual(
    spans.slice(0, 3).map(({ id }) => id),
    [inner, first, denied].map(({ this_hash }) => this_hash.slice(0, 16)),
  );
  assert.equal(spans[4].start, Date.parse(start.ts));
  assert.equal(spans[3].attributes["pidgeon.blocked"], true);
  assert.partialDeepStrictEqual(spans[1].attributes, {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "Bash",
    "gen_ai.tool.call.id": "1",
    "gen_ai.conversation.id": "run",
    "chitin.event.hash": first.this_hash,
    "chitin.outcome.hash": outcome.this_hash,
    "chitin.verdict": "allow",
    "chitin.undo.id": "u1",
  });
});

Deno.test("a call waits for its outcome across exporters, but not for ever", async () => {
  using home = new Home();
  await using collector = new Collector();
  const step = () => new Exporter(home.path).step({ ...configFor(collector), commands: false }, false);
  await home.add("run", "session_start");
  await home.add("run", "decision", call("1"));
  assert.equal(await step(), undefined);
  await home.add("run", "executed", { tool_use_id: "1" });
  await home.add("__proto__", "decision", call("2"), { ts: new Date(Date.now() - 660_000).toISOString() });
  await step();
  assert.deepEqual(collector.spans.map(({ attributes }) => attributes["chitin.outcome"] ?? "root"), [
    "executed",
    "unknown",
    "root",
  ]);
  assert.ok(!JSON.stringify(collector.spans).includes("make"));
  assert.equal(await step(), undefined);
});

Deno.test("each answer is taken as the OTLP specification says", async () => {
  const status = (code, headers) => () => new Response(null, { status: code, headers });
  // The first answer; then the requests made, whether the export failed, the spans rejected, and those left to send.
  const cases = [
    ...[429, 502, 503, 504].map((code) => [status(code, { "retry-after": "0" }), 2, false, 0, 0]),
    [() => partialSuccess(2), 1, false, 2, 0],
    [() => new Response("not protobuf"), 1, false, 0, 0],
    [status(400), 1, false, 4, 0],
    [status(413), 3, false, 0, 0],
    ...[401, 404, 500, 307].map((code) => [status(code, { location: "/elsewhere" }), 1, true, 0, 4]),
  ];
  for (const [answer, ...expected] of cases) {
    using home = new Home();
    await using collector = new Collector();
    await home.notes("run", 3);
    collector.answer = () => collector.requests.length === 1 ? answer() : undefined;
    const failed = await exportAll(home, configFor(collector)).then(() => false, () => true);
    const [requests, taken] = [collector.requests.length, collector.spans.length];
    await exportAll(home, configFor(collector));
    assert.deepEqual(
      [requests, failed, new Exporter(home.path).state.rejected, collector.spans.length - taken],
      expected,
      `${answer().status}`,
    );
  }
});

Deno.test("a wrong token, path or port is named as the cause", async () => {
  using home = new Home();
  await home.notes("run", 1);
  await using collector = new Collector();
  for (const [status, cause] of [[401, /credentials/], [404, /path/]]) {
    collector.answer = () => new Response(null, { status });
    await assert.rejects(exportAll(home, configFor(collector)), cause);
  }
  await using grpc = createServer().listen(0, "127.0.0.1");
  await once(grpc, "listening");
  const config = configFor({ url: `http://127.0.0.1:${grpc.address().port}` });
  await home.notes("run", 1);
  assert.match((await new Exporter(home.path).step(config, true)).problem, /gRPC port/);
});

Deno.test("small batches that time out now and then still bring every span, with its own id", async () => {
  using home = new Home();
  await using collector = new Collector();
  for (const run of ["a", "b", "c"]) {
    for (const id of ["1", "2", "3"]) await home.add(run, "decision", call(id));
    for (const id of ["3", "1", "2"]) await home.add(run, "executed", { tool_use_id: id });
  }
  const config = configFor(collector, { OTEL_BSP_MAX_EXPORT_BATCH_SIZE: "2" });
  const held = Promise.withResolvers();
  collector.answer = () => held.promise;
  assert.equal((await new Exporter(home.path).step({ ...config, timeoutMs: 100 }, true)).kind, "retry");
  held.resolve();
  await exportAll(home, config);
  const distinct = [...new Map(collector.spans.map((span) => [span.id, span])).values()];
  assert.deepEqual(distinct.map(({ attributes }) => attributes["chitin.outcome"] ?? "root").sort(), [
    ...Array(9).fill("executed"),
    "root",
    "root",
    "root",
  ]);
});

Deno.test("the standard variables are read, and wrong ones refused", () => {
  const read = (variables) =>
    configFromVariables({ OTEL_EXPORTER_OTLP_ENDPOINT: "https://c.example/base/", ...variables }, "environment");
  assert.equal(read({}).url, "https://c.example/base/v1/traces");
  assert.equal(read({ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://t.example/x" }).url, "http://t.example/x");
  assert.deepEqual(read({ OTEL_EXPORTER_OTLP_HEADERS: "Authorization=Basic%20a==, b=2" }).headers, {
    authorization: "Basic a==",
    b: "2",
  });
  assert.deepEqual(read({ OTEL_RESOURCE_ATTRIBUTES: "service.name=a,team=t", OTEL_SERVICE_NAME: "b" }).resource, {
    "service.name": "b",
    team: "t",
  });
  for (const off of [{ OTEL_SDK_DISABLED: "TRUE" }, { OTEL_TRACES_EXPORTER: "none" }]) {
    assert.equal(read(off), undefined);
  }
  for (
    const [name, value] of [["PROTOCOL", "grpc"], ["ENDPOINT", "localhost:4318"], ["HEADERS", "a b=1"], [
      "HEADERS",
      "a",
    ]]
  ) {
    assert.throws(() => read({ [`OTEL_EXPORTER_OTLP_${name}`]: value }), (error) => error.mend !== undefined);
  }
});

Deno.test("the hook tells from the policy's text whether export may be on", () => {
  using home = new Home();
  Deno.writeTextFileSync(`${home.path}/my team.yaml`, "otel: {endpoint: x}");
  const wants = (text) => (Deno.writeTextFileSync(`${home.path}/chitin.yaml`, text), mayBeWanted(home.path));
  for (
    const text of [
      "otel:\r\n  endpoint: x",
      '{"otel":{}}',
      "extends: [strict, './my team.yaml']",
      "extends:\n# Ours\n- ./my team.yaml\n",
    ]
  ) assert.ok(wants(text), text);
  for (const text of ["# otel:", "extends: chitin.yaml", "rules: [{target: hotel:}]"]) assert.ok(!wants(text), text);
});

import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Body } from "../../src/hosts/body/body.ts";
import { Uploads } from "../../src/hosts/body/uploads.ts";

const bytesOf = (text) => new TextEncoder().encode(text);
const escaped = (json) =>
  json.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

test("a body gives its id, and is never refused within the limit, however it is written and cut", () => {
  const text = fc.string({ unit: fc.constantFrom(...'"\\{}[]:, \nidué😀') });
  const payload = fc.oneof(
    fc.jsonValue({ maxDepth: 4 }),
    fc.dictionary(text, text),
    fc.constant({ id: "inner" }),
  );
  const style = fc.record({
    indent: fc.nat(8),
    escapes: fc.boolean(),
    idFirst: fc.boolean(),
    cut: fc.integer({ min: 1, max: 5000 }),
  });
  fc.assert(
    fc.property(
      fc.option(text, { nil: undefined }),
      payload,
      style,
      (id, one, { indent, escapes, idFirst, cut }) => {
        // Many times over, so that the allowance for small fields hides no mistake.
        const many = Array(300).fill(one);
        const json = JSON.stringify(
          idFirst ? { id, payload: many } : { payload: many, id },
          null,
          indent,
        );
        const bytes = bytesOf(`\ufeff${escapes ? escaped(json) : json}\r\n`);
        const body = new Body();
        for (let at = 0; at < bytes.length; at += cut) body.add(bytes.subarray(at, at + cut));
        const maxBytes = bytesOf(JSON.stringify(many)).length;
        expect(body.peek("id")).toBe(id);
        expect(body.parse({ code: "bad_payload", what: "payload", maxBytes })).toEqual(
          JSON.parse(json),
        );
      },
    ),
    { numRuns: 60 },
  );
});

test("uploads share a budget, of which one address gets half, and a slow one gives way", async () => {
  const uploads = new Uploads(200_000);
  /** Sends the bytes, and gives a function that ends the body. */
  const upload = async (address, bytes) => {
    const { readable, writable } = new TransformStream();
    const sender = writable.getWriter();
    const raw = new Request("http://host/", { method: "POST", body: readable, duplex: "half" });
    const read = uploads
      .read({ raw, header() {} }, address, 1e6, () => "read")
      .catch(({ code }) => code);
    await sender.write(new Uint8Array(bytes));
    await new Promise((next) => setTimeout(next));
    return () => sender.close().then(() => read);
  };
  const whole = async (address, bytes) => (await upload(address, bytes))();
  const finishFirst = await upload("a", 90_000);
  expect(await whole("a", 20_000)).toBe("server_full");
  const finishSecond = await upload("b", 90_000);
  expect([await whole("c", 30_000), await whole("a", 1000)]).toEqual(["server_full", "read"]);
  expect(await finishSecond()).toBe("read");
  expect(await whole("c", 30_000)).toBe("read");

  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 61_000);
  expect([await whole("a", 90_000), await finishFirst()]).toEqual(["read", "timeout"]);
  later.mockRestore();
});

import { createHash, createPrivateKey, X509Certificate } from "node:crypto";
import { fail, messageOf } from "../../base/error.ts";

const DAY_MS = 86_400_000;
/** Browsers accept a certificate by its hash only if it is valid for no longer than this. */
const MAX_HASHED_MS = 14 * DAY_MS;
/** A player's clock may be wrong. */
const VALID_SINCE_MS = 3 * DAY_MS;
const VALID_FOR_MS = 7 * DAY_MS;
export const RENEW_EVERY_MS = DAY_MS;
const BASIC_CONSTRAINTS = "2.5.29.19";
const COMMON_NAME = "2.5.4.3";

export interface Certificate {
  /** In PEM. */
  readonly cert: string;
  readonly key: string;
  /** Its SHA-256, if a browser can go by that in place of an authority. */
  readonly hash: number[] | undefined;
}

function hashOf({ raw, validFrom, validTo, publicKey }: X509Certificate): number[] | undefined {
  const isShortLived = Date.parse(validTo) - Date.parse(validFrom) <= MAX_HASHED_MS;
  const isP256 = /^(prime256v1|p-?256)$/i.test(publicKey.asymmetricKeyDetails?.namedCurve ?? "");
  return isShortLived && isP256 ? [...createHash("sha256").update(raw).digest()] : undefined;
}

const pem = (label: string, der: ArrayBuffer): string =>
  `-----BEGIN ${label}-----\n${Buffer.from(der)
    .toString("base64")
    .replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;

/** A new key, and a certificate that it signs itself. */
export async function makeCertificate(): Promise<Certificate> {
  // Loaded here, so that a server with no use for them does not pay.
  const [pki, asn1] = await Promise.all([import("pkijs"), import("asn1js")]);
  const algorithm = { name: "ECDSA", namedCurve: "P-256" };
  const keys = await crypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const extnValue = new pki.BasicConstraints().toSchema().toBER();
  const certificate = new pki.Certificate({
    version: 2,
    serialNumber: new asn1.Integer({ value: 1 }),
    // Chromium refuses a certificate that has no extension. This one says that it is no authority.
    extensions: [new pki.Extension({ extnID: BASIC_CONSTRAINTS, extnValue })],
  });
  // An issuer must not use a serial number twice, so each has a name of its own.
  const value = new asn1.Utf8String({ value: `rollroom ${crypto.randomUUID()}` });
  for (const { typesAndValues } of [certificate.issuer, certificate.subject]) {
    typesAndValues.push(new pki.AttributeTypeAndValue({ type: COMMON_NAME, value }));
  }
  certificate.notBefore.value = new Date(Date.now() - VALID_SINCE_MS);
  certificate.notAfter.value = new Date(Date.now() + VALID_FOR_MS);
  await certificate.subjectPublicKeyInfo.importKey(keys.publicKey);
  await certificate.sign(keys.privateKey, "SHA-256");
  return readCertificate(
    pem("CERTIFICATE", certificate.toSchema().toBER()),
    pem("PRIVATE KEY", await crypto.subtle.exportKey("pkcs8", keys.privateKey)),
  );
}

function parse<T>(name: string, text: string, read: (text: string) => T): T {
  try {
    return read(text);
  } catch (thrown) {
    const why = text.includes("-----BEGIN") ? messageOf(thrown) : "pass the text, not the path";
    return fail("bad_option", `options.webTransport.${name} must be a PEM file's text: ${why}.`);
  }
}

/** Without a byte order mark, carriage returns, indentation, or the `\n` of a one-line setting. */
const tidy = (text: string): string =>
  `${text
    .split(/\n|\\n/)
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n")}\n`;

/** A wrong pair would show only as pages that stay on WebSocket. @throws `bad_option` */
export function readCertificate(certText: string, keyText: string): Certificate {
  const [cert, key] = [tidy(certText), tidy(keyText)];
  const parsed = parse("cert", cert, (text) => new X509Certificate(text));
  if (!parsed.checkPrivateKey(parse("key", key, createPrivateKey))) {
    fail("bad_option", "options.webTransport.key is not the key of its cert.");
  }
  if (Date.parse(parsed.validTo) < Date.now()) {
    fail("bad_option", `options.webTransport.cert expired on ${parsed.validTo}.`);
  }
  return { cert, key, hash: hashOf(parsed) };
}

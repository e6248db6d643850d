// Mocks of what a game's server asks of itch.io, CrazyGames and Discord. Any other address is a 404.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { Hono } from "hono";
import { sign } from "hono/jwt";

export const DISCORD_ENV = {
  APP_ID: "1300000000000000001",
  CLIENT_SECRET: "the client secret",
  BOT_TOKEN: "the-bot-token",
  JWT_SECRET: "the secret of the game's own tokens",
};
const { APP_ID, CLIENT_SECRET, BOT_TOKEN } = DISCORD_ENV;

const USERS = { Ada: 1001, Bo: 1002, Cy: 1003 };
export const nowSeconds = () => Math.floor(Date.now() / 1000);

/** A secret that stands for a user, until it is taken out of the map. */
function issue(secrets, name) {
  const secret = randomUUID();
  secrets.set(secret, name);
  return secret;
}
const bearerOf = (c) => /^Bearer (.+)/.exec(c.req.header("authorization") ?? "")?.[1];

export const services = new Hono({ getPath: ({ url }) => url.replace(/^https:\/|\?.*/g, "") });

/** While a host is in here, it answers 503. */
export const hostsDown = new Set();
services.use((c, next) =>
  hostsDown.has(new URL(c.req.url).host) ? c.json({ errors: ["down"] }, 503) : next(),
);

export const itchKeys = new Map();
export const itchKey = (name) => issue(itchKeys, name);
services.get("/api.itch.io/profile", (c) => {
  const username = itchKeys.get(bearerOf(c));
  if (!username) return c.json({ errors: ["invalid key"] }, 403);
  return c.json({ user: { id: USERS[username], username } });
});

/** The public key is in PKCS #1, which Web Crypto cannot import. */
export const rsaKeys = () =>
  generateKeyPairSync("rsa", {
    modulusLength: 2048,
    publicKeyEncoding: { type: "pkcs1", format: "pem" },
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
  });
export const crazyKeys = rsaKeys();
export function crazyToken(username, changes = {}, key = crazyKeys.privateKey, alg = "RS256") {
  const [userId, iat] = [`user-${USERS[username]}`, nowSeconds()];
  return sign({ userId, gameId: "12345", username, iat, exp: iat + 3600, ...changes }, key, alg);
}
services.get("/sdk.crazygames.com/publicKey.json", (c) =>
  c.json({ publicKey: crazyKeys.publicKey }),
);

const [codes, instances] = [new Map(), new Map()];
export const accessTokens = new Map();
export const discordCode = (name) => issue(codes, name);

/** The id has the longest form: three numbers of 19 digits. */
export function discordInstance(...names) {
  const launch = 1400000000000000000n + BigInt(instances.size);
  const id = `i-${launch}-gc-1200000000000000001-1200000000000000002`;
  instances.set(id, names);
  return id;
}

const discord = services.basePath("/discord.com/api/v10");
discord.use((c, next) =>
  /^DiscordBot \(.+, .+\)/.test(c.req.header("user-agent")) ? next() : c.json({}, 403),
);
discord.post("/oauth2/token", async (c) => {
  if (c.req.header("authorization") !== `Basic ${btoa(`${APP_ID}:${CLIENT_SECRET}`)}`) {
    return c.json({ error: "invalid_client" }, 401);
  }
  const { grant_type, code } = await c.req.parseBody();
  const name = grant_type === "authorization_code" && codes.get(code);
  codes.delete(code);
  if (!name) return c.json({ error: "invalid_grant" }, 400);
  return c.json({ access_token: issue(accessTokens, name), token_type: "Bearer" });
});
discord.get("/users/@me", (c) => {
  const username = accessTokens.get(bearerOf(c));
  return username ? c.json({ id: `${USERS[username]}`, username }) : c.json({}, 401);
});
discord.get(`/applications/${APP_ID}/activity-instances/:id`, (c) => {
  if (c.req.header("authorization") !== `Bot ${BOT_TOKEN}`) return c.json({}, 401);
  const users = instances.get(c.req.param("id"))?.map((name) => `${USERS[name]}`);
  return users ? c.json({ users }) : c.json({ message: "404: Not Found", code: 0 }, 404);
});

import type { Rule } from "../base/validate.ts";
import { REGIONS } from "../matchmaking/region.ts";

/**
 * Where Cloudflare should put a new Durable Object: one of these regions, or any other name that
 * the platform takes. Other hosts accept and ignore it.
 */
export type LocationHint = (typeof REGIONS)[number] | (string & {});

/** @internal Cloudflare adds regions and jurisdictions, so only the form of a name is checked. */
export const isPlaceName = (value: unknown): boolean =>
  typeof value === "string" && /^[a-z]{2,16}(-[a-z\d]{1,16}){0,2}$/.test(value);

/** @internal */
export const aLocationHint: Rule = [`a region's name, such as ${REGIONS.join(", ")}`, isPlaceName];

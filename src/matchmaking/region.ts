import { fail } from "../base/error.ts";
import { tidyName } from "../protocol/lobby.ts";

export const REGIONS = [
  "wnam",
  "enam",
  "sam",
  "weur",
  "eeur",
  "apac",
  "apac-ne",
  "apac-se",
  "oc",
  "afr",
  "me",
] as const;

/** What Cloudflare knows of where a request comes from. */
interface Geolocation {
  readonly continent?: string;
  readonly latitude?: string;
  readonly longitude?: string;
}

function nearest({ continent, latitude, longitude }: Geolocation): string {
  const isWestOf = (degrees: number): boolean => Number(longitude) < degrees;
  const eastAsia = Number(latitude) > 22 ? "apac-ne" : "apac-se";
  const regions: Record<string, string> = {
    NA: isWestOf(-100) ? "wnam" : "enam",
    SA: "sam",
    EU: isWestOf(16) ? "weur" : "eeur",
    AS: isWestOf(64) ? "me" : Number(longitude) > 95 ? eastAsia : "apac",
    OC: "oc",
    AF: "afr",
  };
  return regions[continent ?? ""] ?? "";
}

/**
 * The region that a request names, or else the one that it comes from; "" where no one knows.
 *
 * @throws `bad_option`
 */
export function regionOf(request: Request): string {
  const named = tidyName(new URL(request.url).searchParams.get("region") ?? "");
  if (!named) return nearest((request as { cf?: Geolocation }).cf ?? {});
  // A closed list, since each may have a directory.
  return REGIONS.some((region) => region === named)
    ? named
    : fail("bad_option", `region must be one of ${REGIONS.join(", ")}.`);
}

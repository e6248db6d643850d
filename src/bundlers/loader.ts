// The transform as a loader, which is all that Turbopack takes.
import { transform } from "./transform.ts";

interface LoaderContext {
  readonly resourcePath: string;
  callback(error: null, code: string, map: unknown): void;
}

export default function loader(this: LoaderContext, code: string, map: unknown): void {
  const result = transform(code, this.resourcePath);
  this.callback(null, result?.code ?? code, result ? { ...result.map } : map);
}
